// What only a real server shows: raw commands, connections and restarts.
import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

describe('commands on a server', () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  after(() => server?.stop())

  async function connect(t, options) {
    await server.cli('FLUSHALL')
    const client = createClient({ url: server.url, ...options })
    t.after(() => client.close())
    return client
  }

  const blocked = (count) =>
    until(async () => (await server.cli('INFO', 'clients')).includes(`blocked_clients:${count}\r`))

  it('prefixes the keys of any command in call, and nothing else', async (t) => {
    const client = await connect(t, { keyPrefix: 'app:' })
    await client.call('MSET', 'a', '1', 'b', '2')
    assert.equal(await client.call('INCRBY', 'a', -(2 ** 40)), 1 - 2 ** 40)
    assert.deepEqual(await client.call('EVAL', 'return {KEYS[1], ARGV[1]}', 1, 'k', 'v'), ['app:k', 'v'])
    await client.zadd('z', 1, 'b')
    await client.call('ZUNIONSTORE', 'union', 1, 'z', 'WEIGHTS', 2)
    assert.equal(await client.sortStore('union', 'sorted', { BY: 'nosort', GET: ['#', '*'] }), 2)
    assert.deepEqual(await client.lRange('sorted', 0, -1), ['b', '2'])
    assert.deepEqual((await server.cli('KEYS', '*')).sort(), ['app:a', 'app:b', 'app:sorted', 'app:union', 'app:z'])
  })

  it('blocks apart from other commands, past commandTimeout', async (t) => {
    const client = await connect(t, { commandTimeout: '1s' })
    const popped = client.sendCommand(['BLPOP', 'jobs', '0'])
    assert.equal(await client.call('BLPOP', 'none', 1.2), null)
    await client.rPush('jobs', 'a')
    assert.deepEqual(await popped, ['jobs', 'a'])
  })

  it('reuses an idle connection, and replaces one that was closed', async (t) => {
    const client = await connect(t)
    const blockedConnection = async () => {
      const popped = client.call('BLPOP', 'jobs', 0)
      await blocked(1)
      const [, id] = (await server.cli('CLIENT', 'LIST')).match(/^id=(\d+) .* flags=b /m)
      await Promise.all([client.rPush('jobs', 'a'), popped])
      return id
    }
    const first = await blockedConnection()
    assert.equal(await blockedConnection(), first)
    await server.cli('CLIENT', 'KILL', 'ID', first)
    assert.notEqual(await blockedConnection(), first)
  })

  it('frees the connection of a tail that has ended', async (t) => {
    const tail = (await connect(t)).tail('s')
    const next = tail.next()
    await blocked(1)
    await Promise.all([tail.return(), next])
    await blocked(0)
  })

  it('reports a lost blocking write as unknown, and keeps a tail going through a restart', async (t) => {
    const client = await connect(t)
    const next = client.tail('s').next()
    const popped = assert.rejects(client.call('BLPOP', 'jobs', 0), { code: 'outcome_unknown' })
    await blocked(2)
    await server.kill()
    await popped
    await server.restart()
    const id = await server.cli('XADD', 's', '*', 'a', 'b')
    assert.deepEqual((await next).value, { id, message: { a: 'b' } })
  })

  it('refuses only the commands that do not fit in the queue', async (t) => {
    const client = await connect(t, { maxQueuedCommands: 2 })
    const outcomes = await Promise.allSettled(['a', 'b', 'c'].map((item) => client.rPush('list', item)))
    assert.deepEqual(
      outcomes.map(({ value, reason }) => value ?? reason.code),
      [1, 2, 'queue_full'],
    )
  })
})
