// A seek loses nothing, and order and limits hold through it.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, numbered } from '../support/consuming.mjs'
import { agreedStates, counted } from '../support/states.mjs'
import { deferred, until } from '../support/wait.mjs'

const numbers = (seen) => seen.map(({ message }) => message.n)
const ofOneKey = (count, from) => numbered(count, from).map(({ n }) => ({ n, key: 'a' }))

forEachBackend((backend) => {
  function open(t) {
    const client = backend.connect(t, { groupName: 'workers', logger: false })
    return { client, group: client.group('jobs'), add: (messages) => client.createProducer().addMany('jobs', messages) }
  }

  it('refuses the future, and goes no further than the end', async (t) => {
    const { client, group, add } = open(t)
    await client.createGroup('jobs', '0')
    await add(numbered(1))
    const later = Date.now() + 3_600_000
    for (const to of [new Date(later), `${later}-0`]) {
      await assert.rejects(group.seek(to), { code: 'invalid_option', message: /future/ })
    }
    assert.deepEqual(await agreedStates(client), { unread: [0] })
    await group.seek(`${Date.now() + 2000}-0`)
    await add(numbered(1, 1))
    assert.deepEqual(await agreedStates(client), { unread: [1] })
  })

  it('keeps the retries before its target, and reads again those after it, however many', async (t) => {
    const { client, group, add } = open(t)
    const ids = await add(numbered(700))
    const { consumer } = await consume(client, 'jobs', { concurrency: 100, retryTime: '1h', handler: fail })
    await counted(client, { retrying: 700 })
    await consumer.close()
    await group.seek(ids[1])
    await counted(client, { retrying: 2, lag: 698 })
    await group.seek('$')
    assert.deepEqual(await agreedStates(client), { retrying: [0, 1] })
  })

  for (const [name, options] of Object.entries({ order: { orderBy: 'key' }, concurrency: { groupConcurrency: 1 } })) {
    for (const [to, expected] of Object.entries({ 0: [0, 1, 0, 1, 2, 3], $: [0, 1, 3] })) {
      it(`keeps ${name} through a seek to ${to} beside a running handler`, async (t) => {
        const { client, group, add } = open(t)
        const gate = deferred()
        let [running, most] = [0, 0]
        async function handler({ message }) {
          most = Math.max(most, ++running)
          if (message.n === 1) await gate.promise
          running--
        }
        await add(ofOneKey(3))
        // With no stall allowed nothing is prefetched, so what has started is known.
        const { seen, messages } = await consume(client, 'jobs', { ...options, concurrency: 4, maxStalls: 0, handler })
        await messages(2)
        await group.seek(to)
        await add(ofOneKey(1, 3))
        await (options.orderBy ? counted(client, { lag: 0 }) : backend.pass(client, 100))
        gate.resolve()
        await messages(expected.length)
        await drained(client, 'jobs')
        assert.deepEqual([numbers(seen), most], [expected, 1])
      })
    }
  }

  it('retries an entry that was read again and failed after its first delivery had succeeded', async (t) => {
    const { client, group, add } = open(t)
    const gates = [deferred(), deferred()]
    await add(numbered(1))
    const handler = () => gates[seen.length - 1]?.promise
    const { seen, messages } = await consume(client, 'jobs', { concurrency: 2, retryTime: 0, handler })
    await messages(1)
    await group.seek('0')
    await messages(2)
    gates[0].resolve()
    await counted(client, { pending: 0 })
    gates[1].reject(new Error('down'))
    await until(() => seen.length === 3)
    assert.equal(seen[2].attempt, 2)
  })
})
