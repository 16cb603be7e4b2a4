import { execFileSync } from 'node:child_process'
import { chownSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { tool } from '../../scripts/lib/tools.mjs'
import { freePort } from './ports.mjs'
import { afterOwnExit, startProcess } from './processes.mjs'
import { until } from './wait.mjs'

const NOBODY = 65_534

/** Starts an empty Postgres on loopback, with `settings` such as `{ fsync: 'off' }`. Gives `{ url, stop }`. */
export async function startPostgres(settings = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'feedwire-postgres-'))
  const cancelCleanUp = afterOwnExit('rm -rf "$1"', dir)
  // Postgres does not run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {}
  if (user.uid) chownSync(dir, user.uid, user.gid)
  const options = { cwd: dir, ...user }

  const setUp = ['--pgdata', dir, '--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync']
  execFileSync(tool('postgres', 'initdb'), setUp, options)
  const port = await freePort()
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', ...settings }
  const flags = Object.entries(all).map(([name, value]) => `--${name}=${value}`)
  const server = startProcess(tool('postgres'), ['-D', dir, ...flags], options)
  await until(() => server.hasEnded || server.stderr.includes('ready to accept connections'))
  if (server.hasEnded) throw new Error(`Postgres did not start:\n${server.stderr}`)

  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    async stop() {
      // SIGTERM would wait for every client to leave.
      await server.end('SIGINT')
      rmSync(dir, { recursive: true, force: true })
      cancelCleanUp()
    },
  }
}
