// What only a real server shows: the stored layout, and the server's own limits.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { FORMAT_VERSION, recordFormat } from '../support/feed-format.mjs'
import { idsOf, numbered } from '../support/feed-stores.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

describe('the feed store on Redis', () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  after(() => server.stop())

  async function setUp(t, users, { shards, ...options } = {}) {
    await server.cli('FLUSHALL')
    if (shards) await recordFormat(server, `${options.keyPrefix ?? ''}feed:`, shards)
    const client = createClient({ url: server.url, ...options })
    t.after(() => client.close())
    const store = await openFeedStore(client)
    await Promise.all(users.map((id) => store.createUser({ id, handle: id }, 1)))
    return store
  }

  const keys = async (pattern = '*') => (await server.cli('KEYS', pattern)).sort()
  const scores = (key) => server.cli('ZRANGE', `feed:{0}:${key}`, 0, -1, 'WITHSCORES')

  async function scriptsRunBy(work) {
    await server.cli('CONFIG', 'RESETSTAT')
    await work()
    return Number((await server.cli('INFO', 'commandstats')).match(/cmdstat_evalsha:calls=(\d+)/)[1])
  }

  test('the layout is as documented', async (t) => {
    const store = await setUp(t, ['ada', 'bob'])
    await store.follow('bob', 'ada')
    await store.publish({ id: 'p1', authorId: 'ada', body: 'hello', data: { a: [] }, ttl: '1h' }, 1_700_000_000_123)

    const inShard =
      'account:ada account:bob all-posts expiries followers-since:ada followers:ada following-since:bob following:bob ' +
      'handle:ada handle:bob newest post:p1 posts:ada remains users'
    assert.deepEqual(await keys(), ['feed:format', ...inShard.split(' ').map((key) => `feed:{0}:${key}`)])
    assert.deepEqual(await server.cli('HMGET', 'feed:format', 'version', 'shards'), [`${FORMAT_VERSION}`, '1'])
    assert.deepEqual(await server.cli('HMGET', 'feed:{0}:account:ada', 'handle', 'createdAt'), ['ada', '1'])
    assert.equal(await server.cli('GET', 'feed:{0}:handle:ada'), 'ada')
    const due = await server.cli('PEXPIRETIME', 'feed:{0}:post:p1')
    assert.ok(due > Date.now() + 3_000_000)
    const record = (await server.cli('GET', 'feed:{0}:post:p1')).replaceAll('\x01', '|')
    assert.equal(record, `ada|1700000000123|||||||${due}||||||{"a":[]}|hello`)
    assert.deepEqual(await scores('expiries'), ['p1', String(due)])
    assert.deepEqual(await scores('all-posts'), ['p1\tada', '1700000000123'])
    assert.deepEqual(await scores('posts:ada'), ['p1', '1700000000123'])
    assert.deepEqual(await scores('newest'), ['ada', '1700000000123'])
    assert.deepEqual(await scores('following:bob'), ['ada', '0'])
    assert.deepEqual(await scores('followers:ada'), ['bob', '0'])
  })

  test('a name is always in the same one of sixteen shards, and all of them are used', async (t) => {
    const store = await setUp(t, numbered('u', 200), { shards: 16 })
    // CRC-16/XMODEM gives 0x31C3 for this id, which is 3 modulo 16.
    await store.createUser({ id: '123456789', handle: 'check' })
    assert.deepEqual(await keys('*account:123456789'), ['feed:{223}:account:123456789'])
    assert.equal(new Set((await keys('*:account:*')).map((key) => key.split(':')[1])).size, 16)
  })

  test('an unknown format is refused and left alone', async () => {
    for (const format of [
      ['99', '1'],
      ['1', '7'],
    ]) {
      await server.cli('HSET', 'future:format', 'version', format[0], 'shards', format[1])
      const refusal = { name: 'StoreError', code: 'unsupported', message: /future:format/ }
      await assert.rejects(openFeedStore(server.url, { prefix: 'future:' }), refusal)
      assert.deepEqual(await server.cli('HMGET', 'future:format', 'version', 'shards'), format)
    }
  })

  test('a store opened by URL closes its own connection', async () => {
    const store = await openFeedStore(`${server.url}/5`)
    assert.match(await server.cli('CLIENT', 'LIST'), / db=5 /)
    await store.close()
    await until(async () => !/ db=5 /.test(await server.cli('CLIENT', 'LIST')))
  })

  test('with one shard, each call is one script, and a read writes nothing', async (t) => {
    const store = await setUp(t, ['ada'])
    const reads = [() => store.feed('bob'), () => store.postsByAuthor('ada'), () => store.followers('ada')]
    for (const call of [
      () => store.createUser({ id: 'bob', handle: 'bob' }),
      () => store.follow('bob', 'ada'),
      () => store.publish({ id: 'p', authorId: 'ada', body: 'hello' }),
      ...reads,
    ]) {
      assert.equal(await scriptsRunBy(call), 1, String(call))
    }
    const changes = async () => (await server.cli('INFO', 'persistence')).match(/changes_since_last_save:\d+/)[0]
    const changesBefore = await changes()
    for (const read of reads) await read()
    assert.equal(await changes(), changesBefore)
    for (const call of [
      () => store.expirePost('p', '1h'),
      () => store.deletePost('p'),
      () => store.deleteUser('ada'),
    ]) {
      assert.equal(await scriptsRunBy(call), 1, String(call))
    }
  })

  test('a feed over more followees than one script reads is still in order', async (t) => {
    const authors = numbered('u', 2600)
    const store = await setUp(t, ['me', ...authors])
    const [posts] = await Promise.all([
      Promise.all(authors.map((id, n) => store.publish({ id, authorId: id, body: id }, -n))),
      ...authors.map((id) => store.follow('me', id)),
    ])
    const own = await store.publish({ authorId: 'me', body: 'mine' }, 1)
    assert.deepEqual(await store.feed('me', { includeOwn: true }), [own, ...posts.slice(0, 19)])
    assert.deepEqual(await store.feed('me', { before: posts[990] }), posts.slice(991, 1011))
    assert.deepEqual(await store.feed('me', { after: posts[1010] }), posts.slice(990, 1010))
  })

  for (const shards of [1, 16]) {
    test(`deleting every user leaves no key behind, with ${shards} shards`, async (t) => {
      const ids = numbered('u', 600)
      const store = await setUp(t, ['hub', ...ids], { shards })
      await Promise.all(
        ids.flatMap((id) => [
          store.follow(id, 'hub'),
          store.follow('hub', id),
          store.publish({ id, authorId: 'hub', body: 'hello' }),
        ]),
      )
      await Promise.all(ids.slice(0, 20).map((id) => store.expirePost(id, '1h')))
      await store.deletePost('u30')
      await assert.rejects(store.createUser({ id: 'late', handle: 'hub' }), { code: 'handle_taken' })
      await assert.rejects(store.follow('ghost', 'hub'), { code: 'user_not_found' })
      await store.deleteUser('hub')
      await Promise.all(ids.map((id) => store.deleteUser(id)))
      assert.deepEqual(await keys(), ['feed:format'])
    })

    test(`a server that is out of memory still reads and deletes, with ${shards} shards`, async (t) => {
      const store = await setUp(t, ['ada', 'bob'], { shards })
      await store.follow('bob', 'ada')
      for (const id of ['p1', 'p2']) await store.publish({ id, authorId: 'ada', body: id })
      await server.cli('CONFIG', 'SET', 'maxmemory', 1)
      t.after(() => server.cli('CONFIG', 'SET', 'maxmemory', 0))

      await assert.rejects(store.publish({ authorId: 'ada', body: 'more' }), { code: 'server_error', message: /OOM/ })
      await (await openFeedStore(server.url)).close()
      assert.equal(await store.deletePost('p1'), true)
      assert.equal(await store.expirePost('p2', '1h'), true)
      assert.deepEqual(idsOf(await store.feed('bob')), ['p2'])
      await store.unfollow('bob', 'ada')
      for (const id of ['ada', 'bob']) assert.equal(await store.deleteUser(id), true)
      assert.deepEqual(await keys(), ['feed:format'])
    })
  }

  test('the reservation of a post id goes when its post has expired', async (t) => {
    const store = await setUp(t, ['ada'], { shards: 16 })
    await store.publish({ id: 'p1', authorId: 'ada', body: 'hello', ttl: '1h' })
    assert.equal((await keys('*:claim:p1')).length, 1)
    await store.expirePost('p1', 1)
    await until(async () => (await keys('*p1')).length === 0)
  })

  test('a user limited to the key prefix, braces and all, can do everything', async (t) => {
    const [keyPrefix, password] = ['{app}:', randomUUID()]
    await server.cli('ACL', 'SETUSER', 'app', 'on', `>${password}`, '~{app}:*', '+@all', '-@dangerous')
    const store = await setUp(t, ['ada', 'bob'], { keyPrefix, username: 'app', password })
    await store.follow('bob', 'ada')
    const post = await store.publish({ authorId: 'ada', body: 'hello', ttl: '1h' })
    assert.deepEqual(await store.feed('bob'), [post])
    for (const id of ['ada', 'bob']) await store.deleteUser(id)
    assert.deepEqual(await keys(), ['{app}:feed:format'])
  })
})
