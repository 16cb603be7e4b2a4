// Whatever is given in whichever place, what comes back is a result or a FeedwireError, and never the language's own.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { inspect } from 'node:util'
import { createClient, createCluster, FeedwireError, openFeedStore, Redis } from 'feedwire'
import { Repository, Schema } from 'feedwire/om'

const cycle = {}
cycle.self = cycle
const ODD = [
  1n,
  { a: 1n },
  cycle,
  [cycle],
  new Array(2),
  [new Array(1)],
  Symbol('odd'),
  Object.create(null),
  () => {},
  null,
]

const SOURCE = { stream: 'shop', topic: 'orders', partition: 0 }
const FIELDS = {
  n: { type: 'number' },
  s: { type: 'string' },
  t: { type: 'text' },
  d: { type: 'date' },
  p: { type: 'point' },
}

async function usesOf(t) {
  const client = new Redis({ url: 'memory://', groupName: 'workers', logger: false })
  t.after(() => client.disconnect())
  const [store, producer, sink] = [await openFeedStore(client), client.createProducer(), client.createSink()]
  await store.createUser({ id: 'a', handle: 'sample' })
  const things = new Repository(new Schema('thing', FIELDS), client)
  await things.createIndex()
  const dead = client.deadLetters('jobs')
  const inMemory = (options) => createClient({ url: 'memory://', ...options }).disconnect()
  const where = (field) => things.search().where(field)
  async function listen(options, target) {
    const consumer = client.createConsumer(options)
    await consumer.listen(target ?? { name: 'jobs', executable() {} }).finally(() => consumer.close())
  }
  return [
    (odd) => createClient(odd).disconnect(),
    (odd) => createCluster(odd).disconnect(),
    (odd) => createCluster({ rootNodes: odd }).disconnect(),
    (odd) => client.duplicate(odd).disconnect(),
    ...['keyPrefix', 'password', 'credentialsProvider', 'logger'].map((name) => (odd) => inMemory({ [name]: odd })),
    (odd) => client.pipeline(odd).exec(),
    (odd) => client.multi([odd]).exec(),
    (odd) => client.multi([['set', 'k', odd]]).exec(),
    (odd) => client.sendCommand(odd),
    (odd) => client.set(odd, odd),
    (odd) => client.hSet('h', odd),
    (odd) => client.mGet(odd),
    (odd) => client.xAdd('s', '*', odd),
    (odd) => client.eval('return 1', odd),
    (odd) => client.defineCommand('odd', { lua: 'return 1', numberOfKeys: odd }),
    (odd) => client.defineCommand(odd, odd),
    (odd) => client.advanceTime(odd),
    (odd) => client.streamStats(odd),
    (odd) => client.createGroup('jobs', odd),
    (odd) => client.loadRelated(odd, odd),
    (odd) => client.loadRelated('ids', { hash: 'row:*', fields: odd }),
    (odd) => client.createProducer(odd),
    (odd) => producer.add(odd, { n: 1 }),
    (odd) => producer.add('out', odd),
    (odd) => producer.add('out', { n: odd }),
    (odd) => producer.addMany('out', odd),
    (odd) => listen(odd),
    (odd) => listen({ retryTime: odd }),
    (odd) => listen({ orderBy: odd }),
    (odd) => listen({}, odd),
    (odd) => listen({}, { name: odd, executable() {} }),
    (odd) => dead.list(odd),
    (odd) => dead.replay(odd),
    (odd) => sink.write(odd, []),
    (odd) => sink.write(SOURCE, odd),
    ...['offset', 'payload', 'headers', 'timestamp'].map(
      (name) => (odd) => sink.write(SOURCE, [{ offset: 0, payload: '1', [name]: odd }]),
    ),
    (odd) => openFeedStore(client, odd),
    (odd) => store.createUser(odd),
    (odd) => store.follow(odd, odd),
    (odd) => store.feed('a', odd),
    ...['authorId', 'body', 'data', 'ttl'].map(
      (name) => (odd) => store.publish({ authorId: 'a', body: 'b', [name]: odd }),
    ),
    (odd) => new Repository(new Schema(odd, FIELDS), client),
    (odd) => new Repository(new Schema('other', odd), client),
    (odd) => new Repository(new Schema('other', { n: odd }), client),
    (odd) => new Repository(new Schema('other', { n: { type: 'number', sortable: odd } }), client),
    (odd) => new Repository(new Schema('other', FIELDS, odd), client),
    (odd) => new Repository(new Schema('other', FIELDS, { dataStructure: odd }), client),
    (odd) => things.save(odd),
    (odd) => things.save(odd, {}),
    ...Object.keys(FIELDS).map((name) => (odd) => things.save({ [name]: odd })),
    (odd) => things.fetch(odd),
    (odd) => things.remove(odd),
    (odd) => things.expire(odd, odd),
    (odd) => typeof odd === 'function' || where(odd).equals(1).count(),
    ...['n', 's', 'd'].map((name) => (odd) => where(name).equals(odd).count()),
    (odd) => where('t').matches(odd).count(),
    (odd) => where('p').inRadius(odd).count(),
    (odd) => things.search().sortBy(odd, odd).page(odd, odd),
  ]
}

it('answers a BigInt, a cycle, a sparse array and the like with a FeedwireError, if with an error', async (t) => {
  const raw = []
  for (const use of await usesOf(t)) {
    for (const odd of ODD) {
      try {
        await use(odd)
      } catch (error) {
        if (!(error instanceof FeedwireError) || error.code === 'internal_error')
          raw.push(`${use} with ${inspect(odd)}: ${error}`)
      }
    }
  }
  assert.deepEqual(raw, [])
})

it('refuses a schema that is not plain data, and a batch with a hole', (t) => {
  const client = new Redis('memory://')
  t.after(() => client.disconnect())
  const refusal = { name: 'FeedwireError', code: 'invalid_option' }
  for (const sortable of [1n, cycle]) {
    assert.throws(() => new Repository(new Schema('thing', { t: { type: 'text', sortable } }), client), refusal)
  }
  assert.throws(() => client.pipeline(Object.assign(new Array(2), [['ping']])), refusal)
})
