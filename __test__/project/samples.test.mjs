import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, it } from 'node:test'
import { buildSync } from 'esbuild'
import { runTool } from '../../scripts/lib/dependencies.mjs'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { assertPromisedOutput, files, needsWasm, programs, promisesOutput, run } from '../support/samples.mjs'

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

  for (const { page, line, code } of programs.filter((program) => !needsWasm(program))) {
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
