// Runs the samples in the README and the docs. A ```js block is a program. A ```ts block that starts with
// `// name.ts` is a file of the guides' project, and any other is a fragment.
import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, it } from 'node:test'
import { buildSync } from 'esbuild'
import { runTool } from '../../scripts/lib/dependencies.mjs'
import { fromRoot, root } from '../../scripts/lib/project.mjs'
import { PAGES } from '../support/manual.mjs'
import { startProcess } from '../support/processes.mjs'
import { startRedis } from '../support/redis-server.mjs'

const SAMPLE_TIMEOUT_MS = 60_000

const blocks = PAGES.flatMap(({ path, blocks }) => blocks.map((block) => ({ ...block, page: path })))
const programs = blocks.filter(({ language }) => language === 'js' || language === 'javascript')
const files = blocks
  .map((block) => ({ ...block, name: block.code.match(/^\/\/ (\S+\.ts)\r?\n/)?.[1] }))
  .filter(({ name }) => name)

const needsRedis = (code) => code.includes('REDIS_URL')
const promisesOutput = (code) => code.includes('// => ')

/** Each `// => text` must be whole lines of the output, in order. Node wraps long values, so spacing is free. */
function assertPromisedOutput(code, output) {
  let rest = output
  for (const [, promised] of code.matchAll(/\/\/ => (.+)/g)) {
    const words = promised.match(/\S+/g).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    const match = new RegExp(`^${words.join('\\s+')}$`, 'm').exec(rest)
    assert.ok(match, `The sample promises\n\n${promised}\n\nat a point where it goes on to print\n\n${rest}`)
    rest = rest.slice(match.index + match[0].length)
  }
}

/** Gives what the program printed. */
async function run(t, code) {
  const redis = needsRedis(code) ? await startRedis() : undefined
  t.after(() => redis?.stop())
  const program = startProcess(process.execPath, ['--input-type=module', '--eval', code], {
    cwd: root,
    env: { ...process.env, REDIS_URL: redis?.url, PORT: '0', FORCE_COLOR: '0', NODE_TEST_CONTEXT: undefined },
    timeout: SAMPLE_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  })
  const { code: exitCode, signal } = await program.ended
  assert.equal(signal, null, `The sample did not end by itself:\n${program.stdout}${program.stderr}`)
  assert.equal(exitCode, 0, `The sample failed:\n${program.stdout}${program.stderr}`)
  return program.stdout
}

describe('JavaScript samples', { concurrency: 2 }, () => {
  it('the README has one that promises some output', () => {
    assert.ok(programs.some(({ page, code }) => page === 'README.md' && promisesOutput(code)))
  })

  it('output that is wrong, partial or out of order is noticed', () => {
    const code = 'console.log(1) // => 1\nconsole.log([2]) // => [ 2 ]'
    assertPromisedOutput(code, 'other\n1\n[\n  2\n]\n')
    for (const output of ['1\n[ 3 ]\n', '11\n[ 2 ]\n', '[ 2 ]\n1\n']) {
      assert.throws(() => assertPromisedOutput(code, output), /promises/)
    }
  })

  for (const { page, line, code } of programs) {
    it(`${page}:${line}`, async (t) => assertPromisedOutput(code, await run(t, code)))
  }
})

describe("the guides' TypeScript files", { concurrency: 2 }, () => {
  let folder

  before(() => {
    // Inside the checkout, where 'feedwire' and the other imports resolve.
    mkdirSync(fromRoot('target'), { recursive: true })
    folder = mkdtempSync(fromRoot('target/guides-'))
    // A reader keeps them all in one folder, so a name that is used twice is an error.
    for (const { name, code } of files) writeFileSync(join(folder, name), code, { flag: 'wx' })
  })
  after(() => rmSync(folder, { recursive: true, force: true }))

  it('pass the type checker, as strict as `tsc --init` makes it', () => {
    const config = { extends: fromRoot('tsconfig.base.json'), compilerOptions: { exactOptionalPropertyTypes: true } }
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config))
    assert.doesNotThrow(() => runTool('typescript', 'tsc', ['-p', folder]))
  })

  // The others are imported by these, or run until they are stopped.
  for (const { page, name, code } of files.filter(
    ({ name, code }) => promisesOutput(code) || name.endsWith('.test.ts'),
  )) {
    it(`${page}: ${name}`, async (t) => {
      const options = { entryPoints: [join(folder, name)], bundle: true, packages: 'external', format: 'esm' }
      const [bundle] = buildSync({ ...options, platform: 'node', write: false }).outputFiles
      assertPromisedOutput(code, await run(t, bundle.text))
    })
  }
})
