// What must last is never stored on a server that may evict any key.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { Client, Repository, Schema } from 'feedwire/om'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'

const REFUSED = { code: 'unsupported', message: /allkeys-lru.*allowEviction/ }
const SCHEMA = new Schema('doc', { n: { type: 'number' } })
const SOURCE = { stream: 'shop', topic: 'orders', partition: 0 }

const WAYS = {
  add: (client) => client.createProducer().add('s', { n: 1 }),
  addMany: (client) => client.createProducer().addMany('s', [{ n: 1 }]),
  key: (client) => client.createProducer().add('s', { n: 1 }, { key: 'k' }),
  delay: (client) => client.createProducer().add('s', { n: 1 }, { delay: '1h' }),
  transaction: (client) => client.multi().add('s', { n: 1 }).exec(),
  pipeline: (client) => client.pipeline().add('s', { n: 1 }).exec(),
  schedule: (client) => client.schedules('s').set('tick', { every: '1h', message: { n: 1 } }),
  sink: (client) => client.createSink().write(SOURCE, [{ offset: 0, payload: '{}' }]),
  listen: (client) => client.createConsumer().listen({ name: 's', executable() {} }),
  store: (client) => openFeedStore(client),
  entities: (client) => new Repository(SCHEMA, client).createIndex(),
}

const setPolicy = (server, policy, limit = '1gb') =>
  server.cli('CONFIG', 'SET', 'maxmemory', limit, 'maxmemory-policy', policy)

async function start(t, starting) {
  const servers = await starting
  const clients = []
  t.after(() => {
    for (const client of clients) client.disconnect()
    return servers.stop()
  })
  const connect = (options) => {
    clients.push(createClient({ url: servers.url, cluster: servers.urls, groupName: 'g', logger: false, ...options }))
    return clients.at(-1)
  }
  return { servers, connect }
}

describe('a server with an allkeys policy', { concurrency: true }, () => {
  for (const [name, starting] of Object.entries({ alone: startRedis, 'as one master of a Cluster': startCluster })) {
    it(`is refused ${name}, unless eviction is allowed`, async (t) => {
      const { servers, connect } = await start(t, starting())
      // The stream's own master is another one.
      const evicting = servers.masters?.[1] ?? servers
      await setPolicy(evicting, 'allkeys-lru')
      const client = connect()
      for (const [way, store] of Object.entries(WAYS)) await assert.rejects(store(client), REFUSED, way)
      assert.equal(await client.dbSize(), 0)
      assert.equal(await client.set('cached', '1'), 'OK')

      const allowing = connect({ allowEviction: true })
      for (const store of Object.values(WAYS)) await store(allowing)

      await setPolicy(evicting, 'noeviction')
      assert.match(await WAYS.add(client), /^\d+-\d+$/)
    })

    it(`is asked about once ${name}, and calls keep their order meanwhile`, async (t) => {
      const { servers, connect } = await start(t, starting())
      const client = connect()
      const [, length] = await Promise.all([WAYS.add(client), client.xLen('s')])
      assert.equal(length, 1)
      await WAYS.add(client)
      for (const server of servers.masters ?? [servers]) {
        assert.match(await server.cli('INFO', 'commandstats'), /cmdstat_eval:calls=1,/)
      }
    })
  }

  it('is found on the next connection', async (t) => {
    const { servers: server, connect } = await start(t, startRedis())
    const client = connect()
    await WAYS.add(client)
    await setPolicy(server, 'allkeys-lru')
    await server.cli('CLIENT', 'KILL', 'TYPE', 'normal')
    await client.ping()
    await assert.rejects(WAYS.add(client), REFUSED)
  })

  it('can be allowed wherever a URL is opened', async (t) => {
    const { servers: server } = await start(t, startRedis())
    await setPolicy(server, 'allkeys-lru')
    await assert.rejects(openFeedStore(server.url), REFUSED)
    await (await openFeedStore(server.url, { allowEviction: true })).close()
    const om = await new Client().open(`${server.url}?allowEviction=true`)
    await om.fetchRepository(SCHEMA).createIndex()
    await om.close()
  })

  it('passes with no limit, as a volatile policy does, or where INFO is denied', async (t) => {
    const { servers: server, connect } = await start(t, startRedis())
    await server.cli('ACL', 'SETUSER', 'app', 'on', '>sample', '~*', '+@all', '-@dangerous')
    for (const [policy, limit, login] of [
      ['allkeys-lru', '0'],
      ['volatile-lru', '1gb'],
      ['allkeys-lru', '1gb', { username: 'app', password: 'sample' }],
    ]) {
      await setPolicy(server, policy, limit)
      await WAYS.add(connect(login))
    }
    assert.deepEqual([await server.cli('XLEN', 's'), await server.cli('ACL', 'LOG')], [3, []])
  })
})
