// Homes among so many users that each way of finding the followees' posts is taken, against a plain model.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createRandom } from '../support/random.mjs'
import { SocialModel } from '../support/viewer-model.mjs'
import { allPages, forEachViewerStore, numbered } from '../support/viewers.mjs'

const AUTHORS = numbered('a', 160)

/** Whom each reader follows. The first authors post only at the beginning, so they lie beneath all the others. */
const READERS = { few: AUTHORS.slice(100, 112), most: AUTHORS.slice(20), quiet: AUTHORS.slice(0, 70) }

/** Does the same to the model as the rows, which it gives, do to a store. Many things share a time. */
function populate(model, { int, pick, chance }) {
  const rows = []
  for (const id of [...AUTHORS, ...Object.keys(READERS)]) {
    rows.push({ type: 'user', ...model.createUser({ id, handle: id }, 0) })
  }
  for (const [followerId, followees] of Object.entries(READERS)) {
    for (const followeeId of followees) {
      model.follow(followerId, followeeId)
      rows.push({ type: 'follow', followerId, followeeId })
    }
    model.as(followerId).mute(followees[3])
    model.as(followerId).followTopic('rare')
    rows.push(
      { type: 'mute', userId: followerId, otherId: followees[3] },
      { type: 'topic', userId: followerId, topic: 'rare' },
    )
  }
  const ids = numbered('p', 600)
  for (const [n, id] of ids.entries()) {
    const [authorId, createdAt] = n < 70 ? [AUTHORS[n], int(10)] : [pick(AUTHORS.slice(70)), 10 + int(200)]
    const post = { id, body: id, ...(createdAt < 10 && chance(0.2) && { topics: ['rare'] }) }
    model.as(authorId).publish(post, createdAt)
    rows.push({ type: 'post', ...post, authorId, createdAt })
  }
  for (const [n, postId] of ids.slice(0, 90).entries()) {
    // Some have more reposters than a reader has followees.
    for (const userId of AUTHORS.slice(60).filter(() => chance(n % 15 ? 0.02 : 0.8))) {
      const createdAt = READERS.quiet.includes(userId) ? int(10) : 10 + int(200)
      model.as(userId).repost(postId, createdAt)
      rows.push({ type: 'repost', userId, postId, createdAt })
    }
  }
  return rows
}

const placesOf = (posts) => posts.map((post) => [post.id, post.repostedAt, post.repostedBy?.map(({ id }) => id)].join())

forEachViewerStore((setUp) => {
  test('home and the feed are right for readers of few, of most, and of quiet authors', async (t) => {
    const [{ store }, model] = [await setUp(t), new SocialModel()]
    await store.import(populate(model, createRandom('crowds')))
    for (const id of Object.keys(READERS)) {
      const expected = placesOf(model.as(id).home())
      assert.deepEqual(placesOf((await store.as(id).home({ limit: 3 })).items), expected.slice(0, 3), id)
      assert.deepEqual(
        placesOf(await allPages((page) => store.as(id).home(page), id === 'most' ? 90 : 20)),
        expected,
        id,
      )

      const feed = await store.feed(id, { limit: 1000 })
      assert.deepEqual(
        feed.map((post) => post.id),
        model.feedIds(id),
      )
      assert.deepEqual(await store.feed(id, { after: feed[40], limit: 15 }), feed.slice(25, 40))
      assert.deepEqual(await store.feed(id, { before: feed[10], limit: 15 }), feed.slice(11, 26))
    }
  })
})
