import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Redis } from 'ioredis'
import { redisServer, tool } from '../../scripts/lib/tools.mjs'
import { freePort } from './ports.mjs'
import { afterOwnExit, startProcess } from './processes.mjs'

const HOST = '127.0.0.1'
const PORT_ATTEMPTS = 5

/**
 * Starts a real server on loopback. It stores nothing on disk unless `args` ask it to.
 * `args` may be an async function, which is called for each attempt. With `certificates` the port speaks only TLS,
 * and with `sentinel`, the lines of its configuration, the server is a Sentinel.
 */
export function startRedis({ args = [], port, binary = redisServer(), certificates, sentinel } = {}) {
  return start(binary, ['--save', '', '--appendonly', 'no'], args, port, { certificates, sentinel })
}

/** Starts Apache Kvrocks in the same way. What it stores is still there after `kill` and `restart`. */
export function startKvrocks({ args = [] } = {}) {
  const settings = ['--log-dir', 'stdout', '--workers', '2', '--rocksdb.block_cache_size', '128']
  return start(tool('kvrocks'), settings, args, undefined, {})
}

async function start(binary, settings, args, port, options) {
  for (let attempt = 1; ; attempt++) {
    const given = (typeof args === 'function' ? await args() : args).map(String)
    const server = new RedisServer(binary, [...settings, ...given], port ?? (await freePort()), options)
    try {
      await server.restart()
      return server
    } catch (error) {
      await server.stop()
      // Another process can take a free port before the server binds it.
      const lostPort = port === undefined && /Address (already )?in use/.test(error.message)
      if (!lostPort || attempt === PORT_ATTEMPTS) throw error
    }
  }
}

class RedisServer {
  #binary
  #args
  #certificates
  #asSentinel = []
  #process
  #cancelCleanUp

  constructor(binary, args, port, { certificates, sentinel }) {
    this.#binary = binary
    this.#args = args
    this.#certificates = certificates
    this.port = port
    this.url = `${certificates ? 'rediss' : 'redis'}://${HOST}:${port}`
    this.dir = mkdtempSync(join(tmpdir(), 'feedwire-redis-'))
    this.#cancelCleanUp = afterOwnExit('rm -rf "$1"', this.dir)
    if (sentinel) {
      this.#asSentinel = [join(this.dir, 'sentinel.conf'), '--sentinel']
      writeFileSync(this.#asSentinel[0], `${sentinel.join('\n')}\n`)
    }
  }

  get pid() {
    return this.#process.child.pid
  }

  /** Ends the server for good and removes its folder. */
  async stop() {
    await this.kill()
    rmSync(this.dir, { recursive: true, force: true })
    this.#cancelCleanUp()
  }

  /** Ends the server as a crash would. `restart` brings it back. */
  async kill() {
    await this.#process?.end('SIGKILL')
  }

  /** Shuts the server down in good order if it is running, then starts it on the same port and folder. */
  async restart() {
    await this.#process?.end('SIGTERM')
    const defaults = ['--bind', HOST, ...this.#listening(), '--dir', this.dir]
    this.#process = startProcess(this.#binary, [...this.#asSentinel, ...defaults, ...this.#args])
    await this.#process.waitFor(/ready to accept connections|Sentinel ID is/i)
    this.#process.unref()
  }

  #listening() {
    if (!this.#certificates) return ['--port', `${this.port}`]
    const { ca, server } = this.#certificates
    return [
      ...['--port', '0', '--tls-port', `${this.port}`, '--tls-ca-cert-file', ca.certFile],
      ...['--tls-cert-file', server.certFile, '--tls-key-file', server.keyFile],
    ]
  }

  /** Sends one command on a connection of its own, with the password of `--requirepass`, and returns the reply. */
  async cli(command, ...args) {
    const passwordFlag = this.#args.indexOf('--requirepass')
    const { ca, client } = this.#certificates ?? {}
    const connection = new Redis(this.port, HOST, {
      tls: ca && { ca: ca.cert, cert: client.cert, key: client.key },
      password: passwordFlag === -1 ? undefined : this.#args[passwordFlag + 1],
      protocol: 2,
      enableReadyCheck: false,
      disableClientInfo: true,
      retryStrategy: () => null,
    })
    // The command rejects too, so the event adds nothing.
    connection.on('error', () => {})
    try {
      return await connection.call(command, ...args)
    } finally {
      // On a connection that has ended, `disconnect` would leave a timer running.
      if (connection.status !== 'end') connection.disconnect()
    }
  }
}
