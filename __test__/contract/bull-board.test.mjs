// The adapter, through bull-board's own HTTP API.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { UnrecoverableError } from 'feedwire'
import { FeedwireAdapter, groupAdapters, QueueAdapter } from 'feedwire/bull-board'
import { forEachBackend } from '../support/backends.mjs'
import { startBoard } from '../support/board.mjs'
import { consume, numbered } from '../support/consuming.mjs'
import { deferred, until } from '../support/wait.mjs'

const boardOf = (t, client) => startBoard(t, new FeedwireAdapter(client, 'jobs', 'workers'))

forEachBackend((backend) => {
  /** A paused group with one entry in each state, and a timer. */
  async function inEveryState(t) {
    const client = backend.connect(t, { logger: false })
    const [producer, group, end] = [client.createProducer(), client.group('jobs', 'workers'), deferred()]
    function handler({ message: { is } }) {
      if (is === 'dead') throw new UnrecoverableError('declined', { cause: new Error('no funds') })
      if (is === 'retrying') throw new Error('down')
      return end.promise
    }
    const { consumer } = await consume(client, 'jobs', {
      handler,
      concurrency: 4,
      retryTime: '1h',
      orderBy: { key: 'key' },
    })
    const ids = {}
    for (const [is, key] of Object.entries({ dead: 'a', retrying: 'b', held: 'b', running: 'c' })) {
      ids[is] = await producer.add('jobs', { is, key })
      await until(async () => (await group.explain(ids[is])).state === is)
    }
    await group.pause()
    await until(async () => (await group.list({ state: 'running' })).length === 1)
    const board = await boardOf(t, client)
    async function stopConsumer() {
      end.resolve()
      await consumer.close()
    }
    await producer.add('jobs', { is: 'timer' }, { key: 'a/b%', delay: '1h' })
    return { client, producer, group, ids, stopConsumer, ...board }
  }

  it('shows each state, with its message and error', async (t) => {
    const { producer, group, ids, view, stopConsumer } = await inEveryState(t)
    const { counts, jobs, isPaused } = await view('latest')
    assert.deepEqual([counts, isPaused], [{ active: 1, waiting: 1, delayed: 2, failed: 1 }, true])
    assert.deepEqual(
      jobs.map(({ id }) => id),
      [ids.running, ids.held, ids.retrying, 'timer:a/b~25', ids.dead],
    )
    const [, , retrying, , dead] = jobs
    assert.equal(retrying.timestamp + retrying.delay, (await group.explain(ids.retrying)).dueAt)
    assert.equal(retrying.failedReason, 'down')
    assert.match(dead.stacktrace[0], /^UnrecoverableError: declined\n +at .*handler[\s\S]*Caused by: no funds$/)
    // The board would measure a duration from 1970.
    assert.equal(dead.finishedOn, undefined)

    await stopConsumer()
    await producer.add('jobs', { file: Buffer.alloc(3000), parts: [{ file: Buffer.alloc(9), at: new Date(0) }] })
    const [, unread] = (await view('waiting')).jobs
    assert.deepEqual(
      [unread.name, unread.data],
      ['unread', { file: '<3000 bytes>', parts: [{ file: '<9 bytes>', at: new Date(0).toJSON() }] }],
    )
  })

  it('retries, promotes, removes and resumes', async (t) => {
    const { client, group, ids, press, view, stopConsumer } = await inEveryState(t)
    await stopConsumer()
    const pressed = async (path) => assert.ok((await press(path)).http < 300, path)
    await pressed(`${ids.retrying}/promote`)
    assert.ok((await group.explain(ids.retrying)).dueAt < Date.now() + 60_000)
    await pressed(`${ids.dead}/retry`)
    assert.equal((await group.explain(ids.dead)).state, 'retrying')
    for (const id of [ids.held, ids.retrying, 'timer%3Aa%2Fb~25']) await pressed(`${id}/clean`)
    assert.equal(await client.timers('jobs').count(), 0)
    await pressed('resume')
    const { counts, isPaused } = await view('latest')
    assert.deepEqual([counts, isPaused], [{ active: 0, waiting: 0, delayed: 1, failed: 0 }, false])
  })

  it('cleans dead letters and retries, and leaves timers', async (t) => {
    const { client, group, ids, adapter, stopConsumer } = await inEveryState(t)
    await stopConsumer()
    await adapter.clean('failed', 60_000)
    assert.equal((await group.explain(ids.dead)).state, 'dead')
    await adapter.clean('failed', -60_000)
    await group.remove(ids.held)
    await adapter.promoteAll()
    await adapter.clean('delayed', -60_000)
    for (const id of [ids.dead, ids.retrying]) assert.equal((await group.explain(id)).state, 'skipped')
    await assert.rejects(adapter.promoteAll(), /leaves timers alone/)
    await assert.rejects(adapter.clean('delayed', 0), /leaves timers alone/)
    assert.equal(await client.timers('jobs').count(), 1)
  })

  it('refuses what has no meaning, and changes nothing', async (t) => {
    const { ids, press, view, stopConsumer } = await inEveryState(t)
    const before = (await view('latest')).jobs
    for (const [path, method, body] of [
      ['empty'],
      ['clean/completed'],
      ['add', 'POST', { name: 'a', data: { n: 1 }, options: {} }],
      ['concurrency', 'PUT', { concurrency: 2 }],
      [`${ids.dead}/update-data`, 'PATCH', { jobData: { n: 1 } }],
      [`${ids.running}/clean`],
      [`${ids.held}/promote`],
      ['timer%3Aa%2Fb~25/promote'],
    ]) {
      assert.equal((await press(path, method, body)).http, 409, path)
    }
    assert.match((await press('obliterate')).message, /consumer/)
    for (const id of ['1-1', 'nonsense', 'timer%3Anone']) assert.equal((await press(`${id}/retry`)).http, 404, id)
    assert.deepEqual((await view('latest')).jobs, before)
    await stopConsumer()
  })

  it('pages to the end of a long list, and marks a count that is a lower bound', async (t) => {
    const client = backend.connect(t, { groupName: 'workers' })
    await client.createGroup('jobs')
    await client.createProducer().addMany('jobs', numbered(10_495))
    await client.createProducer().addMany('jobs', numbered(1015), { delay: '1h' })
    const { view } = await boardOf(t, client)
    for (const [status, page] of Object.entries({ waiting: 1050, delayed: 102 })) {
      assert.deepEqual(
        (await view(status, page)).jobs.map(({ data }) => data),
        numbered(5, (page - 1) * 10),
      )
    }
    assert.equal((await view('waiting')).description, undefined)

    // A real one takes over 100,000 entries.
    const stats = await client.streamStats('jobs')
    stats.groups[0].isLagExact = false
    t.mock.method(client, 'streamStats', async () => stats)
    assert.match((await view('waiting')).description, /lower bound/)
    assert.match(await client.metrics({ streams: 'jobs' }), /^feedwire_group_lag_is_lower_bound\{.*\} 1$/m)
  })

  it('refuses an option that it does not know', async (t) => {
    const client = backend.connect(t)
    for (const options of [{ readonlyMode: true }, { readOnlyMode: 'true' }]) {
      assert.throws(() => new FeedwireAdapter(client, 'jobs', 'workers', options), { code: 'invalid_option' })
      assert.throws(() => new QueueAdapter(client, 'default', options), { code: 'invalid_option' })
    }
  })

  it('shows a group only while it exists, with its schedules', async (t) => {
    const client = backend.connect(t, { groupName: 'workers' })
    const { call, press, ask } = await boardOf(t, client)
    assert.deepEqual((await ask('latest')).queues, [])
    assert.deepEqual(await client.streams(), [])

    await client.createGroup('jobs')
    await client.schedules('jobs').set('nightly', { cron: '0 3 * * *', message: { n: 1 } })
    assert.deepEqual(
      (await groupAdapters(client)).map((one) => one.getName()),
      ['jobs (workers)'],
    )
    for (const options of [{ streams: undefined }, { stream: 'jobs' }, { readOnly: true }, { readOnlyMode: 'true' }]) {
      await assert.rejects(groupAdapters(client, options), { code: 'invalid_option' })
    }
    assert.equal((await call('GET', 'job-schedulers')).schedulers[0].pattern, '0 3 * * *')
    assert.equal((await press('job-schedulers/nightly/remove')).http, 204)
    assert.deepEqual(await client.schedules('jobs').list(), [])
    const server = await call('GET', 'redis/stats')
    assert.match(server.version, backend.isMemory ? /in memory/ : backend.name === 'acl' ? /NOPERM/ : /^\d/)

    await press('pause')
    assert.equal((await press('obliterate')).http, 200)
    assert.deepEqual((await ask('latest')).queues, [])
  })
})
