import assert from 'node:assert/strict'
import { it } from 'node:test'
import { UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, fail, numbered } from '../support/consuming.mjs'
import { until } from '../support/wait.mjs'

/** Makes dead letters of the messages, and leaves no consumer running. */
async function bury(client, messages, options) {
  const ids = await client.createProducer().addMany('jobs', messages)
  const { consumer, events } = await consume(client, 'jobs', { retries: 0, handler: fail, concurrency: 32, ...options })
  await until(() => events['retry-failed'].length === messages.length)
  await consumer.close()
  return { ids, dead: client.deadLetters('jobs', consumer.group) }
}

forEachBackend((backend) => {
  it('keeps the message with its types, the error and the attempts', async (t) => {
    const client = backend.connect(t)
    const message = { text: 'é😀', n: 1.5, at: new Date(5), bytes: Buffer.from([0, 255]), list: [null] }
    const { ids, dead } = await bury(client, [message], { retries: 2, retryTime: 1 })
    const [{ failedAt, stack, ...letter }] = await dead.list()
    assert.deepEqual(letter, { id: ids[0], message, error: 'down', attempts: 3 })
    assert.match(stack, /^Error: down\n +at /)
    assert.ok(failedAt >= Number.parseInt(ids[0], 10) && failedAt < Date.now() + 1000)
    assert.equal(await dead.count(), 1)
  })

  it('skips the remaining retries for an UnrecoverableError', async (t) => {
    const handler = () => Promise.reject(new UnrecoverableError('no such account'))
    const { dead } = await bury(backend.connect(t), numbered(1), { retries: 5, handler })
    assert.deepEqual(
      (await dead.list()).map(({ error, attempts }) => [error, attempts]),
      [['no such account', 1]],
    )
  })

  it('pages in stream order, and replays or purges more than one step holds', async (t) => {
    const client = backend.connect(t)
    const { ids, dead } = await bury(client, numbered(700))
    assert.equal((await dead.list()).length, 100)
    const paged = []
    for (let page = await dead.list({ limit: '256' }); page.length > 0; ) {
      paged.push(...page.map(({ id }) => id))
      page = await dead.list({ limit: 256, after: paged.at(-1) })
    }
    assert.deepEqual(paged, ids)

    assert.equal(await dead.purge(ids.slice(0, 300)), 300)
    assert.equal(await dead.replay(), 400)
    assert.equal(await dead.count(), 0)
    assert.deepEqual(await (await consume(client, 'jobs')).messages(400), numbered(400, 300))
  })

  it('fills a page with large letters', async (t) => {
    const messages = numbered(5).map(({ n }) => ({ text: String(n).repeat(3 << 20) }))
    const { dead } = await bury(backend.connect(t), messages)
    const page = await dead.list({ limit: 4 })
    assert.deepEqual(
      page.map(({ message }) => message.text[0] + message.text.length),
      [0, 1, 2, 3].map((n) => `${n}${3 << 20}`),
    )
  })

  it('replays to its own group only, with a fresh set of retries', async (t) => {
    const client = backend.connect(t, { groupName: 'workers' })
    const other = await consume(client, 'jobs', { group: 'others' })
    const { seen, events } = await consume(client, 'jobs', { retries: 1, retryTime: 1, handler: fail })
    const id = await client.createProducer().add('jobs', { n: 1 })
    await until(() => events['retry-failed'].length === 1)
    assert.equal(await client.deadLetters('jobs', 'others').replay(), 0)
    assert.equal(await client.deadLetters('jobs').replay(id), 1)
    await until(() => events['retry-failed'].length === 2)

    assert.deepEqual(
      seen.map((delivery) => [delivery.id, delivery.attempt]),
      [1, 2, 1, 2].map((attempt) => [id, attempt]),
    )
    assert.deepEqual((await client.deadLetters('jobs').list())[0].message, { n: 1 })
    assert.equal(other.seen.length, 1)
    assert.equal((await client.streamStats('jobs')).length, 1)
  })

  it('keeps a body that the stream has lost, through a replay and its retries', async (t) => {
    const client = backend.connect(t)
    const { dead } = await bury(client, [{ n: 1 }])
    assert.equal(await client.trimAcknowledged('jobs'), 1)
    assert.deepEqual((await dead.list())[0].message, { n: 1 })
    await dead.replay()
    const handler = (_data, _stream, { attempt }) => attempt < 3 && fail()
    const { messages, events } = await consume(client, 'jobs', { retryTime: 1, handler })
    assert.deepEqual(await messages(3), Array(3).fill({ n: 1 }))
    assert.deepEqual(events['entry-lost'], [])
  })

  it('counts each letter once, and takes an empty list to mean none', async (t) => {
    const { ids, dead } = await bury(backend.connect(t), numbered(4))
    assert.deepEqual([await dead.purge([]), await dead.replay([])], [0, 0])
    assert.equal(await dead.purge([ids[0], ` ${ids[0]} `, '1-1']), 1)
    const [replayed, purged] = await Promise.all([dead.replay(), dead.purge()])
    assert.deepEqual([replayed + purged, await dead.count()], [3, 0])
  })

  it('has none for an unknown stream or group', async (t) => {
    const dead = backend.connect(t).deadLetters('nothing', 'nobody')
    assert.deepEqual(await Promise.all([dead.count(), dead.list(), dead.replay(), dead.purge()]), [0, [], 0, 0])
  })

  it('refuses bad arguments, and removes nothing', async (t) => {
    const client = backend.connect(t)
    const { ids, dead } = await bury(client, numbered(1))
    const refusal = (message) => ({ code: 'invalid_option', message })
    assert.throws(() => client.deadLetters('jobs'), refusal(/group after the stream.*groupName/))
    assert.throws(() => client.deadLetters('', 'workers'), refusal(/empty/))
    await assert.rejects(dead.purge([ids[0], 'oops']), refusal(/"oops" is not an entry id/))
    for (const ids of [null, 5, {}, [undefined], Array(1)]) await assert.rejects(dead.purge(ids), refusal(/as strings/))
    await assert.rejects(dead.list({ limit: 1001 }), refusal(/from 1 to 1000/))
    await assert.rejects(dead.list({ limt: 1 }), refusal(/Did you mean limit/))
    assert.equal(await dead.count(), 1)
  })
})
