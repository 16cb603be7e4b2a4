import assert from 'node:assert/strict'
import { it } from 'node:test'
import { runTool } from '../../scripts/lib/dependencies.mjs'

it("follows a job's types from its definition to its result", () => {
  assert.doesNotThrow(() => runTool('typescript', 'tsc', ['-p', '__test__/client/job-types/tsconfig.json']))
})
