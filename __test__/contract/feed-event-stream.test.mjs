// A store remembers its events stream, bounds it, and lets it keep no secret of a deleted user.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { forEachEventStore, readEvents, STREAM, takeIds } from '../support/feed-events.mjs'
import { numbered, refusal } from '../support/feed-stores.mjs'

const messagesOf = async (client, least) => (await readEvents(client, least)).map(({ message }) => message)

forEachEventStore((setUp) => {
  it('gives events to a store that is opened without the option', async (t) => {
    const { client } = await setUp(t, ['ann'])
    await (await openFeedStore(client)).deleteUser('ann')
    assert.equal((await messagesOf(client, 2))[1].type, 'user.deleted')
  })

  it('gives events to stores that were open already, but none to their imports', async (t) => {
    const { client, store: writer } = await setUp(t, ['ann', 'ben'], { events: undefined })
    const [reader, importer] = [await openFeedStore(client), await openFeedStore(client)]
    await writer.follow('ann', 'ben')
    await (await openFeedStore(client, { events: STREAM })).close()

    const subscription = reader.subscribe('ann')
    await subscription.ready()
    await importer.import([{ type: 'post', id: 'old', authorId: 'ben', body: 'Hello', createdAt: 5 }])
    const ids = numbered('p', 5)
    await Promise.all(ids.map((id) => writer.publish({ id, authorId: 'ben', body: 'Hello' })))
    assert.deepEqual((await takeIds(subscription, 5)).sort(), ids)
    assert.equal(await client.xLen(STREAM), 5)
  })

  it('refuses another stream, also in a race', async (t) => {
    const { client } = await setUp(t, [], { events: undefined })
    const results = await Promise.allSettled(['one', 'two'].map((events) => openFeedStore(client, { events })))
    const failures = results.filter(({ status }) => status === 'rejected')
    assert.equal(failures.length, 1)
    assert.match(failures[0].reason.message, /events go to/)
    await assert.rejects(openFeedStore(client, { events: 'three' }), refusal('invalid_option'))
  })

  it('tells of a user who is created private', async (t) => {
    const { client, store } = await setUp(t)
    await store.createUser({ id: 'kid', handle: 'kid', isPrivate: true })
    const [created, { type, isPrivate }] = await messagesOf(client, 2)
    assert.deepEqual([created.type, type, isPrivate], ['user.created', 'privacy.changed', true])
  })

  it("keeps no deleted user's handle or topics", async (t) => {
    const { client, store } = await setUp(t)
    await store.createUser({ id: 'u1', handle: 'secret_one' })
    await store.updateUser('u1', { handle: 'secret_two' })
    await store.as('u1').followTopic('SecretTopic')
    await store.as('u1').publish({ id: 'p', body: 'Hello', topics: ['secretA', 'secretB'] })
    await store.as('u1').delete('p')
    const topical = (await messagesOf(client, 5)).slice(2)
    const topics = () => Promise.all(topical.map((event) => store.topicsOf(event)))
    assert.deepEqual(await topics(), [['SecretTopic'], ['secretA', 'secretB'], ['secretA', 'secretB']])

    await store.deleteUser('u1')
    assert.doesNotMatch(JSON.stringify(await readEvents(client, 6)), /secret/i)
    await store.createUser({ id: 'u1', handle: 'other' })
    await store.as('u1').followTopic('SecretTopic')
    assert.deepEqual(await topics(), [[], [], []])
  })

  it("deletes a deleted user's entries that were stored with a handle or topics", async (t) => {
    const { client, store } = await setUp(t, ['ann', 'ben'], { events: undefined })
    const stored = (fields) => client.xAdd(STREAM, '*', { version: '1', store: 'feed:', ...fields })
    const topical = { type: 'post.published', authorId: 'ann', topics: '["secret"]' }
    await Promise.all(numbered('p', 520).map((postId) => stored({ ...topical, postId })))
    await stored({ type: 'user.created', userId: 'ann', handle: 'secret' })
    await stored({ type: 'topic.followed', userId: 'ann', topic: 'secret' })
    await stored({ type: 'user.deleted', userId: 'gone', handle: 'secret' })
    await stored({ type: 'user.created', userId: 'ben', handle: 'ben' })
    await stored({ type: 'user.created', userId: 'ann', handle: 'elsewhere', store: 'other:' })
    await openFeedStore(client, { events: STREAM })

    for (const id of ['ann', 'gone']) await store.deleteUser(id)
    const left = (await messagesOf(client, 4)).map(({ type, userId, handle }) => `${type} ${handle ?? userId}`)
    assert.deepEqual(left, ['user.created ben', 'user.created elsewhere', 'user.deleted ann', 'user.deleted gone'])
  })

  const partings = {
    blocked: ({ ann }) => ann.block('ben'),
    removed: ({ ann }) => ann.removeFollower('ben'),
    'no longer following': ({ ben }) => ben.unfollow('ann'),
  }
  for (const [state, part] of Object.entries(partings)) {
    it(`gives nothing more of an author to a slow subscriber who is ${state}`, async (t) => {
      const { store } = await setUp(t, ['ann', 'ben', 'cat', 'dan'])
      const [ann, ben] = [store.as('ann'), store.as('ben')]
      await ann.setPrivate(true)
      await Promise.all([store.follow('ben', 'ann'), store.follow('ben', 'cat'), store.follow('dan', 'ann')])
      const subscriptions = [store.subscribe('ben'), ben.live(), store.subscribe('dan'), store.subscribe('ben')]
      await Promise.all(subscriptions.map((each) => each.ready()))
      await ann.publish({ id: 'party', body: 'Party soon' })
      assert.deepEqual(await takeIds(subscriptions.pop(), 1), ['party'])

      await part({ ann, ben })
      await ann.edit('party', { body: 'Party at 12 Sample Street' })
      await store.publish({ id: 'last', authorId: 'cat', body: 'Hello' })
      const taken = await Promise.all(subscriptions.map((each) => takeIds(each, 1)))
      assert.deepEqual(taken.flat(), ['last', 'last', 'party'])
    })
  }
})

