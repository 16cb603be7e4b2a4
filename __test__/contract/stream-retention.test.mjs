import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'
import { consume, fail, numbered } from '../support/consuming.mjs'
import { recordingLogger } from '../support/logger.mjs'
import { until } from '../support/wait.mjs'

const idsOf = (entries) => entries.map(({ id }) => id)
const stored = async (client) => idsOf(await client.xRange('jobs', '-', '+'))
const dead = async (client) => idsOf(await client.deadLetters('jobs', 'workers').list({ limit: 1000 }))

forEachBackend((backend) => {
  it('removes the old entries that every group has finished, and no others', async (t) => {
    const client = backend.connect(t)
    const old = [1, 2, 3, 4].map((n) => `${Date.UTC(2020, 0, n)}-0`)
    for (const id of old) await client.xAdd('jobs', id, { n: id })
    const young = await client.createProducer().add('jobs', { n: 5 })
    const handler = ({ id }) => id === old[2] && fail()
    const other = await consume(client, 'jobs', { group: 'others', retryTime: '1d', handler })
    await other.consumer.drain()

    await consume(client, 'jobs', { retention: { finished: '1h' } })
    await until(async () => (await stored(client)).length <= 3)
    assert.deepEqual(await stored(client), [old[2], old[3], young])
    other.consumer.addAckMessage('jobs', old[2])
    await until(async () => (await stored(client)).length <= 1)
    assert.deepEqual(await stored(client), [young])
  })

  it('keeps the newest dead letters, and counts each dropped one once among replicas', async (t) => {
    const logger = recordingLogger()
    const client = backend.connect(t, { logger })
    const ids = await client.createProducer().addMany('jobs', numbered(600))
    const options = { retries: 0, concurrency: 50, handler: fail }
    const first = await consume(client, 'jobs', options)
    await first.consumer.drain()

    const retention = { deadLetters: { maxCount: 10, maxAge: '1h' } }
    await Promise.all([1, 2].map(() => consume(client, 'jobs', { retention })))
    await until(async () => /dead_letters_dropped_total\S+ 590\n/.test(await client.metrics()))
    assert.deepEqual(await dead(client), ids.slice(590))
    assert.equal((await stored(client)).length, 600)
    await logger.told(/letters_dropped.*stream "jobs".*590 so far/)
  })

  it('drops a dead letter by the time of its failure, whatever its id', async (t) => {
    const client = backend.connect(t, { logger: false })
    await client.xAdd('jobs', '1-0', { n: '1' })
    await client.xAdd('jobs', '9000000000000000-0', { n: '2' })
    const startedAt = performance.now()
    const retention = { deadLetters: { maxAge: 1500 } }
    const { consumer } = await consume(client, 'jobs', { retention, retries: 0, handler: fail })
    await consumer.drain()
    await until(async () => (await dead(client)).length < 2)
    assert.ok(performance.now() - startedAt >= 1499)
    await until(async () => (await dead(client)).length === 0)
  })

  it('refuses wrong limits with the cause', (t) => {
    const client = backend.connect(t)
    for (const [retention, message] of [
      ['7d', /retention must be an object/],
      [{ finished: '1w' }, /finished cannot be/],
      [{ finshed: '1d' }, /Did you mean finished/],
      [{ deadLetters: '1d' }, /deadLetters must be an object/],
      [{ deadLetters: { maxCount: -1 } }, /maxCount must be/],
      [{ deadLetters: { maxAge: 0 } }, /maxAge cannot be 0/],
      [{ deadLetters: { maxAg: '1d' } }, /Did you mean maxAge/],
    ]) {
      assert.throws(() => client.createConsumer({ group: 'workers', retention }), { code: 'invalid_option', message })
    }
  })

  if (!backend.isMemory) return

  it('is applied by advanceTime', async (t) => {
    const client = backend.connect(t, { logger: false })
    const retention = { finished: '7d', deadLetters: { maxAge: '30d' } }
    const handler = ({ message }) => message.n < 300 && fail()
    const { consumer } = await consume(client, 'jobs', { retention, retries: 0, concurrency: 50, handler })
    await client.createProducer().addMany('jobs', numbered(301))
    const countsAfter = async (time) => {
      await consumer.drain()
      await client.advanceTime(time)
      return [(await stored(client)).length, (await dead(client)).length]
    }
    assert.deepEqual(await countsAfter('6d'), [301, 300])
    await client.createProducer().add('jobs', { n: 0 })
    assert.deepEqual(await countsAfter('1d'), [1, 301])
    assert.deepEqual(await countsAfter('22d'), [0, 301])
    assert.deepEqual(await countsAfter('1d'), [0, 1])
  })
})
