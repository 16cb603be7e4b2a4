// The adapter, through bull-board's own HTTP API.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { it } from 'node:test'
import { createBullBoard } from '@bull-board/api'
import { ExpressAdapter } from '@bull-board/express'
import express from 'express'
import { UnrecoverableError } from 'feedwire'
import { FeedwireAdapter, groupAdapters } from 'feedwire/bull-board'
import { forEachBackend } from '../support/backends.mjs'
import { consume, numbered } from '../support/consuming.mjs'
import { deferred, until } from '../support/wait.mjs'

const QUEUE = encodeURIComponent('jobs (workers)')

async function startBoard(t, client, adapter = new FeedwireAdapter(client, 'jobs', 'workers')) {
  const serverAdapter = new ExpressAdapter()
  createBullBoard({ serverAdapter, queues: [adapter], options: { validateResponses: true } })
  const server = express().use(serverAdapter.getRouter()).listen(0, '127.0.0.1')
  await once(server, 'listening')
  t.after(() => server.close())
  async function call(method, path, body = method === 'GET' ? undefined : {}) {
    const headers = { connection: 'close', 'content-type': 'application/json' }
    const url = `http://127.0.0.1:${server.address().port}/api/${path}`
    const response = await fetch(url, { method, headers, body: JSON.stringify(body) })
    return { ...JSON.parse((await response.text()) || '{}'), http: response.status }
  }
  const ask = (status, page = 1) =>
    call('GET', `queues?activeQueue=${QUEUE}&status=${status}&page=${page}&jobsPerPage=10`)
  return {
    adapter,
    call,
    ask,
    view: async (status, page) => (await ask(status, page)).queues[0],
    press: (path, method = 'PUT', body = {}) => call(method, `queues/${QUEUE}/${path}`, body),
  }
}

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
    const board = await startBoard(t, client)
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
      ['unread (paused)', { file: '<3000 bytes>', parts: [{ file: '<9 bytes>', at: new Date(0).toJSON() }] }],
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
    for (const id of [ids.dead, ids.retrying]) assert.equal((await group.explain(id)).state, 'done')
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

  it('pages far into a list, up to its limit', async (t) => {
    const client = backend.connect(t, { groupName: 'workers' })
    await client.createGroup('jobs')
    await client.createProducer().addMany('jobs', numbered(1015))
    await client.createProducer().addMany('jobs', numbered(1015), { delay: '1h' })
    const { view, ask } = await startBoard(t, client)
    for (const status of ['waiting', 'delayed']) {
      assert.deepEqual(
        (await view(status, 102)).jobs.map(({ data }) => data),
        numbered(5, 1010),
      )
    }
    assert.match((await ask('waiting', 1001)).message, /first 10,000/)
  })

  it('shows a group only while it exists, with its schedules', async (t) => {
    const client = backend.connect(t, { groupName: 'workers' })
    const { call, press, ask } = await startBoard(t, client)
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
