// The commands that go to every master give the whole answer or an error.
import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { startCluster } from '../support/redis-cluster.mjs'

/** Keys that start on the first, second and third master. */
const KEYS = ['{b}', '{c}', '{a}']

describe("a Cluster's masters", () => {
  let cluster
  before(async () => {
    cluster = await startCluster()
  })
  after(() => cluster?.stop())

  async function open(t, options) {
    const client = createClient({ cluster: cluster.urls, ...options })
    t.after(() => client.disconnect())
    await Promise.all(KEYS.map((key) => client.set(key, '1')))
    return client
  }

  it('refuse a cursor when a slot has moved behind it', async (t) => {
    const client = await open(t)
    const { cursor, keys } = await client.scan('0', { COUNT: 1000 })
    assert.deepEqual(keys, ['{b}'])
    await cluster.migrate('{a}')
    await assert.rejects(client.scan(cursor), { code: 'server_error', message: /Begin again/ })
    assert.deepEqual((await client.sendCommand(['KEYS', '*'])).sort(), KEYS.toSorted())
  })

  it('give no part of an answer while one is down', async (t) => {
    const client = await open(t, { commandTimeout: '1s' })
    await cluster.masters[1].kill()
    const scanned = async () => {
      for await (const _ of client.scanIterator());
    }
    const failed = (error) => ['timeout', 'connection_failed'].includes(error.code)
    await Promise.all([client.keys('*'), client.dbSize(), scanned()].map((call) => assert.rejects(call, failed)))
  })
})
