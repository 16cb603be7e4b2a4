// A server that answers reads and refuses writes, for each of the reasons that it can have.
import assert from 'node:assert/strict'
import { text } from 'node:stream/consumers'
import { describe, it } from 'node:test'
import { createClient, UnrecoverableError } from 'feedwire'
import { Repository, Schema } from 'feedwire/om'
import { consume } from '../support/consuming.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'
import { WRITE_REFUSALS } from '../support/write-refusals.mjs'

const LAMPS = new Schema('lamp', { colour: { type: 'string' } })

async function fill(client) {
  await client.set('k', 'v')
  await client.sAdd('ids', '1')
  await client.hSet('row:1', 'name', 'one')
  const lamps = new Repository(LAMPS, client)
  await lamps.createIndex()
  await lamps.save('1', { colour: 'red' })
  await client.createProducer().add('jobs', { n: 1 })
  const { consumer } = await consume(client, 'jobs', { handler: () => Promise.reject(new UnrecoverableError()) })
  await until(() => client.deadLetters('jobs', 'workers').count())
  await consumer.close()
}

describe('a server that refuses writes', { concurrency: true }, () => {
  for (const [name, refuseWrites] of Object.entries(WRITE_REFUSALS)) {
    it(`with ${name} lets a new client read everything, and says that its writes can be retried`, async (t) => {
      const server = await startRedis()
      const [earlier, client] = [0, 1].map(() =>
        createClient({ url: server.url, commandTimeout: '20s', logger: false }),
      )
      t.after(() => {
        earlier.disconnect()
        client.disconnect()
        return server.stop()
      })
      await fill(earlier)
      const acceptWrites = await refuseWrites(server)

      await client.connect()
      assert.equal(await client.get('k'), 'v')
      assert.equal(await text(client.readStream('k')), 'v')
      assert.equal((await client.loadRelated('ids', { hash: 'row:*' })).length, 1)
      const { length, groups } = await client.streamStats('jobs')
      assert.deepEqual([length, groups[0].lag, groups[0].dead], [1, 0, 1])
      const dead = client.deadLetters('jobs', 'workers')
      assert.equal(await dead.count(), 1)
      assert.deepEqual((await dead.list())[0].message, { n: 1 })
      const lamps = new Repository(LAMPS, client)
      assert.equal((await lamps.fetch('1')).colour, 'red')
      assert.equal(await lamps.search().where('colour').equals('red').count(), 1)
      assert.equal((await lamps.search().all()).length, 1)

      const source = { stream: 'shop', topic: 'orders', partition: 0 }
      const writes = [
        () => client.createProducer().add('jobs', { n: 2 }),
        () => client.multi().set('k', 'w').exec(),
        () => client.createSink().write(source, [{ offset: 0, payload: '{}' }]),
        () => lamps.save('2', { colour: 'blue' }),
      ]
      for (const write of writes) {
        await assert.rejects(write, { code: 'server_error', message: new RegExp(name), retryable: true })
      }
      await acceptWrites()
      for (const write of writes) await write()
      assert.equal(await client.xLen('jobs'), 2)
    })
  }
})
