import assert from 'node:assert/strict'
import { it } from 'node:test'
import { UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, numbered } from '../support/consuming.mjs'
import { deferred, until } from '../support/wait.mjs'

const NO_TIMERS = { timers: 0, overdueTimers: 0, overdueAge: null, oldestAge: null }
const groupStats = async (client) => (await client.streamStats('jobs')).groups[0]

/** Creates a group that has read up to `id`, and leaves no consumer in it. */
async function placeGroup(client, group, id) {
  const owner = client.duplicate({ groupName: group })
  await owner.createGroup('jobs', id)
  await owner.close()
}

forEachBackend((backend) => {
  it('describes a missing stream as an empty one', async (t) => {
    const client = backend.connect(t)
    assert.deepEqual(await client.streamStats('jobs'), { length: 0, ...NO_TIMERS, groups: [] })
    assert.equal(await client.trimAcknowledged('jobs'), 0)
    assert.equal(await client.streamExists('jobs'), false)
    for (const bad of ['', undefined]) {
      await assert.rejects(client.streamStats(bad), { code: 'invalid_option' })
      await assert.rejects(client.trimAcknowledged(bad), { code: 'invalid_option' })
    }
  })

  it('counts what is unread, held, waiting and dead, for each group', async (t) => {
    const client = backend.connect(t)
    const gate = deferred()
    await client.createProducer().addMany('jobs', numbered(5))
    const handler = ({ message: { n } }, _stream, { attempt }) => {
      if (n === 0) throw new UnrecoverableError()
      if (n === 1 || (n === 2 && attempt === 1)) throw new Error('down')
      if (n === 2 || n === 3) return gate.promise
    }
    const { seen } = await consume(client, 'jobs', { concurrency: 8, retryTime: [1, '1h'], handler })
    await placeGroup(client, 'audit', '0')
    await until(async () => seen.length === 7 && (await client.streamStats('jobs')).groups[1].pending === 2)
    const stats = await client.streamStats('jobs')
    const groups = stats.groups.map(({ held, isPaused, isLagExact, oldestAge, ...counts }) => counts)
    assert.deepEqual(
      { ...stats, groups },
      {
        length: 5,
        ...NO_TIMERS,
        groups: [
          { name: 'audit', lag: 5, pending: 0, retrying: 0, dead: 0, consumers: 0 },
          { name: 'workers', lag: 0, pending: 2, retrying: 1, dead: 1, consumers: 1 },
        ],
      },
    )
    gate.resolve()
  })

  it('gives the true lag after unread entries were trimmed', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().add('jobs', { n: -1 })
    const first = await consume(client, 'jobs')
    await first.messages(1)
    await first.consumer.close()
    await client.createProducer({ maxLen: 6 }).addMany('jobs', numbered(20))
    assert.equal((await groupStats(client)).lag, 6)

    const gate = deferred()
    await consume(client, 'jobs', { handler: () => gate.promise })
    const stats = await until(async () => (await groupStats(client)).pending === 1 && groupStats(client))
    assert.equal(stats.lag, 5)
    gate.resolve()
  })

  it('knows the lag of long streams from either end, and in between', async (t) => {
    const client = backend.connect(t)
    const ids = await client.createProducer().addMany('jobs', numbered(12_000))
    for (const [group, read] of Object.entries({ a: 10, b: 20, c: 6000, d: 11_000, e: 12_000 })) {
      await placeGroup(client, group, ids[read - 1])
    }
    assert.equal(await client.trimAcknowledged('jobs'), 10)
    const [a, b, c, d, e] = (await client.streamStats('jobs')).groups.map(({ lag }) => lag)
    assert.deepEqual([a, b, c, d, e], [11_990, 11_980, 6000, 1000, 0])
  })

  it('trims nothing from a stream with no group', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', numbered(3))
    assert.equal(await client.trimAcknowledged('jobs'), 0)
  })

  it('trims exactly to the slowest group, however many steps that takes', async (t) => {
    const client = backend.connect(t)
    const ids = await client.createProducer().addMany('jobs', numbered(21_300))
    await placeGroup(client, 'done', '18446744073709551615-18446744073709551615')
    await placeGroup(client, 'workers', ids[21_049])
    assert.equal(await client.trimAcknowledged('jobs'), 21_050)
    assert.deepEqual(await (await consume(client, 'jobs')).messages(250), numbered(250, 21_050))
    await drained(client, 'jobs')
    assert.equal(await client.trimAcknowledged('jobs'), 250)
    assert.equal((await client.streamStats('jobs')).groups.length, 2)
  })

  const holders = {
    'that is running': (_attempt, gate) => gate,
    'whose retry is running': (attempt, gate) => (attempt === 1 ? Promise.reject(new Error('down')) : gate),
    'whose retry waits': () => Promise.reject(new Error('down')),
  }
  for (const [index, [which, hold]] of Object.entries(holders).entries()) {
    it(`stops trimming at an entry ${which}`, async (t) => {
      const client = backend.connect(t)
      const gate = deferred()
      const handler = ({ message }, _stream, { attempt }) => message.n === 3 && hold(attempt, gate.promise)
      const ids = await client.createProducer().addMany('jobs', numbered(6))
      const { consumer, messages } = await consume(client, 'jobs', { concurrency: 2, retryTime: [1, '1h'], handler })
      await messages(index === 0 ? 6 : 7)
      const unfinished = () => groupStats(client).then(({ pending, retrying }) => pending + retrying)
      await until(async () => (await unfinished()) === 1)
      assert.equal(await client.trimAcknowledged('jobs'), 3)

      consumer.addAckMessage('jobs', ids[3])
      await until(async () => (await unfinished()) === 0)
      assert.equal(await client.trimAcknowledged('jobs'), 3)
      gate.resolve()
    })
  }
})
