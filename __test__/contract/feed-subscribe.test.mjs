import assert from 'node:assert/strict'
import { getEventListeners } from 'node:events'
import { it } from 'node:test'
import { openFeedStore } from 'feedwire'
import { forEachEventStore, readEvents, STREAM, takeIds } from '../support/feed-events.mjs'
import { numbered, refusal } from '../support/feed-stores.mjs'
import { createRandom } from '../support/random.mjs'

const DONE = { done: true, value: undefined }

forEachEventStore((setUpStore) => {
  /** ann follows ben, and not cat. */
  async function setUp(t, options) {
    const context = await setUpStore(t, ['ann', 'ben', 'cat'], options)
    const { store } = context
    await store.follow('ann', 'ben')
    const post = (id, authorId = 'ben', rest = {}) => store.publish({ id, authorId, body: 'Hello', ...rest })
    const subscribe = async (...args) => {
      const subscription = store.subscribe(...args)
      await subscription.ready()
      return subscription
    }
    return { ...context, post, subscribe }
  }

  it("yields followees' posts that are stored after the call, whatever their time", async (t) => {
    const { store, client, post } = await setUp(t)
    await post('before')
    const subscription = store.subscribe('ann')
    const old = await store.publish({ id: 'old', authorId: 'ben', body: 'Hi', data: { tags: [] } }, 1)
    await post('stranger', 'cat')
    await post('own', 'ann')
    await post('last')

    const { id } = (await readEvents(client)).find(({ message }) => message.postId === 'old')
    assert.deepEqual(await subscription.next(), { done: false, value: { eventId: id, post: old } })
    assert.deepEqual(await takeIds(subscription, 1), ['last'])
  })

  it('follows follow and unfollow, and forgets a deleted followee', async (t) => {
    const { store, post, subscribe } = await setUp(t)
    const subscription = await subscribe('ann')
    await post('c1', 'cat')
    await store.follow('ann', 'cat')
    await post('c2', 'cat')
    assert.deepEqual(await takeIds(subscription, 1), ['c2'])
    await post('late', 'cat')
    await store.unfollow('ann', 'cat')
    await post('c3', 'cat')
    await store.deleteUser('ben')
    await store.createUser({ id: 'ben', handle: 'ben' })
    await post('b1')
    await store.follow('ann', 'ben')
    await post('b2')
    assert.deepEqual(await takeIds(subscription, 1), ['b2'])
  })

  it('skips a post that is gone by its turn, also if its id has a new author', async (t) => {
    const { store, post, pass, subscribe } = await setUp(t)
    const subscription = await subscribe('ann')
    await post('deleted')
    await post('expired', 'ben', { ttl: 20 })
    await post('kept')
    await store.deletePost('deleted')
    await post('deleted', 'cat')
    await pass(40)
    assert.deepEqual(await takeIds(subscription, 1), ['kept'])
  })

  it('resumes after an eventId, or after the position that ready gave', async (t) => {
    const { store, post, subscribe } = await setUp(t)
    const first = await subscribe('ann')
    for (const id of ['p1', 'p2']) await post(id)
    const { eventId } = (await first.next()).value
    await first.return()

    const [resumed, fromStart] = [` ${eventId} `, await first.ready()].map((after) => store.subscribe('ann', { after }))
    await post('p3')
    assert.deepEqual(await takeIds(resumed, 2), ['p2', 'p3'])
    assert.deepEqual(await takeIds(fromStart, 3), ['p1', 'p2', 'p3'])
  })

  it('lets a slow subscriber hold nobody up, and gives it everything in the end', async (t) => {
    const { store, post, subscribe } = await setUp(t)
    const [slow, quick] = [await subscribe('ann'), await subscribe('ann')]
    const ids = numbered('p', 600)
    const [seen] = await Promise.all([takeIds(quick, 600), ...ids.map((id) => post(id))])
    assert.deepEqual(seen.toSorted(), ids.toSorted())

    await store.follow('ann', 'cat')
    await post('c1', 'cat')
    assert.deepEqual(await takeIds(slow, 601), [...seen, 'c1'])
    await post('live')
    assert.deepEqual(await takeIds(slow, 1), ['live'])
  })

  it('tells a subscriber whose position was trimmed away, after the posts that it still holds', async (t) => {
    const { store, client, post, subscribe } = await setUp(t)
    const [slow, quick] = [await subscribe('ann'), await subscribe('ann')]
    const [seen] = await Promise.all([takeIds(quick, 600), ...numbered('p', 600).map((id) => post(id))])
    await readEvents(client, 600)
    await client.xTrim(STREAM, 'MAXLEN', 0)

    const held = []
    await assert.rejects(async () => {
      for await (const { post } of slow) held.push(post.id)
    }, refusal('position_lost'))
    assert.ok(held.length <= 512, `${held.length}`)
    assert.deepEqual(held, seen.slice(0, held.length))
    assert.deepEqual(await slow.next(), DONE)
    await assert.rejects(store.subscribe('ann', { after: await slow.ready() }).next(), refusal('position_lost'))

    // It had read all that was trimmed, so it has lost nothing.
    await post('next')
    assert.deepEqual(await takeIds(quick, 1), ['next'])
  })

  it('misses and repeats nothing for subscribers who come and go under load', async (t) => {
    const { store, post } = await setUp(t)
    const random = createRandom('subscribe')
    const ids = numbered('p', 150)
    const start = await store.subscribe('ann', { signal: AbortSignal.abort() }).ready()
    async function hop() {
      const seen = []
      for (let after = start; seen.length < ids.length; ) {
        for await (const { eventId, post } of store.subscribe('ann', { after })) {
          after = eventId
          if (seen.push(post.id) === ids.length || random.chance(0.15)) break
        }
      }
      return seen
    }
    const readers = Promise.all([hop(), hop(), hop()])
    for (const id of ids) await post(id)
    assert.deepEqual(await readers, [ids, ids, ids])
  })

  it('gives each subscriber a post of its own', async (t) => {
    const { post, subscribe } = await setUp(t)
    const both = [await subscribe('ann'), await subscribe('ann')].map((subscription) => subscription.next())
    const published = await post('p1', 'ben', { data: { tags: ['a'] } })
    const [first, second] = (await Promise.all(both)).map(({ value }) => value.post)
    first.data.tags.push('b')
    first.body = 'Changed'
    assert.deepEqual(second, published)
  })

  it('ignores other stores and other producers on the same stream', async (t) => {
    const { client, post, subscribe } = await setUp(t)
    const subscription = await subscribe('ann')
    const other = await openFeedStore(client, { prefix: 'other:', events: STREAM })
    await other.createUser({ id: 'ann', handle: 'ann' })
    await other.deleteUser('ann')
    await client.xAdd(STREAM, '*', { type: 'post.published', postId: Buffer.from([255]) })
    await post('p1')
    assert.deepEqual(await takeIds(subscription, 1), ['p1'])
  })

  it('ends a waiting loop on abort, on return, and when the store or the client closes', async (t) => {
    const { store, client, subscribe } = await setUp(t)
    const controller = new AbortController()
    const second = await openFeedStore(client, { events: STREAM })
    const ways = [
      [await subscribe('ann', { signal: controller.signal }), () => controller.abort()],
      [await subscribe('ann'), (subscription) => subscription.return()],
      [await subscribe('ann'), () => store.close()],
      [second.subscribe('ann'), (subscription) => subscription.ready().then(() => client.close())],
    ]
    for (const [subscription, end] of ways) {
      const waiting = [subscription.next(), subscription.next()]
      await end(subscription)
      assert.deepEqual(await Promise.all(waiting), [DONE, DONE])
    }
    assert.equal(getEventListeners(controller.signal, 'abort').length, 0)
    for (const closed of [store, second]) await assert.rejects(closed.subscribe('ann').next(), refusal('client_closed'))
  })

  it('fails when its user is deleted, and yields no more, however far behind it is', async (t) => {
    const { store, post, subscribe } = await setUp(t)
    const [waiting, idle] = [await subscribe('ann'), await subscribe('ann')]
    const ids = numbered('p', 400)
    const seen = takeIds(waiting, ids.length)
    for (const id of ids) await post(id)
    // Shards keep no order among themselves, so the posts must be in the stream before the deletion.
    assert.deepEqual(await seen, ids)
    const failure = assert.rejects(waiting.next(), refusal('user_not_found'))
    await store.deleteUser('ann')
    await failure
    await assert.rejects(idle.next(), refusal('user_not_found'))
  })

  it('rejects bad arguments from next and from ready', async (t) => {
    const { store, client } = await setUp(t)
    const cases = [
      ['user_not_found', store, 'nobody'],
      ['user_not_found', store, 42],
      ['invalid_option', store, 'ann', { after: 'yesterday' }],
      ['invalid_option', store, 'ann', { afer: '1-0' }],
      ['invalid_option', store, 'ann', { signal: new AbortController() }],
      ['invalid_option', store, 'ann', '1-0'],
      ['position_lost', store, 'ann', { after: '18446744073709551615-18446744073709551615' }],
      ['unsupported', await openFeedStore(client, { prefix: 'plain:' }), 'ann'],
    ]
    for (const [code, target, ...args] of cases) {
      await assert.rejects(target.subscribe(...args).next(), refusal(code))
      await assert.rejects(target.subscribe(...args).ready(), refusal(code))
    }
  })
})
