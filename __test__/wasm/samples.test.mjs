import { it } from 'node:test'
import { assertPromisedOutput, needsWasm, programs, run } from '../support/samples.mjs'

for (const { page, line, code } of programs.filter(needsWasm)) {
  it(`${page}:${line}`, async (t) => assertPromisedOutput(code, await run(t, code)))
}
