// A whole scan gives every element, or fails, whatever becomes of the servers meanwhile.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'

const args = ['--user', 'app', 'on', '>sample', '~*', '+@all', '-@dangerous']
const named = (start, count) => Array.from({ length: count }, (_, n) => `${start}${n}`).sort()

async function open(t, starting) {
  const servers = await starting
  const client = createClient({
    url: servers.url,
    cluster: servers.urls,
    username: 'app',
    password: 'sample',
    logger: false,
  })
  t.after(() => {
    client.disconnect()
    return servers.stop()
  })
  return { servers, client }
}

/** The distinct elements. `disturb` runs after the page of that number. */
async function scanned(pages, page, disturb) {
  const all = new Set()
  let count = 0
  for await (const elements of pages) {
    for (const element of elements) all.add(element)
    if (++count === page) await disturb()
  }
  assert.ok(count > page)
  return [...all].sort()
}

describe('a scan by a user without INFO', { concurrency: true }, () => {
  const members = named('m', 2000)

  it('gives everything across a restart', async (t) => {
    const { servers: server, client } = await open(t, startRedis({ args }))
    await Promise.all([client.mSet(members.map((key) => [key, '1'])), client.sAdd('set', members)])
    await server.cli('SAVE')
    for (const scan of [
      () => client.scanIterator({ MATCH: 'm*', COUNT: 40 }),
      () => client.scanStream({ match: 'm*', count: 10 }),
      () => client.sScanIterator('set', { COUNT: 40 }),
    ]) {
      assert.deepEqual(await scanned(scan(), 20, () => server.restart()), members)
    }
  })

  it('fails if it must begin again and again', async (t) => {
    const { servers: server, client } = await open(t, startRedis({ args }))
    await client.sAdd('set', members)
    const scan = async () => {
      for await (const _ of client.sScanIterator('set')) await server.cli('CLIENT', 'KILL', 'USER', 'app')
    }
    await assert.rejects(scan, { message: /begin again too often/, retryable: true })
  })

  it('gives everything while a slot moves to a master that it has passed', async (t) => {
    const { servers: cluster, client } = await open(t, startCluster({ args }))
    // From the last master to the first.
    const streams = named('{a}', 3)
    await Promise.all(streams.map((stream) => client.xAdd(stream, '*', { n: 1 })))
    const admin = createClient({ cluster: cluster.urls })
    t.after(() => admin.disconnect())
    const [source] = cluster.masters.slice(-1)
    let pages
    await cluster.migrate('{a}', async (moved) => {
      assert.deepEqual([await client.streams(), (await admin.keys('*')).sort()], [streams, streams])
      if (moved > 0) return
      pages = client.scanIterator({ COUNT: 1000 })
      assert.deepEqual((await pages.next()).value, [])
    })
    assert.equal(await source.cli('DBSIZE'), 0)
    assert.deepEqual(await scanned(pages, 1, () => {}), streams)
  })

  it('lists all streams, again and again, while slot after slot moves', async (t) => {
    const { servers: cluster, client } = await open(t, startCluster({ args }))
    const streams = named('s', 40)
    await Promise.all(streams.map((stream) => client.xAdd(stream, '*', { n: 1 })))
    // Enough other keys that a scan takes many steps.
    await client.mSet(named('{b}', 20_000).map((key) => [key, '1']))
    const leaving = []
    for (const stream of streams) if ((await cluster.ownerOf(stream)) === cluster.masters[2]) leaving.push(stream)

    let isResharding = true
    const resharding = (async () => {
      for (const stream of leaving) await cluster.migrate(stream)
    })().finally(() => {
      isResharding = false
    })
    while (isResharding) assert.deepEqual(await client.streams(), streams)
    await resharding
  })

  it('gives every key that moves behind it before its slot changes hands', async (t) => {
    const { servers: cluster, client } = await open(t, startCluster({ args }))
    await client.set('{a}', '1')
    const pages = client.scanIterator({ COUNT: 1000 })
    assert.deepEqual((await pages.next()).value, [])
    await cluster.migrate('{a}', async (moved) => {
      if (moved === 1) assert.deepEqual(await scanned(pages, 1, () => {}), ['{a}'])
    })
  })

  it('gives every member of a key that moves to another master', async (t) => {
    const { servers: cluster, client } = await open(t, startCluster({ args }))
    await client.sAdd('set', members)
    assert.deepEqual(
      await scanned(client.sScanIterator('set', { COUNT: 40 }), 20, () => cluster.migrate('set')),
      members,
    )
  })
})
