// What the sample's feed store must give, on Redis and on Cassandra alike.
import assert from 'node:assert/strict'
import { idsOf } from '../../../support/feed-stores.mjs'
import { POSTS, USERS } from './values.mjs'

/** Only reads. */
export async function findFeeds(store) {
  for (const user of USERS) {
    assert.deepEqual(await store.getUser(user.id), user)
    assert.deepEqual(await store.getUserByHandle(user.handle), user)
  }
  assert.deepEqual(await store.following('ann'), ['ben', 'org:7'])
  assert.deepEqual(await store.followers('ann'), ['ben'])
  assert.deepEqual(await store.followCounts('org:7'), { following: 0, followers: 1 })
  assert.deepEqual([await store.isFollowing('ben', 'ann'), await store.isFollowing('org:7', 'ann')], [true, false])

  const [plain, text, data, expiring] = POSTS
  for (const post of POSTS) assert.deepEqual(await store.getPost(post.id), post)
  assert.deepEqual(await store.postsByAuthor('ben'), [expiring, text])
  assert.deepEqual(await store.feed('ann'), [expiring, data, text])
  assert.deepEqual(await store.feed('ann', { includeOwn: true, before: data }), [text, plain])
  assert.deepEqual([await store.getUser('gone'), await store.getPost('deleted')], [null, null])
}

/** Writes over and beside each kind of thing that is stored. */
export async function useFeeds(store) {
  await assert.rejects(store.createUser({ id: 'ann', handle: 'other' }), { code: 'user_exists' })
  await assert.rejects(store.createUser({ id: 'other', handle: 'ann_a' }), { code: 'handle_taken' })
  await assert.rejects(store.publish({ id: 'text', authorId: 'ann', body: 'Again' }), { code: 'post_exists' })

  await store.createUser({ id: 'gone', handle: 'gone' })
  await store.follow('gone', 'ben')
  await store.publish({ id: 'new', authorId: 'ben', body: 'New' })
  assert.deepEqual(idsOf(await store.feed('gone')), ['new', 'expiring', 'text'])

  assert.equal(await store.deletePost('text'), true)
  assert.equal(await store.expirePost('expiring', '1h'), true)
  await store.unfollow('ann', 'org:7')
  assert.deepEqual(idsOf(await store.feed('ann')), ['new', 'expiring'])

  assert.equal(await store.deleteUser('ben'), true)
  assert.deepEqual(await store.followCounts('ann'), { following: 0, followers: 0 })
  assert.deepEqual([await store.feed('ann'), await store.getPost('expiring')], [[], null])
  assert.equal((await store.createUser({ id: 'heir', handle: 'ben_b' })).handle, 'ben_b')
}
