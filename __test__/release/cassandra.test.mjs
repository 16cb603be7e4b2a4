import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { after, before, describe, it } from 'node:test'
import { openFeedStore } from 'feedwire'
import { sharedCassandra } from '../support/cassandra-server.mjs'
import { findFeeds, useFeeds } from './samples/basic/feed-checks.mjs'
import { findNames, NAMES_OPTIONS, useNames } from './samples/names.mjs'
import { cassandraFixturePath, createKeyspace } from './support/cassandra-fixture.mjs'

const statementsOf = (commit) => readFileSync(cassandraFixturePath(commit), 'utf8').trimEnd().split('\n')

let server
let keyspace
before(async () => {
  server = await sharedCassandra()
})
after(() => server?.stop())

/** Gives the suite a keyspace that `statements` have filled. */
function load(statements) {
  before(async () => {
    keyspace = await createKeyspace(server)
    for (const statement of statements) await keyspace.session.execute(statement)
  })
  after(() => keyspace?.session.shutdown())
}

async function open(t, url = keyspace.url, options = {}) {
  const store = await openFeedStore(url, { ...options, cassandra: { requestTimeout: '1m' } })
  t.after(() => store.close())
  return store
}

describe('what 782ac24 stored on Cassandra', () => {
  load(statementsOf('782ac24'))

  it('is all found, by stores that migrate it at once', async (t) => {
    await Promise.all([1, 2, 3].map(() => open(t)))
    await findFeeds(await open(t))
    await findNames(await open(t, keyspace.url, NAMES_OPTIONS))
  })

  it('can be changed and added to', async (t) => {
    await useFeeds(await open(t))
    await useNames(await open(t, keyspace.url, NAMES_OPTIONS))
  })
})

describe('what 2f60f22 stored on Cassandra', () => {
  load(statementsOf('2f60f22'))

  async function version() {
    const { rows } = await keyspace.session.execute("SELECT version FROM feed_format WHERE name = 'feedwire'")
    return Number(rows[0].version)
  }

  it('is left as it was by a role that may not alter tables, which is told the columns to add', async (t) => {
    const role = `reader_${process.pid}`
    await keyspace.session.execute(`CREATE ROLE ${role} WITH LOGIN = true AND PASSWORD = 'secret'`)
    for (const right of ['SELECT', 'MODIFY']) {
      await keyspace.session.execute(`GRANT ${right} ON KEYSPACE ${keyspace.session.keyspace} TO ${role}`)
    }
    const message = /ALTER TABLE users_by_id ADD data text; .* ALTER TABLE posts_by_author ADD edited_at bigint;$/
    await assert.rejects(open(t, keyspace.url.replace(/\/\/.*@/, `//${role}:secret@`)), {
      code: 'auth_failed',
      message,
    })
    assert.equal(await version(), 1)
  })

  it('is all found, by stores that migrate it at once', async (t) => {
    await Promise.all([1, 2, 3].map(async () => findFeeds(await open(t))))
    assert.equal(await version(), 3)
  })

  it('can be changed and added to, also in its new columns', async (t) => {
    const store = await open(t)
    await useFeeds(store)
    const [ann, post] = [await store.getUser('ann'), await store.getPost('plain')]
    await store.updateUser('ann', { handle: 'anna', data: { bio: 'Hello' } })
    const { editedAt } = await store.updatePost('plain', { body: 'Edited' })
    assert.deepEqual(await store.getUserByHandle('anna'), { ...ann, handle: 'anna', data: { bio: 'Hello' } })
    assert.deepEqual(await store.postsByAuthor('ann'), [{ ...post, body: 'Edited', editedAt }])
  })
})
