// A user's project, in a folder outside the checkout.
import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { after } from 'node:test'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { startProcess } from '../support/processes.mjs'

/** A host that has not ended by then has hung. */
const HOST_TIMEOUT_MS = 3 * 60_000
export const BUILD_TIMEOUT_MS = 30 * 60_000

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'feedwire-install-')))
after(() => rmSync(scratch, { recursive: true, force: true }))

/** As in a user's terminal: without what `npm run` and `node --test` add. */
const INHERITED = /^(npm_(?!config_(registry|cache|userconfig)$)|INIT_CWD$|NODE_TEST_CONTEXT$|NODE_PATH$)/
const userEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)))

/** Runs a program that must succeed and end by itself, and gives its `stdout` and `stderr`. */
export async function succeed(program, args, { cwd, env, timeout = HOST_TIMEOUT_MS }) {
  const options = { cwd, env: { ...userEnv, NO_COLOR: '1', ...env }, timeout, killSignal: 'SIGKILL' }
  const started = startProcess(program, args, options)
  const { code, signal } = await started.ended
  assert.equal(signal ?? code, 0, `${program} ${args.join(' ')} failed:\n${started.stdout}${started.stderr}`)
  return started
}

export class Project {
  /** `env` is added to the environment of each program that it runs. */
  constructor(name, env = {}) {
    this.env = env
    this.folder = join(scratch, name)
    this.write('package.json', JSON.stringify({ name: 'sample-app', private: true }))
  }

  path(...parts) {
    return join(this.folder, ...parts)
  }

  write(file, text, options) {
    mkdirSync(dirname(this.path(file)), { recursive: true })
    writeFileSync(this.path(file), text, options)
  }

  run(program, args, options) {
    return succeed(program, args, { cwd: this.folder, ...options, env: { ...this.env, ...options?.env } })
  }

  node(...args) {
    return this.run('node', args)
  }

  /** Runs one of the checkout's development tools, so that the project holds feedwire and nothing else. */
  tool(command, ...args) {
    return this.run(fromRoot('node_modules/.bin', command), args)
  }

  install(args, env) {
    const flags = ['--prefer-offline', '--no-audit', '--no-fund', '--foreground-scripts']
    return this.run('npm', ['install', ...flags, ...args], { env, timeout: BUILD_TIMEOUT_MS })
  }
}

/** The README's sample of a stream, taken apart so that each host can wrap it. */
export function readmeSample() {
  const blocks = readFileSync(fromRoot('README.md'), 'utf8').matchAll(/^```js\n([\s\S]*?)^```/gm)
  const [, code] = [...blocks].find(([block]) => block.includes('.listen('))
  const [, names, body] = code.match(/^import (\{.*\}) from 'feedwire'\n([\s\S]*)/)
  const lines = [...body.matchAll(/\/\/ => (.+)/g)].map((match) => match[1])
  assert.ok(lines.length > 0)
  return { names, body, lines }
}
