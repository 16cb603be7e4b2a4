// Keys, timers, schedules, and work that is held or paused. `store…` runs on the release, `find…` only reads, and `use…` writes.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { consume, fail, hang } from '../../support/consuming.mjs'
import { until } from '../../support/wait.mjs'
import { CENTURY_MS } from './basic/values.mjs'

const BY_ACCOUNT = { orderBy: { key: 'account', onDead: 'hold' }, concurrency: 4 }
const NIGHTLY = { cron: '0 3 * * *', timeZone: 'Europe/Berlin', message: { job: 'report' }, missed: 'skip' }

/** An entry is named by its account's letter and its place there, as in `a1`. */
const entry = (name) => ({ account: name[0], name })
const namesOf = (entries) => entries.map(({ message }) => message.name)
const addAll = (client, stream, names) => client.createProducer().addMany(stream, names.map(entry))
const listed = async (client, stream, state) => namesOf(await client.group(stream, 'workers').list({ state }))
const statsOf = async (client, stream) => (await client.streamStats(stream)).groups[0]

export async function storeWork({ RetryLater }, client, connect) {
  await storeOrdered(client, connect)
  await storeLimited(client)
  await storePaused(RetryLater, client)
  await storeTimed(client)
}

/** Account a waits behind a retry, b behind a dead letter, and c behind an entry of a consumer that crashed. */
async function storeOrdered(client, connect) {
  const dying = await consume(client, 'ordered', { ...BY_ACCOUNT, retries: 0, handler: fail })
  await addAll(client, 'ordered', ['b1', 'b2'])
  await until(async () => (await statsOf(client, 'ordered')).dead === 1)
  await dying.consumer.close()

  const doomed = connect()
  const handler = ({ message }) => (message.name === 'a1' ? fail() : hang())
  await consume(doomed, 'ordered', { ...BY_ACCOUNT, groupConcurrency: 3, name: 'crashed', retryTime: '10s', handler })
  await addAll(client, 'ordered', ['a1', 'a2', 'c1', 'a3', 'c2'])
  await until(async () => (await statsOf(client, 'ordered')).held === 4)
  doomed.disconnect()
  await sleep(1000)
  await addAll(client, 'ordered', ['a4', 'c3', 'd1'])
}

/** The window is short, so that it has passed whenever the tests run. */
async function storeLimited(client) {
  const { consumer } = await consume(client, 'limited', { rateLimit: { max: 1, per: '10s', by: 'account' } })
  await addAll(client, 'limited', ['a1', 'a2', 'a3', 'b1'])
  await until(async () => (await statsOf(client, 'limited')).held === 2)
  await consumer.drain({ timeout: '1s' }).catch(() => {})
  await consumer.close()
}

async function storePaused(RetryLater, client) {
  await client.xGroupCreate('paused', 'workers', '0', { MKSTREAM: true })
  await client.group('paused', 'workers').pause()
  await addAll(client, 'paused', ['a1', 'a2'])

  const handler = () => Promise.reject(new RetryLater(CENTURY_MS, { pauseGroup: true }))
  const { consumer } = await consume(client, 'resting', { handler })
  await addAll(client, 'resting', ['a1'])
  await until(async () => (await statsOf(client, 'resting')).isPaused)
  await consumer.close()
  await addAll(client, 'resting', ['b1'])
}

async function storeTimed(client) {
  const producer = client.createProducer()
  await producer.add('timed', { job: 'once' }, { key: 'once', dedupeFor: CENTURY_MS, headers: { trace: 'abc' } })
  await producer.add('timed', { job: 'soon', at: new Date(0) }, { key: 'soon', delay: '1s', headers: { trace: 'def' } })
  await producer.add('timed', { job: 'far' }, { key: 'far', delay: CENTURY_MS })
  await client.schedules('scheduled').set('nightly', NIGHTLY)
  await client.schedules('scheduled').set('poll', { every: '1s', message: { job: 'poll' } })
}

export async function findWork(client) {
  assert.deepEqual(await listed(client, 'ordered', 'held'), ['b2', 'a2', 'a3', 'c2'])
  assert.deepEqual(await listed(client, 'ordered', 'retrying'), ['a1'])
  assert.deepEqual(await listed(client, 'ordered', 'dead'), ['b1'])
  assert.deepEqual(await listed(client, 'limited', 'held'), ['a2', 'a3'])
  for (const stream of ['paused', 'resting']) assert.equal((await statsOf(client, stream)).isPaused, true)

  const timers = await client.timers('timed').list()
  assert.deepEqual(
    timers.map(({ key, message, headers }) => [key, message, headers]),
    [
      ['soon', { job: 'soon', at: new Date(0) }, { trace: 'def' }],
      ['far', { job: 'far' }, undefined],
    ],
  )
  const [nightly, poll] = await client.schedules('scheduled').list()
  assert.deepEqual(nightly, { ...nightly, ...NIGHTLY, name: 'nightly' })
  assert.deepEqual([poll.name, poll.every, poll.message], ['poll', 1000, { job: 'poll' }])
}

export async function useOrdered(client) {
  const { seen, messages, consumer } = await consume(client, 'ordered', { ...BY_ACCOUNT, claimAfter: '2s' })
  const runsOf = (account) => namesOf(seen).filter((name) => name.startsWith(account))
  await messages(8)
  assert.deepEqual(runsOf('b'), [])
  await client.deadLetters('ordered', 'workers').replay()
  await messages(10)
  await consumer.close()
  assert.deepEqual(['a', 'b', 'c', 'd'].flatMap(runsOf).join(' '), 'a1 a2 a3 a4 b1 b2 c1 c2 c3 d1')
  assert.equal(await client.trimAcknowledged('ordered'), 10)
}

export async function useLimited(client) {
  const { seen, messages, consumer } = await consume(client, 'limited', {
    rateLimit: { max: 5, per: '10s', by: 'account' },
  })
  await messages(2)
  await consumer.close()
  assert.deepEqual(namesOf(seen), ['a2', 'a3'])
}

export async function usePaused(client) {
  const { seen, messages, consumer } = await consume(client, ['paused', 'resting'])
  await client.group('paused', 'workers').resume()
  await messages(2)
  assert.deepEqual(namesOf(seen), ['a1', 'a2'])
  await client.group('resting', 'workers').resume()
  await messages(3)
  await consumer.close()
  assert.deepEqual(namesOf(seen), ['a1', 'a2', 'b1'])
  assert.deepEqual(await listed(client, 'resting', 'retrying'), ['a1'])
}

export async function useTimed(client) {
  const producer = client.createProducer()
  const [{ id }] = await client.xRange('timed', '-', '+')
  assert.equal(await producer.add('timed', { job: 'twice' }, { key: 'once' }), id)

  const traces = []
  const timed = await consume(client, 'timed', { handler: (_data, _stream, { headers }) => traces.push(headers.trace) })
  assert.deepEqual(await timed.messages(2), [{ job: 'once' }, { job: 'soon', at: new Date(0) }])
  assert.deepEqual(traces, ['abc', 'def'])
  await timed.consumer.close()
  assert.equal(await producer.cancel('timed', 'far'), true)

  const scheduled = await consume(client, 'scheduled')
  await until(() => scheduled.seen.some(({ message }) => message.job === 'poll'))
  await scheduled.consumer.close()
}
