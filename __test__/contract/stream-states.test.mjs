// Every unfinished entry is in exactly one state, and a finished one is `done` only if it succeeded.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, hang, numbered } from '../support/consuming.mjs'
import { agreedStates, counted, statsOf } from '../support/states.mjs'
import { deferred, until } from '../support/wait.mjs'

const keyed = (keys) => [...keys].map((key, n) => ({ key, n }))
const numbers = (entries) => entries.map(({ message }) => message.n)
const die = () => Promise.reject(new UnrecoverableError())

forEachBackend((backend) => {
  function open(t) {
    const client = backend.connect(t, { groupName: 'workers', logger: false })
    const group = client.group('jobs')
    const statesOf = (ids) => Promise.all(ids.map(async (id) => (await group.explain(id)).state))
    return { client, group, statesOf, add: (messages) => client.createProducer().addMany('jobs', messages) }
  }

  it('agrees on every state of an ordered group, when it is paused and when its consumer has crashed', async (t) => {
    const { client, group, add } = open(t)
    const [doomed, gate] = [client.duplicate(), deferred()]
    await add(keyed('aabbccdd'))
    const handler = ({ message }) => ({ a: fail, b: die, c: hang, d: () => gate.promise })[message.key]()
    await consume(doomed, 'jobs', { orderBy: { key: 'key', onDead: 'hold' }, concurrency: 4, retryTime: '1h', handler })
    await counted(client, { lag: 0, pending: 2, retrying: 1, held: 4, dead: 1 })
    await group.pause()
    gate.resolve()
    await counted(client, { pending: 1, held: 4 })
    doomed.disconnect()
    await add([{ key: 'e', n: 8 }])
    const expected = { unread: [8], running: [4], retrying: [0], held: [1, 3, 5, 7], dead: [2] }
    assert.deepEqual(await agreedStates(client), expected)
  })

  it('agrees on a limited group', async (t) => {
    const { client, add } = open(t)
    await add(keyed('aaabb'))
    const options = { rateLimit: { max: 1, per: '1h', by: 'key' }, groupConcurrency: 5, concurrency: 4 }
    const { consumer } = await consume(client, 'jobs', { ...options, handler: ({ message }) => message.n && hang() })
    await counted(client, { lag: 0, pending: 1, held: 3 })
    assert.deepEqual(await agreedStates(client), { running: [3], held: [1, 2, 4] })
    await consumer.close({ timeout: 0 })
  })

  it('lists each state by position, and after an id', async (t) => {
    const { client, group, add } = open(t)
    const ids = await add(numbered(5060))
    await client.createGroup('jobs', '0')
    await client.xreadgroup('GROUP', 'workers', 'other', 'COUNT', 10, 'STREAMS', 'jobs', '>')
    const page = async (state, rest) => numbers(await group.list({ state, limit: 2, ...rest }))
    assert.deepEqual(await page('unread'), [10, 11])
    assert.deepEqual(await page('unread', { offset: 5049 }), [5059])
    assert.deepEqual(await page('unread', { offset: 3, after: ids[20] }), [24, 25])
    assert.deepEqual(await page('running', { offset: 7 }), [7, 8])
    for (const state of ['unread', 'running', 'held']) assert.deepEqual(await page(state, { offset: 6000 }), [])

    await group.seek(ids[5049])
    await consume(client, 'jobs', { concurrency: 10, retryTime: '1h', handler: fail })
    await counted(client, { retrying: 10 })
    assert.deepEqual(await page('retrying', { offset: 2, after: ids[5051] }), [5054, 5055])
    await assert.rejects(group.list({ state: 'held', offset: -1 }), { code: 'invalid_option' })
  })

  it('calls an entry skipped if it was purged, removed, passed by a seek or came before the group', async (t) => {
    const { client, group, add, statesOf } = open(t)
    const early = await add(numbered(1, 9))
    const handler = ({ message }) => [die, fail][message.n]?.()
    const { consumer } = await consume(client, 'jobs', { id: '>', retryTime: '1h', handler })
    const [purged, removed, done] = await add(numbered(3))
    await counted(client, { lag: 0, pending: 0, retrying: 1, dead: 1 })
    await consumer.close()
    await Promise.all([client.deadLetters('jobs').purge(), group.remove(removed)])
    const passed = await add(numbered(1, 3))
    await group.seek('$')
    const all = [...early, purged, removed, ...passed, done]
    assert.deepEqual(await statesOf(all), ['skipped', 'skipped', 'skipped', 'skipped', 'done'])

    await group.seek('0')
    await consume(client, 'jobs')
    await drained(client, 'jobs')
    assert.deepEqual(await statesOf(all), Array(5).fill('done'))
  })

  it('does not know what became of the entries that another program has placed the group after', async (t) => {
    const { client, add, statesOf } = open(t)
    const ids = await add(numbered(1))
    await client.xGroupCreate('jobs', 'workers', '$')
    assert.deepEqual(await statesOf(ids), ['unknown'])
    await consume(client, 'jobs')
    ids.push(...(await add(numbered(1))))
    await drained(client, 'jobs')
    assert.deepEqual(await statesOf(ids), ['unknown', 'done'])
  })

  it('gives the age of overdue timers, and of a stream with no group', async (t) => {
    const { client, add } = open(t)
    await add(numbered(1))
    await client.createProducer().add('jobs', { n: 1 }, { delay: 1 })
    await client.createProducer().add('jobs', { n: 2 }, { delay: '1h' })
    await backend.pass(client, 100)
    const { timers, overdueTimers, overdueAge, oldestAge } = await client.streamStats('jobs')
    assert.deepEqual([timers, overdueTimers, overdueAge >= 90, oldestAge >= 90], [2, 1, true, true])
    assert.deepEqual(numbers(await client.timers('jobs').list({ offset: 1 })), [2])
    await consume(client, 'jobs')
    await until(async () => (await client.streamStats('jobs')).timers === 1)
    const after = await client.streamStats('jobs')
    assert.deepEqual([after.overdueTimers, after.overdueAge, after.oldestAge], [0, null, null])
  })

  it('reports the held entries that were trimmed many at a time', async (t) => {
    const { client, group, add } = open(t)
    await add(keyed('a'.repeat(1200)))
    const handler = ({ message }) => message.n === 0 && fail()
    const { events, messages } = await consume(client, 'jobs', { orderBy: 'key', retryTime: '1h', handler })
    await counted(client, { held: 1199, retrying: 1 })
    await backend.server?.cli('CONFIG', 'RESETSTAT')
    await client.createProducer({ maxLen: 1 }).add('jobs', { key: 'a', n: 1200 })
    await group.retryNow()
    assert.equal((await messages(2))[1].n, 1200)
    await until(() => events['entry-lost'].length === 1200)
    if (backend.server) {
      const [, scripts] = (await backend.server.cli('INFO', 'commandstats')).match(/cmdstat_evalsha:calls=(\d+)/)
      assert.ok(scripts < 100, `${scripts} scripts`)
    }
    assert.equal((await statsOf(client)).held, 0)
  })
})
