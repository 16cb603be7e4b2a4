// A group in format 1: too large for one step, and with a consumer of that format still running.
import assert from 'node:assert/strict'
import { after, before, it } from 'node:test'
import { createClient } from 'feedwire'
import { consume, drained, numbered } from '../support/consuming.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { statsOf } from '../support/states.mjs'

let server
before(async () => {
  server = await startRedis()
})
after(() => server.stop())

const pad = (id) => id.replace(/\d+/g, (half) => half.padStart(20, '0'))

/** Stores `count` entries of one key. The first waits for a retry, and the others are held behind it. */
async function storeOld(t, stream, count) {
  const client = createClient({ url: server.url, groupName: 'workers' })
  t.after(() => client.close())
  const messages = numbered(count).map(({ n }) => ({ n, key: 'a' }))
  const ids = await client.createProducer().addMany(stream, messages)
  const [first, ...held] = ids.map(pad)
  const key = (kind) => `${stream}:feedwire1:workers:${kind}`
  await client.xGroupCreate(stream, 'workers', '$')
  await server.cli('HSET', key('records'), first, '{"failures":1,"stalls":0,"retriedAt":""}')
  await server.cli('ZADD', key('waiting'), 1, first)
  await server.cli('HSET', key('out'), ids[0], 'a')
  await server.cli('HSET', key('turns'), 'a', '1 -')
  await server.cli('HSET', key('held'), ...held.flatMap((id) => [id, 'order a']))
  await server.cli('ZADD', key('lines'), ...held.flatMap((id) => [0, `order a ${id}`]))
  await server.cli('ZADD', key('tracked'), ...[first, ...held].flatMap((id) => [0, id]))
  return { client, key, messages }
}

it('migrates a large group in steps, which several callers share, and runs its work in order', async (t) => {
  const { client, messages } = await storeOld(t, '{large}', 1300)
  const all = await Promise.all([1, 2, 3].map(() => statsOf(client, '{large}')))
  assert.deepEqual(
    all.map(({ retrying, held }) => [retrying, held]),
    Array(3).fill([1, 1299]),
  )
  const consuming = await consume(client, '{large}', { orderBy: 'key', concurrency: 4 })
  assert.deepEqual(await consuming.messages(1300), messages)
  assert.equal(consuming.seen[0].attempt, 2)
  await consuming.consumer.close()
  await client.trimAcknowledged('{large}')
  assert.deepEqual(await server.cli('KEYS', '{large}*'), ['{large}'])
})

it('leaves an old consumer alone until a new one joins, which shuts it out and takes up what it wrote', async (t) => {
  const { client, key } = await storeOld(t, '{mixed}', 3)
  const showOldConsumer = () => server.cli('ZADD', key('members'), Date.now() + 60_000, 'instance old')
  await showOldConsumer()
  for (const call of [client.streamStats('{mixed}'), client.trimAcknowledged('{mixed}')]) {
    await assert.rejects(call, { code: 'group_in_use', message: /Upgrade its consumers/ })
  }
  assert.equal(await server.cli('TYPE', key('tracked')), 'zset')

  await client.group('{mixed}').pause()
  const { seen } = await consume(client, '{mixed}')
  await assert.rejects(showOldConsumer(), /WRONGTYPE/)
  await assert.rejects(server.cli('ZRANGE', key('tracked'), 0, 0), /WRONGTYPE/)

  const late = await client.createProducer().add('{mixed}', { n: 3 })
  await server.cli('XREADGROUP', 'GROUP', 'workers', 'old', 'STREAMS', '{mixed}', '>')
  await server.cli('HSET', key('records'), pad(late), '{"failures":1,"stalls":0,"retriedAt":""}')
  await client.group('{mixed}').resume()
  await drained(client, '{mixed}')
  assert.deepEqual(seen.map(({ message }) => message.n).sort(), [0, 1, 2, 3])
})
