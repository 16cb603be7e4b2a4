// A volatile-* eviction policy may drop any key with a TTL, so limits and pauses have none, and scripts remove them.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { RetryLater } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, numbered, sideKeys } from '../support/consuming.mjs'
import { scanKeys } from '../support/keys.mjs'
import { until } from '../support/wait.mjs'

const limitKeys = async (client) =>
  (await scanKeys(client, '*feedwire1*')).filter((key) => /:(resting|starts(\.\w+)?)$/.test(key))
const isPaused = async (client) => (await client.streamStats('jobs')).groups[0].isPaused

forEachBackend((backend) => {
  for (const by of [undefined, 'n']) {
    const what = `a pause and a rate limit${by ? ' by key' : ''}`

    /** Starts two entries, of which the second pauses the group, and closes. */
    async function limitAndPause(client, time) {
      await client.createProducer().addMany('jobs', numbered(2))
      const handler = ({ message }) => message.n === 1 && Promise.reject(new RetryLater(time, { pauseGroup: true }))
      const { consumer, messages } = await consume(client, 'jobs', { rateLimit: { max: 2, per: time, by }, handler })
      await messages(2)
      await consumer.close()
    }

    it(`gives ${what} no TTL, and destroy removes them`, async (t) => {
      const client = backend.connect(t)
      await limitAndPause(client, '1h')
      const ttls = await Promise.all((await limitKeys(client)).map((key) => client.pTTL(key)))
      assert.deepEqual([ttls, await isPaused(client)], [Array(by ? 3 : 2).fill(-1), true])
      await client.group('jobs', 'workers').destroy()
      assert.deepEqual(await sideKeys(client), [])
    })

    it(`ends ${what} with no consumer, and the next removes them`, async (t) => {
      const client = backend.connect(t)
      await limitAndPause(client, 300)
      await backend.pass(client, 400)
      assert.equal(await isPaused(client), false)
      await (await consume(client, 'jobs')).messages(1)
      await until(async () => (await limitKeys(client)).length === 0)
    })
  }

  it('takes the TTL off a log that has one, and keeps its count', async (t) => {
    const client = backend.connect(t)
    const { consumer, messages, seen } = await consume(client, 'jobs', { rateLimit: { max: 2, per: '1h' } })
    await client.createProducer().add('jobs', { n: 0 })
    await consumer.drain()
    const [log] = await limitKeys(client)
    // As in format 1, which had no index of the logs.
    await Promise.all([client.expire(log, 3600), client.del(`${log}-expiry`)])
    await client.createProducer().addMany('jobs', numbered(2, 1))
    await messages(2)
    await consumer.close()
    assert.deepEqual([await client.pTTL(log), seen.length], [-1, 2])
  })

  it('destroys more logs than one step takes', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', numbered(1001))
    const { consumer } = await consume(client, 'jobs', { rateLimit: { max: 1, per: '1h', by: 'n' }, concurrency: 200 })
    await consumer.drain()
    await consumer.close()
    assert.equal(await client.group('jobs', 'workers').destroy(), true)
    assert.deepEqual(await sideKeys(client), [])
  })
})
