import assert from 'node:assert/strict'
import { it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, numbered } from '../support/consuming.mjs'
import { createRandom } from '../support/random.mjs'
import { deferred, until } from '../support/wait.mjs'

const groupStats = async (client) => (await client.streamStats('jobs')).groups[0]

forEachBackend((backend) => {
  it('runs entries with one orderBy value one at a time and in order, and the values side by side', async (t) => {
    const client = backend.connect(t)
    const random = createRandom(1)
    const messages = numbered(300).map(({ n }) => ({ n, key: random.pick(['a', 'b', 3, '__proto__', { x: 1 }]) }))
    await client.createProducer().addMany('jobs', messages)
    const running = new Set()
    let mostAtOnce = 0
    const handler = async ({ message }) => {
      const key = JSON.stringify(message.key)
      assert.ok(!running.has(key))
      mostAtOnce = Math.max(mostAtOnce, running.add(key).size)
      await sleep(random.int(3))
      running.delete(key)
    }
    const consuming = await consume(client, 'jobs', { orderBy: 'key', concurrency: 8, handler })
    const byKey = (list) => list.toSorted((a, b) => JSON.stringify(a.key).localeCompare(JSON.stringify(b.key)))
    assert.deepEqual(byKey(await consuming.messages(300)), byKey(messages))
    assert.deepEqual([consuming.events['process-error'], mostAtOnce], [[], 5])
  })

  it('gives an idle consumer its share of slow work', async (t) => {
    const client = backend.connect(t)
    const turns = []
    const handler = () => new Promise((resolve) => turns.push(resolve))
    const pair = [await consume(client, 'jobs', { handler }), await consume(client, 'jobs', { handler })]
    await client.createProducer().addMany('jobs', numbered(8))
    for (let round = 0; round < 4; round++) {
      await until(() => turns.length === 2)
      await sleep(120)
      for (const finish of turns.splice(0)) finish()
    }
    assert.deepEqual(
      pair.map(({ seen }) => seen.length),
      [4, 4],
    )
  })

  it('gives up what it read ahead when its handler turns slow and another consumer is idle', async (t) => {
    const client = backend.connect(t)
    const gate = deferred()
    await client.createProducer().addMany('jobs', numbered(600))
    const stuck = await consume(client, 'jobs', { handler: ({ message }) => message.n === 400 && gate.promise })
    await stuck.messages(401)
    const idle = await consume(client, 'jobs')
    const taken = await idle.messages(199)
    assert.deepEqual(
      taken.toSorted((a, b) => a.n - b.n),
      numbered(199, 401),
    )
    gate.resolve()
    await drained(client, 'jobs')
    assert.equal(stuck.seen.length, 401)
  })

  for (const [unit, count, size, most] of [
    ['entries', 4000, 1, 1025],
    ['bytes', 40, 1 << 20, 17],
  ]) {
    it(`bounds its read-ahead in ${unit}`, async (t) => {
      const client = backend.connect(t)
      const gate = deferred()
      const text = 'x'.repeat(size)
      for (let from = 0; from < count; from += count / 10) {
        const messages = numbered(count / 10, from).map(({ n }) => ({ n, text }))
        await client.createProducer().addMany('jobs', messages)
      }
      const stopAt = unit === 'bytes' ? 4 : 2500
      const handler = ({ message }) => message.n === stopAt && gate.promise
      const { messages } = await consume(client, 'jobs', { handler })
      await messages(stopAt + 1)
      await sleep(300)
      await until(async () => (await groupStats(client)).pending <= most)
      const [{ 'last-delivered-id': lastRead }] = await client.xInfoGroups('jobs')
      const fewestUnread = count - stopAt - most
      const unread = await client.xRange('jobs', `(${lastRead}`, '+', { COUNT: fewestUnread })
      assert.equal(unread.length, fewestUnread)
      // A lag may be unknown only with over 8 MiB on both sides of the group's position.
      const { lag } = await groupStats(client)
      assert.ok(lag === null ? unit === 'bytes' : lag >= fewestUnread, `The lag is ${lag}`)
      gate.resolve()
      assert.equal((await messages(count)).length, count)
    })
  }

  it('starts a due retry and a replay though BLOCK is for ever', async (t) => {
    const client = backend.connect(t)
    const { events } = await consume(client, 'jobs', { BLOCK: 0, retries: 1, retryTime: 50, handler: fail })
    await client.createProducer().add('jobs', { n: 1 })
    await until(() => events['retry-failed'].length === 1)
    await client.deadLetters('jobs', 'workers').replay()
    await until(() => events['retry-failed'].length === 2)
    assert.equal(events.retry.length, 2)
  })

  it('lets addAckMessage cancel the retry or the dead letter of a failing entry', async (t) => {
    const client = backend.connect(t)
    for (const retries of [0, 3]) {
      const { consumer, events } = await consume(client, 'jobs', { retries, retryTime: 1, handler: fail })
      consumer.on('process-error', (_error, { stream, message }) => consumer.addAckMessage(stream, message.id))
      await client.createProducer().add('jobs', { retries })
      assert.equal((await drained(client, 'jobs')).dead, 0)
      await consumer.close()
      assert.deepEqual([events['process-error'].length, events['retry-failed']], [1, []])
    }
  })

  it('refuses addAckMessage with what is not an id', async (t) => {
    const { consumer } = await consume(backend.connect(t), 'jobs')
    assert.throws(() => consumer.addAckMessage('jobs', 'last'), { code: 'invalid_option', message: /"last"/ })
  })
})
