// What a store's calls do not take is refused, and never ignored.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachFeedStore, refusal } from '../support/feed-stores.mjs'

forEachFeedStore((setUp) => {
  it('refuses a field, an option or an argument that it would not use, and stores nothing', async (t) => {
    const { store } = await setUp(t, ['ann', 'cat'])
    const [user, post] = [
      { id: 'ben', handle: 'ben' },
      { authorId: 'ann', body: 'Hello' },
    ]
    const cases = [
      [() => store.createUser({ ...user, email: 'ben@example.com' }), /"email".* in data/],
      [() => store.createUser({ ...user, isPrivate: 'no' }), /true or false/],
      [() => store.createUser(user, { isPrivate: true }), /now/],
      [() => store.publish({ ...post, tags: ['t'] }), /"tags".* in data/],
      [() => store.users({ limit: 5 }).next(), /too many arguments/],
      [() => store.publish({ ...post, expiresAt: new Date() }), /"expiresAt".*ttl/],
      [() => store.publish({ ...post, createdAt: 5 }), /second argument/],
      [() => store.publish(post, 5, { ttl: '1h' }), /too many arguments/],
      [() => store.updateUser('ann', { isPrivate: true }), /isPrivate/],
      [() => store.postsByAuthor('ann', { includeOwn: true }), /includeOwn/],
      [() => store.follow('ann', 'cat', { notify: false }), /too many arguments/],
      [() => store.deleteUser('ann', { keepPosts: true }), /too many arguments/],
    ]
    for (const [call, message] of cases) await assert.rejects(call(), { ...refusal('invalid_option'), message })
    assert.deepEqual([await store.getUser('ben'), await store.postsByAuthor('ann')], [null, []])
    assert.deepEqual(await store.following('ann'), [])

    await store.createUser({ ...user, email: undefined, isPrivate: false })
    await store.publish({ ...post, replyTo: null })
  })

  it('creates a private user where there are viewers, and otherwise nobody', async (t) => {
    const { store } = await setUp(t)
    const creation = store.createUser({ id: 'kid', handle: 'kid', isPrivate: true })
    if (!store.capabilities.social) {
      await assert.rejects(creation, refusal('unsupported'))
      return assert.equal(await store.getUser('kid'), null)
    }
    await creation
    await store.publish({ id: 'p', authorId: 'kid', body: 'My address' })

    const copy = (await setUp(t)).store
    await copy.import(store.export())
    for (const each of [store, copy]) {
      await each.createUser({ id: 'ann', handle: 'ann' })
      assert.equal(await each.as(null).post('p'), null)
      assert.equal(await each.as('ann').follow('kid'), 'requested')
    }
  })
})