/** A store in memory with one event, whose clock the test moves. */
async function withOneEvent(t, options, prepare) {
  const client = createClient('memory://')
  t.after(() => client.close())
  await prepare?.(client)
  const store = await openFeedStore(client, { events: STREAM, ...options })
  await store.createUser({ id: 'ann', handle: 'ann' })
  const lengthAfter = (time) => client.advanceTime(time).then(() => client.xLen(STREAM))
  return { client, store, lengthAfter }
}

it('keeps finished events for 30 days, and unfinished ones for longer', async (t) => {
  const { client, store, lengthAfter } = await withOneEvent(t)
  assert.deepEqual([await lengthAfter('29d'), await lengthAfter('2d')], [1, 0])
  await client.sendCommand(['XGROUP', 'CREATE', STREAM, 'slow', '0'])
  await store.deleteUser('ann')
  assert.equal(await lengthAfter('365d'), 1)
})

it('sets no age on a stream that has entries already', async (t) => {
  const { lengthAfter } = await withOneEvent(t, {}, (client) => client.xAdd(STREAM, '*', { type: 'earlier' }))
  assert.equal(await lengthAfter('365d'), 2)
})

it('remembers the last eventsMaxAge, which stores that are open follow too', async (t) => {
  const { client, lengthAfter } = await withOneEvent(t)
  const reopen = async (options) => (await openFeedStore(client, { events: STREAM, ...options })).close()
  await reopen({ eventsMaxAge: Infinity })
  await reopen()
  assert.equal(await lengthAfter('365d'), 1)
  await reopen({ eventsMaxAge: '400d' })
  assert.deepEqual([await lengthAfter('30d'), await lengthAfter('10d')], [1, 0])
  await assert.rejects(reopen({ eventsMaxAge: 30 }), /at least a minute/)
})
