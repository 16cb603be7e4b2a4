// What only a real server shows of the viewer: its round trips, its format, and its work on a server that takes no writes.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { recordingLogger } from '../support/logger.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { inboxOf, numbered, refusal, say, shown } from '../support/viewers.mjs'
import { until } from '../support/wait.mjs'
import { WRITE_REFUSALS } from '../support/write-refusals.mjs'

describe('viewers on Redis', () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  after(() => server.stop())

  async function setUp(t) {
    const client = createClient({ url: server.url, keyPrefix: `${randomUUID()}:`, logger: recordingLogger() })
    t.after(() => client.close())
    const store = await openFeedStore(client)
    const join = (ids) => Promise.all(ids.map(async (id) => store.as((await store.createUser({ id, handle: id })).id)))
    const [ann, ben, cat] = await join(['ann', 'ben', 'cat'])
    return { client, store, join, ann, ben, cat }
  }

  async function scriptsOf(work) {
    await server.cli('CONFIG', 'RESETSTAT')
    await work()
    return Number((await server.cli('INFO', 'commandstats')).match(/cmdstat_evalsha:calls=(\d+)/)[1])
  }

  it('reads a home page, and reacts, in one script', async (t) => {
    const { ann, ben, cat } = await setUp(t)
    await Promise.all([ann.follow('ben'), ann.followTopic('t'), say(ben, 'own'), say(cat, 'on', { topics: ['t'] })])
    await ben.repost((await say(cat, 'far')).id)
    await ann.react('own')
    assert.equal((await ann.home()).items.length, 3)
    assert.deepEqual([await scriptsOf(() => ann.home()), await scriptsOf(() => ann.react('far'))], [1, 1])
  })

  it('stores nothing for a read', async (t) => {
    const { client, store, ann } = await setUp(t)
    await store.publish({ id: 'p', authorId: 'ben', body: 'Hello' })
    const keys = (await client.keys('*')).sort()
    await Promise.all([ann.home(), ann.post('p'), ann.notifications(), ann.user('ben'), ann.top()])
    assert.deepEqual((await client.keys('*')).sort(), keys)
  })

  it('hides a large post at once, and clears it in the background', async (t) => {
    const { client, ann, join } = await setUp(t)
    const fans = await join(numbered('u', 400))
    const before = (await client.keys('*')).length
    await say(ann, 'p')
    const act = (fan) => [fan.react('p'), fan.repost('p'), say(fan, `r${fan.id}`, { replyTo: 'p' })]
    for (let from = 0; from < fans.length; from += 20) await Promise.all(fans.slice(from, from + 20).flatMap(act))
    await ann.delete('p')
    assert.deepEqual([await fans[399].post('ru399'), await shown(fans[399].posts('u399'))], [null, []])
    assert.deepEqual((await ann.notifications()).items, [])
    await until(async () => (await ann.unreadCount()) === 0)
    // The shard's `stamp` stays.
    await until(async () => (await client.keys('*')).length === before + 1, { interval: 200 })
  })

  for (const [name, refuseWrites] of Object.entries(WRITE_REFUSALS)) {
    it(`reads under ${name}`, async (t) => {
      const { ann, ben } = await setUp(t)
      for (const id of ['a', 'b']) await ben.react((await say(ann, id)).id)
      t.after(await refuseWrites(server))
      assert.deepEqual([await shown(ann.home()), await shown(ann.reactors('a'))], [['b', 'a'], ['ben']])
      assert.deepEqual(await inboxOf(ann), ['reaction* b ben', 'reaction* a ben'])
      const { items, next } = await ann.top({ limit: 1 })
      assert.equal(items.length, 1)
      await assert.rejects(ann.top({ cursor: next }), refusal('cursor_expired'))
      await assert.rejects(ann.react('a'), { retryable: true })
    })
  }
})
