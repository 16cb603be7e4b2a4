import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { openFeedStore } from 'feedwire'
import { startCassandraProxy } from '../support/cassandra-proxy.mjs'
import { sharedCassandra } from '../support/cassandra-server.mjs'
import { recordingLogger } from '../support/logger.mjs'

const post = { id: 'p', authorId: 'ada', body: 'hello' }
const unless = (code) => (error) => assert.equal(error.code, code, error.message)
/** The time of an edit differs from run to run. */
const timeless = (post) => post && { ...post, editedAt: 'editedAt' in post }

/** All that the store shows of ada, bob and the post. */
async function view(store) {
  const orGone = (call) => call.catch(unless('user_not_found'))
  return {
    byId: await store.getUser('ada'),
    byHandle: await store.getUserByHandle('countess'),
    post: timeless(await store.getPost('p')),
    timeline: (await orGone(store.postsByAuthor('ada')))?.map(timeless),
    followers: await orGone(store.followers('ada')),
    following: await store.following('bob'),
    bobsFollowers: await store.followers('bob'),
    feed: (await store.feed('bob')).map(timeless),
  }
}

const createAda = (store) => store.createUser({ id: 'ada', handle: 'countess' }, 1)
const follow = (store) => store.follow('bob', 'ada')
const publish = (store) => store.publish(post, 2)
const edit = (store) => store.updatePost('p', { body: 'edited', data: [1] }).then(timeless)
const rename = (store) => store.updateUser('ada', { handle: 'lovelace', data: { born: 1815 } })

/** Each write, with the calls that come before it, and what its repeat may say if it had taken effect. */
const WRITES = {
  createUser: { given: [], call: createAda, repeated: 'user_exists' },
  follow: { given: [createAda], call: follow },
  unfollow: { given: [createAda, follow], call: (store) => store.unfollow('bob', 'ada') },
  publish: { given: [createAda, follow], call: publish, repeated: 'post_exists' },
  expirePost: { given: [createAda, follow, publish], call: (store) => store.expirePost('p', 1) },
  'expirePost to a later time': {
    given: [createAda, follow, (store) => store.publish({ ...post, ttl: '1h' }, 2)],
    call: (store) => store.expirePost('p', '2h'),
  },
  updatePost: { given: [createAda, follow, publish], call: edit },
  import: {
    given: [createAda],
    call: (store) =>
      store.import([
        { type: 'follow', followerId: 'bob', followeeId: 'ada' },
        { type: 'post', ...post, createdAt: 2, editedAt: 3 },
      ]),
  },
  deletePost: { given: [createAda, follow, publish], call: (store) => store.deletePost('p') },
  deleteUser: {
    given: [createAda, follow, publish, (store) => store.follow('ada', 'bob')],
    call: (store) => store.deleteUser('ada'),
  },
}

