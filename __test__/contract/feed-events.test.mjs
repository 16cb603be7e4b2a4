import assert from 'node:assert/strict'
import { it } from 'node:test'
import { openFeedStore } from 'feedwire'
import { forEachEventStore, readEvents, STREAM } from '../support/feed-events.mjs'
import { numbered, refusal } from '../support/feed-stores.mjs'
import { until } from '../support/wait.mjs'

const lengthOf = async (client) => (await client.streamStats(STREAM)).length

forEachEventStore((setUp, { hasStreams }) => {
  it('appends a typed entry for each change', async (t) => {
    const started = Date.now()
    const { store, client } = await setUp(t, ['ann', 'ben'])
    await store.follow('ann', 'ben')
    await store.publish({ id: 'p1', authorId: 'ben', body: 'Hello' }, 2.5e14)
    await store.deletePost('p1')
    await store.unfollow('ann', 'ben')
    await store.deleteUser('ben')

    const events = (await readEvents(client, 7)).map((entry) => entry.message)
    assert.deepEqual(
      events.map(({ id, at, ...rest }) => rest),
      [
        { type: 'user.created', userId: 'ann' },
        { type: 'user.created', userId: 'ben' },
        { type: 'followed', followerId: 'ann', followeeId: 'ben' },
        { type: 'post.published', postId: 'p1', authorId: 'ben', createdAt: 2.5e14 },
        { type: 'post.deleted', postId: 'p1', authorId: 'ben', cause: 'deleted' },
        { type: 'unfollowed', followerId: 'ann', followeeId: 'ben' },
        { type: 'user.deleted', userId: 'ben' },
      ].map((event) => ({ ...event, version: 1, store: 'feed:' })),
    )
    assert.equal(new Set(events.map(({ id }) => id)).size, 7)
    for (const { id, at } of events) {
      assert.match(id, /^[0-9a-f]{32}$/)
      assert.ok(Number.isInteger(at) && at >= started && at <= Date.now(), `${at}`)
    }
  })

  it('appends an entry for a rename or an edit, and none if that changed nothing', async (t) => {
    const { store, client } = await setUp(t, ['ann', 'ben'], { strict: false })
    await store.publish({ id: 'p1', authorId: 'ann', body: 'Hello' })
    await assert.rejects(store.updateUser('ann', { handle: 'ben' }), refusal('handle_taken'))
    await assert.rejects(store.updatePost('p1', { body: '' }), refusal('invalid_body'))
    for (const change of [
      () => store.updateUser('ann', { handle: 'Ann.B' }),
      () => store.updateUser('ann', { data: { bio: 'Hi' } }),
      () => store.updatePost('p1', { body: 'Hello again' }),
    ]) {
      await change()
      await change()
    }
    const events = (await readEvents(client, 6)).slice(3)
    assert.deepEqual(
      events.map(({ message: { id, at, version, store, ...rest } }) => rest),
      [
        { type: 'user.updated', userId: 'ann' },
        { type: 'user.updated', userId: 'ann' },
        { type: 'post.updated', postId: 'p1', authorId: 'ann' },
      ],
    )
  })

  it('appends nothing for a call that is refused or changes nothing', async (t) => {
    const { store, client } = await setUp(t, ['ann', 'ben'])
    await store.follow('ann', 'ben')
    await store.publish({ id: 'p1', authorId: 'ben', body: 'Hello' })

    await assert.rejects(store.createUser({ id: 'ann', handle: 'other' }), refusal('user_exists'))
    for (const id of numbered('u', 20)) {
      await assert.rejects(store.createUser({ id, handle: 'ann' }), refusal('handle_taken'))
    }
    await assert.rejects(store.follow('ann', 'ann'), refusal('self_follow'))
    await assert.rejects(store.follow('nobody', 'ann'), refusal('user_not_found'))
    await assert.rejects(store.publish({ id: 'p1', authorId: 'ann', body: 'Again' }), refusal('post_exists'))
    await store.follow('ann', 'ben')
    await store.unfollow('ben', 'ann')
    await store.deletePost('nothing')
    await store.deleteUser('nobody')
    await store.expirePost('p1', '1h')
    assert.equal((await readEvents(client, 4)).length, 4)
  })

  it('appends one entry when the same change is made many times at once', async (t) => {
    const { store, client } = await setUp(t, ['ann', 'ben'])
    const race = (change) => Promise.allSettled(Array.from({ length: 10 }, change))
    await race(() => store.follow('ann', 'ben'))
    await race(() => store.publish({ id: 'p1', authorId: 'ben', body: 'Hello' }))
    await race(() => store.deletePost('p1'))
    const types = (await readEvents(client, 5)).map(({ message }) => message.type)
    assert.deepEqual(types.slice(2), ['followed', 'post.published', 'post.deleted'])
  })

  it('trims to eventsMaxLen when there is no group', async (t) => {
    const { store, client } = await setUp(t, ['ann'], { eventsMaxLen: 5 })
    for (const id of numbered('p', 12)) await store.publish({ id, authorId: 'ann', body: 'Hello' })
    await until(async () => (await lengthOf(client)) === 5)
    const kept = (await readEvents(client)).map(({ message }) => message.postId)
    assert.deepEqual(kept, ['p7', 'p8', 'p9', 'p10', 'p11'])
  })

  it('never trims an event that a group will retry', { skip: !hasStreams }, async (t) => {
    const { store, client } = await setUp(t, [], { eventsMaxLen: 2 })
    const consumer = client.createConsumer({ group: 'slow', retryTime: '1h' })
    await consumer.listen({
      name: STREAM,
      executable: ({ message }) => assert.notEqual(message.postId, 'p6'),
    })
    await store.createUser({ id: 'ann', handle: 'ann' })
    for (const id of numbered('p', 12)) await store.publish({ id, authorId: 'ann', body: 'Hello' })
    await until(async () => (await lengthOf(client)) <= 6)
    assert.equal((await readEvents(client))[0].message.postId, 'p6')
  })

  it('refuses bad settings', async (t) => {
    const { client } = await setUp(t)
    for (const options of [{ events: ' ' }, { events: 1 }, { eventsMaxLen: 5 }, { events: 'x', eventsMaxLen: 0 }]) {
      await assert.rejects(openFeedStore(client, options), refusal('invalid_option'))
    }
    await assert.rejects(openFeedStore(client, { event: 'x' }), /Did you mean events\?/)
  })

  it('closes when it is disposed of', async (t) => {
    const { store } = await setUp(t)
    await store[Symbol.asyncDispose]()
    await assert.rejects(store.getUser('ann'), refusal('client_closed'))
  })
})
