import assert from 'node:assert/strict'
import { it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, numbered } from '../support/consuming.mjs'
import { deferred, until } from '../support/wait.mjs'

const idsOf = (entries) => entries.map(({ id }) => id)

forEachBackend((backend) => {
  function open(t) {
    const client = backend.connect(t, { groupName: 'workers' })
    const group = client.group('jobs')
    return {
      client,
      group,
      add: (messages, options) => client.createProducer().addMany('jobs', messages, options),
      /** Waits until `explain` gives this state and reason, and gives all that it said. */
      explained: (id, state, reason) =>
        until(async () => {
          const entry = await group.explain(id)
          return entry.state === state && entry.reason === reason && entry
        }),
    }
  }

  /** A handler that runs until it is released. */
  function blocker() {
    const { promise, resolve } = deferred()
    return { handler: () => promise, release: resolve }
  }

  it('keeps the last error of a retry and of a dead letter, with its stack and cause, in bounds', async (t) => {
    const { client, group, add } = open(t)
    const [id] = await add([{ n: 1 }], { headers: { a: 'b' } })
    function chargeCard() {
      throw new TypeError(`fetch failed ${'x'.repeat(9000)}`, {
        cause: new Error('connect', { cause: 'ECONNREFUSED' }),
      })
    }
    const { events } = await consume(client, 'jobs', { retries: 1, retryTime: '1h', handler: chargeCard })
    const [{ error, dueAt, ...rest }] = await until(async () => {
      const listed = await group.list({ state: 'retrying' })
      return listed.length > 0 && listed
    })
    assert.deepEqual(rest, { id, message: { n: 1 }, headers: { a: 'b' }, attempts: 1 })
    assert.ok(dueAt > Date.now() + 3_000_000)
    assert.deepEqual(
      [error.name, error.message.length, error.cause],
      ['TypeError', 1024, 'connect; caused by ECONNREFUSED'],
    )
    assert.match(error.stack, /at .*chargeCard/)

    assert.deepEqual([await group.retryNow('1-1'), await group.retryNow([id, id])], [0, 1])
    await until(() => events['retry-failed'].length === 1)
    assert.equal(events['retry-failed'][0][1].group, 'workers')
    const [letter] = await client.deadLetters('jobs').list()
    assert.deepEqual([letter.error.length, letter.cause], [4096, error.cause])
    assert.match(letter.stack, /chargeCard/)
    const [dead] = await group.list({ state: 'dead' })
    assert.deepEqual([dead.attempts, dead.error.cause, dead.failedAt], [2, error.cause, letter.failedAt])
    assert.deepEqual(await group.explain(id), { ...dead, state: 'dead' })
  })

  it('gives a hung handler a start, and says that what was only prefetched waits for a slot', async (t) => {
    const { client, group, add, explained } = open(t)
    const { handler, release } = blocker()
    const { consumer } = await consume(client, 'jobs', { handler: ({ message }) => message.n === 50 && handler() })
    const ids = await add(numbered(60))
    const [running, ...others] = await until(async () => {
      const listed = (await group.list({ state: 'running' })).filter(({ startedAt }) => startedAt)
      return listed.length > 0 && listed
    })
    assert.deepEqual(
      [running, others],
      [{ id: ids[50], message: { n: 50 }, attempts: 1, consumer: consumer.name, startedAt: running.startedAt }, []],
    )
    assert.ok(Math.abs(running.startedAt - Date.now()) < 10_000)
    assert.deepEqual(
      [(await group.explain(ids[51])).reason, (await group.explain(ids[0])).state],
      ['concurrency', 'done'],
    )
    release()
    await explained(ids[59], 'done')
    assert.deepEqual(await group.list({ state: 'running' }), [])
  })

  it('names the entry that holds a key, and frees the key when that is removed', async (t) => {
    const { client, group, add, explained } = open(t)
    const ids = await add(numbered(3).map(({ n }) => ({ n, account: 'a b' })))
    const handler = ({ message }) => message.n === 0 && fail()
    await consume(client, 'jobs', { orderBy: { key: 'account' }, retryTime: '1h', handler })
    await explained(ids[0], 'retrying')
    await until(async () => (await group.list({ state: 'held' })).length === 2)
    assert.equal((await explained(ids[2], 'held', 'order')).behind, ids[0])
    const { held, retrying, oldestAge } = (await client.streamStats('jobs')).groups[0]
    assert.deepEqual([held, retrying, oldestAge >= 0], [2, 1, true])

    assert.equal(await group.remove([ids[0], '1-1']), 1)
    await explained(ids[2], 'done')
    await explained(ids[0], 'skipped')
  })

  for (const [reason, options] of [
    ['rate_limit', { rateLimit: { max: 1, per: '1h' } }],
    ['rate_limit', { rateLimit: { max: 1, per: '1h', by: 'tenant' } }],
    ['concurrency', { groupConcurrency: 1, concurrency: 5 }],
  ]) {
    it(`gives the reason ${reason} under ${JSON.stringify(options)}`, async (t) => {
      const { client, add, explained } = open(t)
      const { handler, release } = blocker()
      const ids = await add([{ tenant: 't' }, { tenant: 't' }])
      await consume(client, 'jobs', { ...options, handler: reason === 'concurrency' ? handler : undefined })
      await explained(ids[1], options.rateLimit?.by ? 'held' : 'unread', reason)
      release()
    })
  }

  it('pauses every consumer, through a restart, until it is resumed', async (t) => {
    const { client, group, add, explained } = open(t)
    const first = await consume(client, 'jobs')
    await group.pause()
    await sleep(1000)
    const [id] = await add(numbered(1))
    await first.consumer.close()
    const second = await consume(client, 'jobs')
    await backend.pass(client, 500)
    await explained(id, 'unread', 'paused')
    assert.deepEqual([first.seen, second.seen, (await client.streamStats('jobs')).groups[0].isPaused], [[], [], true])
    await group.resume()
    await second.messages(1)
    await second.consumer.close()
    await explained((await add(numbered(1)))[0], 'unread', 'no_consumer')
  })

  it('lists many in pages, and retries them all', async (t) => {
    const { client, group, add } = open(t)
    const ids = await add(numbered(2500))
    const handler = (_data, _stream, { attempt }) => attempt === 1 && Promise.reject('down')
    await consume(client, 'jobs', { concurrency: 100, retryTime: '1h', handler })
    await until(async () => (await client.streamStats('jobs')).groups[0].retrying === 2500)
    assert.deepEqual(
      idsOf(await group.list({ state: 'retrying', after: ids[999], limit: 1000 })),
      ids.slice(1000, 2000),
    )
    assert.deepEqual(idsOf(await group.list({ state: 'retrying', after: ids[2497] })), ids.slice(2498))
    assert.deepEqual(await group.list({ state: 'held' }), [])
    assert.equal(await group.retryNow(), 2500)
    assert.equal((await drained(client, 'jobs')).dead, 0)
  })

  it('seeks by id and by time, where a dead letter stays until its entry fails again', async (t) => {
    const { client, group } = open(t)
    const times = [1, 2, 3].map((day) => Date.UTC(2020, 0, day))
    for (const time of times) await client.xAdd('jobs', `${time}-0`, { n: String(time) })
    const handler = ({ id }) => id === `${times[0]}-0` && fail()
    await (
      await consume(client, 'jobs', { retries: 0, handler }).then(async (one) => (await drained(client, 'jobs')) && one)
    ).consumer.close()
    await group.seek('0')
    assert.equal(await client.deadLetters('jobs').count(), 1)
    const { seen } = await consume(client, 'jobs', { retryTime: '1h', handler })
    await until(async () => seen.length === 3 && (await client.streamStats('jobs')).groups[0].retrying === 1)
    await group.seek(new Date(times[2]))
    await until(() => seen.length === 4)
    assert.equal(seen[3].id, `${times[2]}-0`)
    assert.equal((await group.explain(`${times[0]}-0`)).state, 'retrying')
    await assert.rejects(group.seek(new Date('soon')), { code: 'invalid_option' })
  })

  it('destroys a group with all its keys, but not under a live consumer', async (t) => {
    const { client, group, add } = open(t)
    await add(numbered(4).map(({ n }) => ({ n, key: n % 2 })))
    const handler = ({ message }) =>
      message.n === 0 ? fail() : Promise.reject(Object.assign(new Error(), { code: 'unrecoverable' }))
    const { consumer } = await consume(client, 'jobs', { orderBy: { key: 'key', onDead: 'hold' }, handler })
    await until(async () => {
      const [{ dead, retrying, held }] = (await client.streamStats('jobs')).groups
      return dead === 1 && retrying === 1 && held === 2
    })
    await group.pause()
    await assert.rejects(group.destroy(), { code: 'group_in_use' })
    await consumer.close()
    assert.deepEqual([await group.destroy(), await group.destroy()], [true, false])
    if (backend.name !== 'acl') assert.deepEqual(await client.keys('*'), ['jobs'])
  })

  it('answers for what is not there, and creates nothing', async (t) => {
    const { client, group } = open(t)
    const calls = [() => group.list({ state: 'held' }), () => group.explain('1-1'), () => group.seek('0')]
    for (const call of [...calls, ...['retryNow', 'pause', 'resume'].map((name) => () => group[name]())]) {
      await assert.rejects(call(), { code: 'group_not_found' })
    }
    if (backend.name !== 'acl') assert.deepEqual(await client.keys('*'), [])
    await client.createGroup('jobs')
    assert.deepEqual(await group.explain('1-1'), { id: '1-1', state: 'missing' })
    for (const call of [
      () => group.list({}),
      () => group.list({ state: 'done' }),
      () => group.explain('x'),
      () => group.retryNow(null),
    ]) {
      await assert.rejects(call(), { code: 'invalid_option' })
    }
  })

  it('finds the streams, and gives their gauges with no consumer here', { skip: backend.name === 'acl' }, async (t) => {
    const { client, add } = open(t)
    await client.createGroup('jobs')
    await add(numbered(2))
    await add(numbered(3), { delay: '1h' })
    await Promise.all(['{a}b', 'c*'].map((name) => client.xAdd(name, '*', { n: '1' })))
    await client.set('text', 'no stream')
    assert.deepEqual(await client.streams(), ['c*', 'jobs', '{a}b'])
    const text = await client.metrics({ streams: ['jobs', 'absent'] })
    for (const line of [
      'group_lag{stream="jobs",group="workers"} 2',
      'group_paused{stream="jobs",group="workers"} 0',
      'stream_timers{stream="jobs"} 3',
    ]) {
      assert.ok(text.includes(`feedwire_${line}\n`), line)
    }
    await assert.rejects(client.metrics({ stream: ['jobs'] }), { code: 'invalid_option' })
  })
})