describe('faults on a real Cassandra', () => {
  const logger = recordingLogger()
  let server
  let proxy
  before(async () => {
    server = await sharedCassandra()
    proxy = await startCassandraProxy(server)
    // The keyspace's first rename or edit raises its format, and so has more steps than the rest.
    await withStore([createAda], rename)
  })
  after(() => {
    proxy?.stop()
    return server?.stop()
  })

  async function withStore(given, use) {
    const store = await openFeedStore(proxy.url, { prefix: randomUUID(), cassandra: { requestTimeout: '1m', logger } })
    try {
      await store.createUser({ id: 'bob', handle: 'bob' })
      for (const step of given) await step(store)
      return await use(store)
    } finally {
      await store.close()
    }
  }

  const stopAt = (step) => (query) => (query < step ? 'pass' : 'drop')

  /** Calls `check(store, result, clean)` once for each of the write's queries, with that query's fault. */
  async function atEachStep({ given, call }, faultAt, check) {
    const clean = await withStore(given, async (store) => ({
      ...(await proxy.during(
        () => 'pass',
        () => call(store),
      )),
      view: await view(store),
    }))
    assert.equal(clean.status, 'fulfilled')
    assert.ok(clean.queries >= 3, 'the queries must go through the proxy')
    for (let step = 0; step < clean.queries; step++) {
      await withStore(given, async (store) => {
        const result = await proxy.during(faultAt(step), () => call(store))
        if (result.reason) assert.match(result.reason.code, /^(outcome_unknown|connection_failed)$/)
        await check(store, { ...result, step }, clean)
      })
    }
  }

  for (const [name, write] of Object.entries(WRITES)) {
    test(`${name}, stopped at any step, completes when it is repeated`, () =>
      atEachStep(write, stopAt, async (store, { status, step }, clean) => {
        assert.equal(status, 'rejected')
        const { byId, byHandle, post, timeline } = await view(store)
        assert.deepEqual(byId, byHandle)
        assert.ok(post || !timeline?.length, `a timeline shows a missing post at step ${step}`)
        await write.call(store).catch(unless(write.repeated))
        assert.deepEqual(await view(store), clean.view, `step ${step}`)
      }))
  }

  test('a conditional write whose reply is lost is settled by reading', async () => {
    const loseReplyTo = (step) => (query) => (query === step ? 'lose reply' : 'pass')
    for (const [name, conditionalWrites] of [
      ['createUser', 3],
      ['publish', 1],
      ['expirePost', 1],
      ['updatePost', 1],
      ['deletePost', 1],
      ['deleteUser', 4],
    ]) {
      let settled = 0
      await atEachStep(WRITES[name], loseReplyTo, async (store, { status, value }, clean) => {
        if (status === 'rejected') return
        settled++
        assert.deepEqual([value, await view(store)], [clean.value, clean.view])
      })
      assert.equal(settled, conditionalWrites, name)
    }
    await logger.told(/cassandra_write: .*did not confirm/)
  })

  test('an edit that is stopped at any step hides the post from no reader, and is whole or not made', () =>
    atEachStep(WRITES.updatePost, stopAt, async (store) => {
      const { post, timeline, feed } = await view(store)
      for (const { body, data, editedAt } of [post, timeline[0], feed[0]]) {
        assert.deepEqual([body, data, editedAt], editedAt ? ['edited', [1], true] : ['hello', undefined, false])
      }
    }))

  // An account's first change writes its rows otherwise than later ones do.
  const earlierChange = (store) => store.updateUser('ada', { data: 'earlier' })
  for (const [name, given] of Object.entries({ first: [createAda], later: [createAda, earlierChange] })) {
    /** Ada has exactly one of the two handles, with the data that goes with it. Gives that one, and the other. */
    async function handlesAfterRename(store) {
      const ada = await store.getUser('ada')
      const isRenamed = ada.data?.born === 1815
      const [own, other] = isRenamed ? ['lovelace', 'countess'] : ['countess', 'lovelace']
      assert.equal(ada.handle, own)
      assert.deepEqual([await store.getUserByHandle(own), await store.getUserByHandle(other)], [ada, null])
      return { own, other, isRenamed }
    }

    test(`a ${name} rename that is stopped at any step leaves one handle taken and the other free`, async () => {
      const outcomes = new Set()
      await atEachStep({ given, call: rename }, stopAt, async (store, { status }) => {
        const { own, other, isRenamed } = await handlesAfterRename(store)
        outcomes.add(`${status} ${isRenamed}`)
        await assert.rejects(store.updateUser('bob', { handle: own }), { code: 'handle_taken' })
        const heir = await store.createUser({ id: 'heir', handle: other })
        assert.deepEqual(await store.getUserByHandle(other), heir)
        assert.equal((await store.getUserByHandle(own)).id, 'ada')
      })
      assert.deepEqual([...outcomes], ['rejected false', 'fulfilled true'])
      await logger.told(/cassandra_handle: /)
    })

    test(`a ${name} rename that is stopped at any step can be repeated, and then undone`, () =>
      atEachStep({ given, call: rename }, stopAt, async (store, _, clean) => {
        assert.deepEqual(await rename(store), clean.value)
        assert.equal((await handlesAfterRename(store)).own, 'lovelace')
        await store.updateUser('ada', { handle: 'countess', data: null })
        assert.equal((await handlesAfterRename(store)).own, 'countess')
      }))

    test(`a ${name} rename that is cut off after any step has reached the server gives one handle`, () => {
      const cutAfter = (step) => (query) => (query === step ? 'lose reply' : stopAt(step)(query))
      return atEachStep({ given, call: rename }, cutAfter, handlesAfterRename)
    })
  }

  test('a createUser that stopped before its handle blocks neither the id nor the handle', () =>
    withStore([], async (store) => {
      assert.equal((await proxy.during(stopAt(1), () => createAda(store))).reason.code, 'outcome_unknown')
      await store.createUser({ id: 'heir', handle: 'countess' })
      await store.createUser({ id: 'ada', handle: 'other' })
      assert.equal((await store.getUserByHandle('countess')).id, 'heir')
      assert.equal((await store.getUser('ada')).handle, 'other')
    }))

  test('a user who is created after a stopped deleteUser inherits nothing', () =>
    atEachStep(WRITES.deleteUser, stopAt, async (store) => {
      if (await store.getUser('ada')) return
      await store.createUser({ id: 'heir', handle: 'countess' })
      await store.createUser({ id: 'ada', handle: 'ada' })
      const { byId, byHandle, post, ...lists } = await view(store)
      assert.deepEqual([byId.handle, byHandle.id, post, Object.values(lists).flat()], ['ada', 'heir', null, []])
    }))
})
