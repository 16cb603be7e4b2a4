import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { after, before, describe, it } from 'node:test'
import { openFeedStore } from 'feedwire'
import { sharedCassandra, skipWithoutCassandra } from '../support/cassandra-server.mjs'
import { findFeeds, useFeeds } from './samples/basic/feed-checks.mjs'
import { findNames, NAMES_OPTIONS, useNames } from './samples/names.mjs'
import { cassandraFixturePath, createKeyspace, describeTables, dumpRows } from './support/cassandra-fixture.mjs'

const skip = skipWithoutCassandra()
const statementsOf = (commit) => readFileSync(cassandraFixturePath(commit), 'utf8').trimEnd().split('\n')

let server
let keyspace
before(async () => {
  if (!skip) server = await sharedCassandra()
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

describe('what 782ac24 stored on Cassandra', { skip }, () => {
  load(statementsOf('782ac24'))

  it('is all found', async (t) => {
    await findFeeds(await open(t))
    await findNames(await open(t, keyspace.url, NAMES_OPTIONS))
  })

  it('can be changed and added to', async (t) => {
    await useFeeds(await open(t))
    await useNames(await open(t, keyspace.url, NAMES_OPTIONS))
  })
})

describe('what 2f60f22 stored on Cassandra', { skip }, () => {
  const statements = statementsOf('2f60f22')
  load(statements)

  async function schema() {
    const { rows } = await keyspace.session.execute('SELECT version FROM feed_format')
    const tables = await describeTables(keyspace.session)
    return { version: Number(rows[0].version), tables: tables.map(({ create }) => create) }
  }

  it('is all found, and not rewritten by that', async (t) => {
    const tables = await describeTables(keyspace.session)
    await findFeeds(await open(t))
    assert.deepEqual(await dumpRows(keyspace.session, tables), statements.slice(tables.length))
  })

  it('can be changed and added to', async (t) => {
    await useFeeds(await open(t))
    assert.deepEqual(await schema(), { version: 1, tables: statements.filter((line) => line.startsWith('CREATE')) })
  })

  it('tells a role that may not alter tables which columns to add', async (t) => {
    const role = `reader_${process.pid}`
    await keyspace.session.execute(`CREATE ROLE ${role} WITH LOGIN = true AND PASSWORD = 'secret'`)
    for (const right of ['SELECT', 'MODIFY']) {
      await keyspace.session.execute(`GRANT ${right} ON KEYSPACE ${keyspace.session.keyspace} TO ${role}`)
    }
    const store = await open(t, keyspace.url.replace(/\/\/.*@/, `//${role}:secret@`))
    const message = /ALTER TABLE users_by_id ADD data text; .* ALTER TABLE posts_by_author ADD edited_at bigint;$/
    await assert.rejects(store.updateUser('ann', { handle: 'anna' }), { code: 'auth_failed', message })
    await assert.rejects(store.updatePost('plain', { body: 'Edited' }), { code: 'auth_failed', message })
    assert.equal((await schema()).version, 1)
  })

  it('gains its columns when racing stores first need them, and a store that was open sees them', async (t) => {
    const [reader, ...writers] = await Promise.all([1, 2, 3].map(() => open(t)))
    const read = async () => [
      await reader.getUser('ann'),
      await reader.getPost('plain'),
      await reader.postsByAuthor('ann'),
    ]
    const [ann, post] = await read()

    await Promise.all(['ann', 'org:7'].map((id, n) => writers[n].updateUser(id, { data: { bio: id } })))
    assert.equal((await schema()).version, 1, 'the release does a profile no harm')
    await writers[0].updateUser('ann', { handle: 'anna' })
    const { editedAt } = await writers[1].updatePost('plain', { body: 'Edited' })
    const edited = { ...post, body: 'Edited', editedAt }
    assert.deepEqual(await read(), [{ ...ann, handle: 'anna', data: { bio: 'ann' } }, edited, [edited]])
    assert.deepEqual([await reader.getUserByHandle('ann_a'), (await schema()).version], [null, 2])
  })
})
