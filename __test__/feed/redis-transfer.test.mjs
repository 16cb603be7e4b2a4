// What only a real server shows of export and import, and of the format that new names need.
import assert from 'node:assert/strict'
import { after, before, describe, test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { useShards } from '../support/feed-events.mjs'
import { collect, followRow, postRow, userRow } from '../support/feed-rows.mjs'
import { numbered } from '../support/feed-stores.mjs'
import { startRedis } from '../support/redis-server.mjs'

describe('export and import on Redis', () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  after(() => server.stop())

  async function setUp(t, { isSharded = false, ...options } = {}) {
    await server.cli('FLUSHALL')
    if (isSharded) await useShards(server)
    const client = createClient({ url: server.url, logger: false })
    t.after(() => client.close())
    return openFeedStore(client, options)
  }

  for (const isSharded of [false, true]) {
    test(`an import makes no events${isSharded ? ', with shards' : ''}`, async (t) => {
      const store = await setUp(t, { isSharded, events: 'changes' })
      await store.import([userRow('ada'), userRow('bob'), followRow('bob', 'ada'), postRow('old', 'ada')])
      assert.deepEqual([...(await server.cli('KEYS', '*changes*'))], [])
      await store.publish({ id: 'new', authorId: 'ada', body: 'hello' })
      assert.notDeepEqual(await server.cli('KEYS', '*changes*'), [])
    })
  }

  test('a full server exports, and lists that are longer than a step come whole', async (t) => {
    const store = await setUp(t)
    const ids = numbered('u', 1100).sort()
    const posts = ids.map((id) => postRow(id, 'hub'))
    const [inward, outward] = [ids.map((id) => followRow(id, 'hub')), ids.map((id) => followRow('hub', id))]
    const rows = [...['hub', ...ids].map((id) => userRow(id)), ...inward, ...outward, ...posts]
    await store.import(rows)
    await server.cli('CONFIG', 'SET', 'maxmemory', 1)
    t.after(() => server.cli('CONFIG', 'SET', 'maxmemory', 0))
    assert.deepEqual(await collect(store.export()), rows)
    assert.deepEqual(await collect(store.export({ userId: 'hub' })), [rows[0], ...outward, ...posts])
    await assert.rejects(store.import([postRow('q', 'u1'), postRow('p', 'hub')]), { row: 1, message: /OOM|memory/ })
  })
})
