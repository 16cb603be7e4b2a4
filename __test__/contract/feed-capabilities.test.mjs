import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openFeedStore } from 'feedwire'
import { forEachFeedStore, refusal } from '../support/feed-stores.mjs'

forEachFeedStore((setUp) => {
  test('a store takes events exactly if its capabilities say so', async (t) => {
    const { store, open } = await setUp(t)
    if (store.capabilities.events) {
      assert.deepEqual((await open({ events: 'changes' })).capabilities, store.capabilities)
    } else {
      await assert.rejects(open({ events: 'changes' }), refusal('unsupported'))
      await assert.rejects(open({ eventsMaxLen: 10 }), refusal('unsupported'))
    }
  })

  test('a store without viewers refuses all that only they give a meaning, and changes nothing', async (t) => {
    const { store } = await setUp(t, ['ann'])
    if (store.capabilities.social) return t.skip('it has viewers')
    const post = await store.publish({ id: 'p', authorId: 'ann', body: 'Hello' })
    for (const call of [
      ...[{ replyTo: 'p' }, { topics: ['t'] }, { mentions: ['ann'] }, { audience: 'followers' }].map(
        (links) => () => store.publish({ authorId: 'ann', body: 'More', ...links }),
      ),
      () => store.updatePost('p', { body: 'Changed', topics: ['t'] }),
      () => store.setHidden('p', true),
      () => store.setSuspended('ann', true),
      () => store.createSpace({ id: 'club' }),
      () => store.getSpace('club'),
    ]) {
      await assert.rejects(call(), refusal('unsupported'), String(call))
    }
    assert.deepEqual(await store.postsByAuthor('ann'), [post])
  })
})

test('Redis has events and Cassandra has none', async (t) => {
  const [redis, cassandra] = await Promise.all([openFeedStore('memory://'), openFeedStore('memory+cassandra://')])
  t.after(() => Promise.all([redis.close(), cassandra.close()]))
  assert.deepEqual(redis.capabilities, { events: true, social: true })
  assert.deepEqual(cassandra.capabilities, { events: false, social: false })
  assert.ok(Object.isFrozen(redis.capabilities))
})
