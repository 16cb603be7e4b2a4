import assert from 'node:assert/strict'
import { it } from 'node:test'
import { fileURLToPath } from 'node:url'
import { startProcess } from '../support/processes.mjs'
import { WORKLOADS } from './workloads/index.mjs'

const SOAK = fileURLToPath(new URL('run.mjs', import.meta.url))

it('loses nothing in a short soak', async () => {
  const soak = startProcess(process.execPath, [SOAK, '--entries', '30000', '--seed', '1'])
  const { code } = await soak.ended
  assert.equal(code, 0, soak.stdout + soak.stderr)
  for (const line of [/^added: 30000$/m, /^consumers killed: [1-9]/m, /^server crashes: [1-9]/m, /^lost: 0$/m]) {
    assert.match(soak.stdout, line)
  }
  for (const workload of [...Object.keys(WORKLOADS), 'jobs'])
    assert.match(soak.stdout, new RegExp(`^${workload}: [1-9]`, 'm'))
})
