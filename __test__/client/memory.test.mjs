import assert from 'node:assert/strict'
import { it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient, defineJob } from 'feedwire'
import { consume, numbered } from '../support/consuming.mjs'
import { deferred } from '../support/wait.mjs'

function connect(t, target = 'memory://') {
  const client = createClient(target)
  t.after(() => client.close({ timeout: 0 }))
  return client
}

const fail = () => Promise.reject(new Error('down'))

it('keeps a private engine to a client and its duplicates, and shares a named one', async (t) => {
  const [client, named] = [connect(t), connect(t, 'memory://shared')]
  await client.createProducer().add('events', { n: 1 })
  await named.createProducer().add('named', { n: 1 })
  await named.close()
  const duplicate = client.duplicate().duplicate({ groupName: 'g' })
  t.after(() => duplicate.close())
  assert.equal(await duplicate.streamExists('events'), true)
  assert.equal(await connect(t).streamExists('events'), false)
  assert.equal(await connect(t, ' MEMORY://shared ').streamExists('named'), true)
  assert.equal(await connect(t, { url: 'memory://shared', db: 1 }).streamExists('named'), false)
})

it('does not move the clock past a first attempt that a busy event loop has held up', async (t) => {
  const client = connect(t)
  let attempts = 0
  await client.createConsumer({ group: 'workers' }).listen({
    name: 'jobs',
    executable() {
      if (++attempts > 1) return
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300)
      throw new Error('down')
    },
  })
  await Promise.all([client.createProducer().add('jobs', { n: 1 }), client.advanceTime('1h')])
  assert.equal(attempts, 2)
})

it('runs each default retry when the clock reaches it, and no sooner', async (t) => {
  const client = connect(t)
  const { seen, events } = await consume(client, 'jobs', { handler: fail })
  await client.createProducer().add('jobs', { n: 1 })
  const runsAfter = async (time) => client.advanceTime(time).then(() => seen.length)
  const runs = []
  for (const time of ['5s', '10s', '50s', '10s', '14m', '1m']) runs.push(await runsAfter(time))
  assert.deepEqual(runs, [1, 2, 2, 3, 3, 4])
  assert.equal(events['retry-failed'].length, 1)
})

it('runs chained retries in order within one advance, and waits for their handlers', async (t) => {
  const client = connect(t)
  const finished = []
  const handler = async (_data, stream, { attempt }) => {
    await sleep(attempt === 1 ? 0 : 120)
    finished.push(`${stream} ${attempt}`)
    throw new Error('down')
  }
  await consume(client, 'fast', { retries: 2, retryTime: '2m', handler })
  await consume(client, 'slow', { retries: 1, retryTime: '3m', handler })
  await Promise.all(['fast', 'slow'].map((stream) => client.createProducer().add(stream, { n: 1 })))
  await client.advanceTime('1h')
  assert.deepEqual(finished.slice(2), ['fast 2', 'slow 2', 'fast 3'])
})

it('ends neither the lease nor the time of a running handler', async (t) => {
  const client = connect(t)
  const gate = deferred()
  let signal
  const handler = (_data, _stream, context) => {
    signal = context.signal
    return gate.promise
  }
  const holder = await consume(client, 'jobs', { handler })
  await client.createProducer().add('jobs', { n: 0 })
  await holder.messages(1)
  const other = await consume(client, 'jobs')
  await client.advanceTime('2d')
  await client.createProducer().add('jobs', { n: 1 })
  assert.deepEqual(await other.messages(1), numbered(1, 1))
  assert.equal(signal.aborted, false)
  gate.resolve()
})

it("lets a disconnected consumer's lease run out", async (t) => {
  const client = connect(t)
  const crashing = client.duplicate()
  await client.createProducer().add('jobs', { n: 0 })
  await (await consume(crashing, 'jobs', { handler: () => deferred().promise })).messages(1)
  crashing.disconnect()
  const heir = await consume(client, 'jobs', { claimAfter: '1h' })
  await client.advanceTime('1h')
  assert.equal(heir.seen.length, 1)
})

it('waits for a job that a worker takes over just after its start', async (t) => {
  const [client, job] = [connect(t), defineJob({ name: 'report' })]
  const [crashing, started] = [client.duplicate(), deferred()]
  const hang = () => new Promise(() => started.resolve())
  await crashing.createWorker().handle(job, hang).start()
  const handle = await client.jobs(job).add()
  await started.promise
  crashing.disconnect()
  await client
    .createWorker()
    .handle(job, () => sleep(20))
    .start()
  await client.advanceTime('1m')
  assert.equal((await handle.status()).state, 'completed')
})

it('refuses a time that is not a duration', async (t) => {
  for (const by of ['1M', -1, undefined, NaN])
    await assert.rejects(connect(t).advanceTime(by), { code: 'invalid_option' })
})
