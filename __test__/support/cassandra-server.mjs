import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { prepareNode } from '../../scripts/lib/cassandra-launch.mjs'
import { CASSANDRA_JARS, tool } from '../../scripts/lib/tools.mjs'
import { makeCertificates } from './certificates.mjs'
import { freePort } from './ports.mjs'
import { afterOwnExit, startProcess } from './processes.mjs'
import { until } from './wait.mjs'

const START_TIMEOUT_MS = 240_000
/** The superuser that every new server has. */
const CREDENTIALS = { username: 'cassandra', password: 'cassandra' }
/** How many tombstones a read may cross on the shared server. Cassandra's own 100,000 take minutes to make. */
export const TOMBSTONE_LIMIT = Number(process.env.FEEDWIRE_TOMBSTONE_LIMIT ?? 3000)
const SHARED = { tls: true, tombstoneLimit: TOMBSTONE_LIMIT }

/** Starts a real server on loopback, and resolves once it takes queries. */
export async function startCassandra(options) {
  const server = await launchCassandra(options)
  try {
    await server.ready()
    return server
  } catch (error) {
    await server.stop()
    throw error
  }
}

/** As `startCassandra`, but without the wait. With `tls`, its port takes TLS too, and `caFile` vouches for it. */
export async function launchCassandra({ tls = false, tombstoneLimit } = {}) {
  return new CassandraServer({ port: await freePort(), storagePort: await freePort(), tls, tombstoneLimit })
}

/** Launches the server that `sharedCassandra` gives to child processes. It ends with this process. */
export async function shareCassandra() {
  const { port, caFile } = await launchCassandra(SHARED)
  process.env.FEEDWIRE_CASSANDRA = JSON.stringify({ port, caFile })
}

/** The server that `npm test` started for all files, or else a new one. */
export async function sharedCassandra() {
  if (!process.env.FEEDWIRE_CASSANDRA) return startCassandra(SHARED)
  const server = new CassandraAddress(JSON.parse(process.env.FEEDWIRE_CASSANDRA))
  await server.ready()
  return server
}

/** A server that may belong to another process. */
class CassandraAddress {
  constructor({ port, caFile }) {
    this.caFile = caFile
    this.port = port
    this.url = `cassandra://${CREDENTIALS.username}:${CREDENTIALS.password}@127.0.0.1:${port}/feedwire`
  }

  /** A connected client of the npm package `cassandra-driver`, which the caller shuts down. */
  async connect(options) {
    const { Client } = await import('cassandra-driver')
    const client = new Client({
      contactPoints: [`127.0.0.1:${this.port}`],
      localDataCenter: 'datacenter1',
      credentials: CREDENTIALS,
      isMetadataSyncEnabled: false,
      ...options,
    })
    try {
      await client.connect()
      return client
    } catch (error) {
      await client.shutdown()
      throw error
    }
  }

  /** Waits for a login, since the port opens before the superuser exists. */
  async ready() {
    const connect = () => this.connect().catch(() => this.assertAlive())
    const client = await until(connect, { timeout: START_TIMEOUT_MS, interval: 250 })
    await client.shutdown()
  }

  assertAlive() {}

  async stop() {}
}

class CassandraServer extends CassandraAddress {
  #dir = mkdtempSync(join(tmpdir(), 'feedwire-cassandra-'))
  #cancelCleanUp = afterOwnExit('sleep 1; rm -rf "$1"', this.#dir)
  #log = join(this.#dir, 'server.log')
  #java = tool('cassandra')
  #args
  #process

  constructor({ tls, ...settings }) {
    const certificates = tls ? makeCertificates() : undefined
    super({ port: settings.port, caFile: certificates?.ca.certFile })
    const keystore = certificates && join(this.#dir, 'keystore.pem')
    if (keystore) writeFileSync(keystore, Buffer.concat([certificates.server.key, certificates.server.cert]))
    writeFileSync(this.#log, '')
    this.#args = prepareNode({ ...settings, keystore, jars: CASSANDRA_JARS, dir: this.#dir, log: this.#log })
    this.#launch()
  }

  #launch() {
    this.#process = startProcess(this.#java, this.#args)
    this.#process.unref()
  }

  assertAlive() {
    const { hasEnded, stdout, stderr } = this.#process
    if (hasEnded) throw new Error(`Cassandra ended before it was ready:\n${stdout}${stderr}${readFileSync(this.#log)}`)
  }

  /** Ends the server in good order, which keeps all that it has acknowledged. `restart` brings it back. */
  async shutDown() {
    await this.#process.end('SIGTERM')
  }

  /** Starts the server again on the same port and folder. */
  async restart() {
    await this.shutDown()
    this.#launch()
    await this.ready()
  }

  /** Ends the server for good and removes its folder. */
  async stop() {
    await this.#process.end('SIGKILL')
    rmSync(this.#dir, { recursive: true, force: true })
    this.#cancelCleanUp()
  }
}
