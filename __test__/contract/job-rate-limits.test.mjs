// A rate limit counts a job from when it really starts, and a change of the limit acts at once.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { defineJob } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { gatedHandler, jobKeysOf, startWorker } from '../support/jobs.mjs'
import { until } from '../support/wait.mjs'

const task = defineJob({ name: 'task', keep: { completed: 1 } })
const addTo = (client, count) =>
  client.jobs(task).addMany(Array.from({ length: count }, (_, input) => ({ input, tenant: 'a' })))

forEachBackend((backend) => {
  for (const limit of ['rateLimit', 'tenantRateLimit']) {
    it(`lets no window of ${limit} hold too many starts, though the first are late`, async (t) => {
      const [client, times] = [backend.connect(t), []]
      // The first handler blocks the event loop, so the others of its claim start late.
      function handler(n) {
        times.push(performance.now())
        if (n === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 80)
      }
      await addTo(client, 9)
      const worker = await startWorker(client, [[task, handler]], { [limit]: { max: 3, per: 100 } })
      await until(() => times.length === 9)
      const tightest = Math.min(...times.slice(3).map((time, at) => time - times[at]))
      assert.ok(tightest >= 100, `${tightest}`)
      await until(async () => (await jobKeysOf(client)).length === 0)
      await worker.close()
    })

    it(`counts the window of ${limit} from a job's start, and not from its end`, async (t) => {
      const [client, gate] = [backend.connect(t), gatedHandler()]
      await addTo(client, 3)
      await startWorker(client, [[task, gate.handler]], { [limit]: { max: 1, per: 30 } })
      await gate.started(3)
      gate.open()
    })
  }

  it("runs a tenant's waiting jobs when the next worker has no limit, though the last has gone", async (t) => {
    const [client, gate] = [backend.connect(t), gatedHandler()]
    gate.open()
    await addTo(client, 3)
    const limited = await startWorker(client, [[task, gate.handler]], { tenantRateLimit: { max: 1, per: '1h' } })
    await gate.started(1)
    await limited.close()
    await startWorker(client, [[task, gate.handler]])
    await gate.started(3)
    assert.deepEqual(gate.inputs(), [0, 1, 2])
  })
})
