// The samples in the README and the docs. A ```js block is a program. A ```ts block that starts with
// `// name.ts` is a file of the guides' project, and any other is a fragment.
import assert from 'node:assert/strict'
import { root } from '../../scripts/lib/project.mjs'
import { PAGES } from './manual.mjs'
import { startPostgres } from './postgres-server.mjs'
import { startProcess } from './processes.mjs'
import { startRedis } from './redis-server.mjs'

const SAMPLE_TIMEOUT_MS = 60_000

const blocks = PAGES.flatMap(({ path, blocks }) => blocks.map((block) => ({ ...block, page: path })))
export const programs = blocks.filter(({ language }) => language === 'js' || language === 'javascript')
export const files = blocks
  .map((block) => ({ ...block, name: block.code.match(/^\/\/ (\S+\.ts)\r?\n/)?.[1] }))
  .filter(({ name }) => name)

const needsRedis = (code) => code.includes('REDIS_URL')
export const needsWasm = ({ code }) => code.includes('feedwire/wasm')
export const promisesOutput = (code) => code.includes('// => ')

/** Each `// => text` must be whole lines of the output, in order. Node wraps long values, so spacing is free. */
export function assertPromisedOutput(code, output) {
  let rest = output
  for (const [, promised] of code.matchAll(/\/\/ => (.+)/g)) {
    const words = promised.match(/\S+/g).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    const match = new RegExp(`^${words.join('\\s+')}$`, 'm').exec(rest)
    assert.ok(match, `The sample promises\n\n${promised}\n\nat a point where it goes on to print\n\n${rest}`)
    rest = rest.slice(match.index + match[0].length)
  }
}

/** Gives what the program printed. */
export async function run(t, code) {
  const redis = needsRedis(code) ? await startRedis() : undefined
  t.after(() => redis?.stop())
  const postgres = code.includes('DATABASE_URL') ? await startPostgres() : undefined
  t.after(() => postgres?.stop())
  const program = startProcess(process.execPath, ['--input-type=module', '--eval', code], {
    cwd: root,
    env: {
      ...process.env,
      REDIS_URL: redis?.url,
      DATABASE_URL: postgres?.url,
      PORT: '0',
      FORCE_COLOR: '0',
      NODE_TEST_CONTEXT: undefined,
    },
    timeout: SAMPLE_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  })
  const { code: exitCode, signal } = await program.ended
  assert.equal(signal, null, `The sample did not end by itself:\n${program.stdout}${program.stderr}`)
  assert.equal(exitCode, 0, `The sample failed:\n${program.stdout}${program.stderr}`)
  return program.stdout
}
