// Shards behind one endpoint. The contract suites run on them with FEEDWIRE_BACKENDS=sharded.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { startShardedEndpoint } from '../support/sharded-endpoint.mjs'
import { until } from '../support/wait.mjs'

it("lets one consumer listen to two streams, one of them a store's events", async (t) => {
  const endpoint = await startShardedEndpoint()
  const [listener, writer] = [0, 1].map(() => createClient({ url: endpoint.url, groupName: 'workers' }))
  t.after(async () => {
    await Promise.all([listener.close(), writer.close()])
    await endpoint.stop()
  })
  // Each client's first call is one that must know about slots.
  const seen = []
  const executable = (_, stream) => void seen.push(stream)
  await listener.createConsumer().listen(['orders', 'events'].map((name) => ({ name, executable })))
  const store = await openFeedStore(writer, { events: 'events' })
  await store.createUser({ id: 'a', handle: 'sample' })
  await store.publish({ authorId: 'a', body: 'Hello' })
  await writer.createProducer().add('orders', { n: 1 })
  await until(() => seen.includes('orders') && seen.includes('events'))

  await assert.rejects(writer.multi().set('a', 1).set('b', 1).exec(), /CROSSSLOT.*one hash tag/)
})
