import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient, defineJob, UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { keepWorker } from '../support/crashing-worker.mjs'
import { startWorker } from '../support/jobs.mjs'
import { until } from '../support/wait.mjs'

const order = defineJob({ name: 'order', queue: 'orders', retryTime: 1 })
// A child that is not kept could be added twice, were it not held until its parent knows of it.
const pack = defineJob({ name: 'pack', queue: 'warehouse', keep: { completed: 0 } })
const SIDE_BY_SIDE = 8

/** Runs an order whose worker dies at its `fatalPoint`th point. Gives how many points it passed. */
async function play(t, options, fatalPoint) {
  const client = createClient({ ...options, logger: false })
  const [log, packed, repeats] = [[], [], []]
  const job = await client.jobs(order).add()
  await job.send('paid', 5)
  let points = 0
  const atPoint = (crash) => (++points === fatalPoint ? crash() : undefined)

  const rows = (crash) => {
    /** Work that notes if it runs although the server has stored `state` for it. */
    const effect = (name, state, result) => async () => {
      const { steps = [] } = await job.status()
      if (steps.some((step) => step.name === name && step.state === state)) repeats.push(name)
      log.push(`${name} ${state}`)
      await atPoint(crash)
      return result
    }
    const handler = async (_, { step }) => {
      const undoable = (name, result) =>
        step.run(name, effect(name, 'completed', result), { undo: effect(name, 'undone') })
      const charge = await undoable('charge', 'c1')
      await step.sleep('cool off', 10)
      const paid = await step.waitFor('paid', { timeout: '1h' })
      const parcels = await step.callMany('pack', pack, [1, 2, 3])
      await undoable('label', 'l1')
      throw new UnrecoverableError(JSON.stringify([charge, paid.data, parcels.map(({ value }) => value)]))
    }
    return [[order, handler, { onFailure: (_, { message }) => log.push(message) && atPoint(crash) }]]
  }

  try {
    await startWorker(client, [[pack, (input) => packed.push(input) && input * 10]])
    await keepWorker(t, options, rows, atPoint)
    const outcome = '["c1",5,[10,20,30]]'
    await until(() => log.includes(outcome))
    const expected = ['charge completed', 'label completed', 'label undone', 'charge undone', outcome]
    const seen = {
      log: [...new Set(log)],
      packed: packed.sort(),
      repeats,
      isBounded: log.length <= expected.length + 1,
    }
    assert.deepEqual(seen, { log: expected, packed: [1, 2, 3], repeats: [], isBounded: true }, `at point ${fatalPoint}`)
    return points
  } finally {
    client.disconnect()
  }
}

forEachBackend((backend) => {
  if (backend.isMemory) return

  it('loses no step, repeats no stored one and starts each child once, wherever the worker dies', async (t) => {
    const points = await play(t, backend.options(), 0)
    assert.ok(points > 30)
    for (let first = 1; first <= points; first += SIDE_BY_SIDE) {
      await t.test(`from point ${first}`, (t) =>
        Promise.all(Array.from({ length: SIDE_BY_SIDE }, (_, at) => play(t, backend.options(), first + at))),
      )
    }
  })
})
