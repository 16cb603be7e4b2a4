import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { after, before, describe, test } from 'node:test'
import { inspect } from 'node:util'
import { createClient, openFeedStore } from 'feedwire'
import { sharedCassandra } from '../support/cassandra-server.mjs'
import { makeCertificates } from '../support/certificates.mjs'
import { freePort } from '../support/ports.mjs'
import { until } from '../support/wait.mjs'

const SECRET = "s3cr@t/:'pass"

async function open(t, target, cassandra, options) {
  const store = await openFeedStore(target, { prefix: randomUUID(), cassandra, ...options })
  t.after(() => store.close())
  return store
}

async function assertRefused(opening, code, message) {
  await assert.rejects(opening, { name: 'StoreError', code, message })
  assert.doesNotMatch(inspect(await opening.catch((error) => error)), /s3cr/)
}

async function assertWorks(store) {
  const user = await store.createUser({ id: 'ada', handle: 'ada' })
  assert.deepEqual(await store.getUserByHandle('ada'), user)
}

test('a bad URL or option is refused by name, without the password', async (t) => {
  const host = `cassandra://ada:${SECRET}@127.0.0.1:${await freePort()}`
  for (const [url, cassandra, message] of [
    [host, {}, /no keyspace/],
    [`${host}/my-feeds`, {}, /keyspace's name/],
    [`${host}/a";DROP`, {}, /keyspace's name/],
    [`${host}/${'k'.repeat(49)}`, {}, /keyspace's name/],
    [`${host}/feeds?consistency=all`, {}, /query/],
    [`${host}0000/feeds`, {}, /port/],
    [`${host}/feeds`, { contactPoints: [7] }, /contactPoints/],
    [`${host}/feeds`, { consistency: 'ONE' }, /LOCAL_QUORUM/],
    [`${host}/feeds`, { replication: 3 }, /replication/],
    [`${host}/feeds`, { localDatacentre: 'dc1' }, /localDataCenter/],
    [`${host}/feeds`, { tls: { ca: 'nonsense' } }, /ca/],
    [`${host.replace(`:${SECRET}`, '')}/feeds`, {}, /password/],
    ['memory+cassandra://', { requestTimeout: '1M' }, /requestTimeout/],
  ]) {
    await assertRefused(open(t, url, cassandra), 'invalid_option', message)
  }
  await assertRefused(open(t, 'memory+cassandra://', {}, { events: 'changes' }), 'unsupported', /events/)
  await assertRefused(open(t, 'memory+cassandra://', {}, { prefix: 'p'.repeat(257) }), 'invalid_option', /256/)
})

test('a secret shows in no error, whichever option it was pasted into', async (t) => {
  const address = `127.0.0.1:${await freePort()}`
  const url = `cassandra://${address}`
  const assertKept = async (target, cassandra) => {
    const opening = open(t, target, { keyspace: 'feeds', requestTimeout: 200, ...cassandra })
    await assertRefused(opening, /^(invalid_option|connection_failed)$/, /./)
  }
  const options =
    'contactPoints keyspace username password localDataCenter consistency replication tls requestTimeout logger'.split(
      ' ',
    )
  for (const pasted of [
    `cassandra://ada:s3cret@${address}/feeds`,
    `jdbc:cassandra://${address}/feeds?user=ada&password=s3cret`,
    'HostName=127.0.0.1;Username=ada;Password=s3cret==;Port=10350',
    'AstraCS:client:s3cret',
    '[ada:s3cret]',
  ]) {
    for (const name of options) await assertKept(url, { [name]: pasted })
    await assertKept(url, { replication: { class: pasted } })
    await assertKept(`${url}/${encodeURIComponent(pasted)}`)
  }
  for (const rest of ['/feeds;password=s3cret', '/feeds?password=s3cret', '/feeds?user=ada&Password=a@s3cret']) {
    await assertRefused(open(t, url + rest, { keyspace: 'feeds' }), 'invalid_option', /query|keyspace's name/)
  }
})

test('a closed or silent port is connection_failed', async (t) => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1')
  await once(silent, 'listening')
  t.after(() => silent.close())
  for (const port of [await freePort(), silent.address().port]) {
    const opening = open(t, `cassandra://ada:${SECRET}@127.0.0.1:${port}/feeds`, { requestTimeout: 200 })
    await assertRefused(opening, 'connection_failed', new RegExp(`127.0.0.1:${port}`))
  }
})

test('an engine in memory is private unless it has a name', async (t) => {
  const openAll = (urls) => Promise.all(urls.map((url) => open(t, url, undefined, { prefix: 'feed:' })))
  const [first, second] = await openAll(['memory+cassandra://', 'memory+cassandra://'])
  const [named, again] = await openAll(['memory+cassandra://one', ' Memory+Cassandra://one/ '])
  for (const store of [first, second, named]) await assertWorks(store)
  assert.equal((await again.getUser('ada')).handle, 'ada')
})

test('advanceTime moves the clock of every store in memory', async (t) => {
  const client = createClient('memory://')
  t.after(() => client.close())
  for (const target of ['memory+cassandra://', 'memory://', client]) {
    const store = await open(t, target)
    await assertWorks(store)
    const post = await store.publish({ authorId: 'ada', body: 'hello', ttl: '2h' })
    await store.advanceTime('1h')
    assert.deepEqual(await store.postsByAuthor('ada'), [post])
    await store.advanceTime('1h')
    assert.deepEqual([await store.getPost(post.id), await store.postsByAuthor('ada')], [null, []])
    await assertRefused(store.advanceTime('soon'), 'invalid_option', /soon/)
    await store.close()
    await assertRefused(store.advanceTime(1), 'client_closed', /closed/)
  }
})

describe('on a real Cassandra', () => {
  const patient = { requestTimeout: '1m' }
  let server
  let admin
  before(async () => {
    server = await sharedCassandra()
    admin = await server.connect({ socketOptions: { readTimeout: 60_000 } })
    await (await openFeedStore(server.url, { cassandra: patient })).close()
  })
  after(async () => {
    await admin?.shutdown()
    await server?.stop()
  })

  test('a role that may only read and write opens existing tables, and only with its password', async (t) => {
    const [role, address] = [`app_${process.pid}`, `127.0.0.1:${server.port}`]
    await admin.execute(`CREATE ROLE ${role} WITH LOGIN = true AND PASSWORD = $$${SECRET}$$`)
    for (const right of ['SELECT', 'MODIFY']) await admin.execute(`GRANT ${right} ON KEYSPACE feedwire TO ${role}`)
    const login = `cassandra://${role}:${encodeURIComponent(SECRET)}`
    await assertWorks(await open(t, `${login}@${address}/feedwire`, patient))
    await assertWorks(
      await open(t, `cassandra://${address}/feedwire`, { ...patient, username: role, password: SECRET }),
    )
    await assertRefused(open(t, `${login}x@${address}/feedwire`, patient), 'auth_failed', /refused/)
    await assertRefused(open(t, `cassandra://${address}/feedwire`, patient), 'auth_failed', /needs a username/)
    await assertRefused(open(t, `${login}@${address}/missing`, patient), 'auth_failed', /CREATE permission/)
  })

  test('one live contact point is enough, and options are read as people type them', async (t) => {
    const url = ` CASSANDRA://cassandra:cassandra@127.0.0.1:${await freePort()}/ `
    const options = { contactPoints: ` 127.0.0.1:${server.port},`, keyspace: ' FeedWire', consistency: 'quorum ' }
    await assertWorks(await open(t, url, { ...patient, ...options, localDataCenter: 'datacenter1 ' }))
    await assertRefused(open(t, server.url, { ...patient, localDataCenter: SECRET }), 'invalid_option', /datacenter1/)
  })

  test('TLS verifies the server', async (t) => {
    const ca = readFileSync(server.caFile)
    await assertWorks(await open(t, server.url, { ...patient, tls: { ca } }))
    for (const tls of [{ ca: makeCertificates().ca.cert }, { ca, servername: 'other.example' }]) {
      await assertRefused(open(t, server.url, { ...patient, tls }), 'connection_failed', /certificate/)
    }
  })

  test('racing stores create a keyspace with the given replication, and a later format is refused', async (t) => {
    const keyspace = `own_${process.pid}`
    const url = server.url.replace(/feedwire$/, keyspace)
    await assertRefused(open(t, url, { ...patient, replication: { class: "No'Such" } }), 'server_error', /No'Such/)
    const replication = { class: 'NetworkTopologyStrategy', datacenter1: 1 }
    await Promise.all([1, 2, 3, 4].map(async () => assertWorks(await open(t, url, { ...patient, replication }))))
    const stored = await admin.execute('SELECT * FROM system_schema.keyspaces WHERE keyspace_name = ?', [keyspace])
    assert.equal(stored.first().replication.datacenter1, '1')
    await admin.execute(`UPDATE ${keyspace}.feed_format SET version = 99 WHERE name = 'feedwire'`)
    await assertRefused(open(t, url, patient), 'unsupported', /format 99/)
  })

  test("a ttl beyond Cassandra's range is kept, and the server's clock cannot be moved", async (t) => {
    const store = await open(t, server.url, patient)
    await assertWorks(store)
    for (const ttl of ['6000d', '36500d']) {
      const post = await store.publish({ authorId: 'ada', body: 'hello', ttl })
      assert.deepEqual(await store.getPost(post.id), post)
    }
    await assertRefused(store.advanceTime('1s'), 'unsupported', /memory\+cassandra/)
  })

  test('expired posts and deleted users leave no rows', async (t) => {
    const prefix = randomUUID()
    const store = await open(t, server.url, patient, { prefix })
    const tablesInUse = async (...tables) => {
      const select = (table) =>
        admin.execute(`SELECT * FROM feedwire.${table} WHERE prefix = ? ALLOW FILTERING`, [prefix], { prepare: true })
      const results = await Promise.all(tables.map(select))
      return results.filter((result) => result.rows.length > 0).length
    }
    const posts = ['posts_by_id', 'posts_by_author']
    const all = [...posts, 'users_by_id', 'users_by_handle', 'following_by_user', 'followers_by_user']
    for (const id of ['ada', 'bob']) await store.createUser({ id, handle: id })
    await store.publish({ authorId: 'ada', body: 'brief', ttl: 1 })
    await store.expirePost((await store.publish({ authorId: 'ada', body: 'shortened' })).id, 1)
    await until(async () => (await tablesInUse(...posts)) === 0, { interval: 500 })

    await store.follow('bob', 'ada')
    await store.publish({ authorId: 'ada', body: 'lasting' })
    assert.equal(await tablesInUse(...all), all.length)
    for (const id of ['ada', 'bob']) await store.deleteUser(id)
    assert.equal(await tablesInUse(...all), 0)
  })

  test('close lets calls that have started finish', async (t) => {
    const store = await open(t, server.url, patient)
    const [user] = await Promise.all([store.createUser({ id: 'ada', handle: 'ada' }), store.close()])
    assert.equal(user.id, 'ada')
  })
})
