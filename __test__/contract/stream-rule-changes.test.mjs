// Order and limits when a group's members differ or change, and when keys are missing or deep.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, hang, numbered } from '../support/consuming.mjs'
import { agreedStates, counted } from '../support/states.mjs'
import { deferred, until } from '../support/wait.mjs'

const numbers = (seen) => seen.map(({ message }) => message.n)

forEachBackend((backend) => {
  function open(t) {
    const client = backend.connect(t, { groupName: 'workers', logger: false })
    return { client, add: (messages) => client.createProducer().addMany('jobs', messages) }
  }

  const changes = {
    raised: { max: 9, per: '1h', by: 'key' },
    shortened: { max: 1, per: 20, by: 'key' },
    removed: undefined,
  }
  for (const [how, rateLimit] of Object.entries(changes)) {
    it(`runs held entries at once when a limit by value is ${how}`, async (t) => {
      const { client, add } = open(t)
      await add(numbered(4).map(({ n }) => ({ n, key: 'a' })))
      const before = await consume(client, 'jobs', { rateLimit: { max: 1, per: '1h', by: 'key' } })
      await counted(client, { held: 3, pending: 0 })
      const after = await consume(client, 'jobs', { rateLimit })
      await until(() => before.seen.length + after.seen.length === 4)
    })
  }

  it('has a consumer with another key follow the oldest member, and lead when that has left', async (t) => {
    const { client, add } = open(t)
    let gate
    const options = { concurrency: 4, maxStalls: 0, handler: () => gate.promise }
    const members = []
    for (const orderBy of ['first', 'second', 'third']) {
      members.push(await consume(client, 'jobs', { ...options, orderBy }))
      await backend.pass(client, 5)
    }
    for (const leading of ['first', 'second']) {
      gate = deferred()
      await add(numbered(3).map(({ n }) => ({ n, first: n, second: n, third: n, [leading]: 'same' })))
      await counted(client, { lag: 0 })
      assert.deepEqual(await agreedStates(client), { running: [0], held: [1, 2] })
      gate.resolve()
      await drained(client, 'jobs')
      await members.shift().consumer.close()
    }
  })

  it('treats the entries that lack the key as one key', async (t) => {
    const { client, add } = open(t)
    await add([{ n: 0 }, { n: 1, key: null }, { n: 2, key: '#' }])
    const { consumer } = await consume(client, 'jobs', { orderBy: 'key', concurrency: 4, handler: hang })
    await counted(client, { lag: 0 })
    assert.deepEqual(await agreedStates(client), { running: [0, 2], held: [1] })
    await consumer.close({ timeout: 0 })
  })

  for (const [layout, keyOf] of Object.entries({ mixed: (n) => n % 4, 'in blocks': (n) => Math.floor(n / 100) })) {
    it(`gives a small key a turn among as many deep keys as slots, ${layout}`, async (t) => {
      const { client, add } = open(t)
      await add([...numbered(400).map(({ n }) => ({ n, key: keyOf(n) })), { n: 400, key: 'small' }])
      const { seen } = await consume(client, 'jobs', { orderBy: 'key', concurrency: 4, handler: () => sleep(5) })
      await until(() => numbers(seen).includes(400))
      assert.ok(numbers(seen).indexOf(400) < 20, `it was number ${numbers(seen).indexOf(400)}`)
    })
  }

  it("frees the permits of a crashed consumer's waiting batch with its leases", async (t) => {
    const { client, add } = open(t)
    const [doomed, started] = [client.duplicate(), []]
    const options = { rateLimit: { max: 3, per: 100 }, claimAfter: 400 }
    const stream = { name: 'jobs', batch: { size: 9, wait: '10m' }, executable: (entries) => started.push(...entries) }
    await doomed.createConsumer(options).listen(stream)
    await add(numbered(3))
    await counted(client, { pending: 3 })
    doomed.disconnect()
    await add(numbered(3, 3))
    await client.createConsumer(options).listen(stream)
    await until(() => started.length >= 3)
  })

  it('keeps the key of an entry that another consumer acknowledges until its handler has ended', async (t) => {
    const { client, add } = open(t)
    const gate = deferred()
    const ids = await add(numbered(2).map(({ n }) => ({ n, key: 'a' })))
    const options = { orderBy: 'key', concurrency: 2, handler: () => gate.promise }
    const running = await consume(client, 'jobs', options)
    await running.messages(1)
    const other = await consume(client, 'jobs', options)
    other.consumer.addAckMessage('jobs', ids[0])
    await counted(client, { pending: 0, lag: 0 })
    assert.deepEqual(await agreedStates(client), { held: [1] })
    assert.equal((await client.group('jobs').explain(ids[1])).behind, ids[0])
    gate.resolve()
    await drained(client, 'jobs')
    assert.deepEqual(numbers([...running.seen, ...other.seen]), [0, 1])
  })

  for (const [missed, options] of [['once'], ['skip', { orderBy: 'key', concurrency: 2 }], ['all']]) {
    it(`${missed === 'all' ? 'keeps' : 'replaces'} the ticks that wait behind a slow run, with missed: '${missed}'`, async (t) => {
      const { client } = open(t)
      const [gate, schedules] = [deferred(), client.schedules('jobs')]
      const { messages, seen } = await consume(client, 'jobs', { ...options, handler: () => gate.promise })
      await schedules.set('poll', { every: 200, missed, message: { n: 0 } })
      await messages(1)
      await until(async () => (await client.xInfoStream('jobs'))['entries-added'] >= 8)
      await schedules.remove('poll')
      const added = (await client.xInfoStream('jobs'))['entries-added']
      gate.resolve()
      await drained(client, 'jobs')
      assert.ok(
        missed === 'all' ? seen.length === added : seen.length > 1 && seen.length < added,
        `${seen.length} of ${added}`,
      )
    })
  }
})
