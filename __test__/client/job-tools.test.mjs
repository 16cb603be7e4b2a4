// What the command line, the board, metrics and traces show of jobs.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { after, before, describe, it } from 'node:test'
import { SpanStatusCode, trace } from '@opentelemetry/api'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { createClient, defineJob, RetryLater } from 'feedwire'
import { QueueAdapter } from 'feedwire/bull-board'
import { instrument } from 'feedwire/otel'
import { startBoard } from '../support/board.mjs'
import { runCli } from '../support/cli.mjs'
import { skipWithout } from '../support/programs.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const report = defineJob({ name: 'report', retries: 1, retryTime: '1h' })
const mail = defineJob({ name: 'mail' })

/** By the state that each leaves its job in. */
const ACTS = {
  completed: () => ({ pages: 3, file: Buffer.alloc(5) }),
  failed: () => Promise.reject(Object.assign(new Error('No such report'), { code: 'unrecoverable' })),
  retrying: () => Promise.reject(new Error('down')),
  sleeping: async ({ step }) => (await step.waitFor('approved', { timeout: '1d' })).data,
  running({ progress, signal }) {
    progress(40)
    return new Promise((resolve) => signal.addEventListener('abort', resolve))
  },
}

const stateOf = async (job) => (await job.status()).state
const reaches = (job, state) => until(async () => (await stateOf(job)) === state)

/** A job in each state but `expired`, whose id is that state. */
async function inEveryState(t, options) {
  const client = createClient({ logger: false, ...options })
  t.after(() => client.close({ timeout: 0 }))
  const reports = client.jobs(report)
  await client
    .createWorker()
    .handle(report, (act, context) => ACTS[act](context))
    .start()
  for (const id of Object.keys(ACTS)) await reaches(await reports.add(id, { id, tenant: 'north' }), id)
  await until(async () => (await reports.get('running').status()).progress)
  await reports.add('completed', { id: 'delayed', delay: '1h', priority: 'high' })
  await (await reports.add('completed', { id: 'cancelled', delay: '1h' })).cancel()
  await client.jobs(mail).add({ to: 'reader' }, { id: 'waiting' })
  return { client, reports }
}

describe('the command line, for jobs', () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  after(() => server.stop())

  async function setUp(t, keyPrefix) {
    const run = (...args) => runCli([...args, '--prefix', keyPrefix], { REDIS_URL: server.url })
    const json = async (...args) => JSON.parse((await run(...args, '--json')).stdout)
    return { run, json, ...(await inEveryState(t, { url: server.url, keyPrefix })) }
  }

  it('counts, lists and shows jobs', async (t) => {
    const { run, json, client } = await setUp(t, 'shown:')
    assert.deepEqual(await json('queues'), ['default'])
    assert.match((await run('job', 'stats')).stdout, /^default: 1 worker\n.*\nreport +1 +0 +1 +1 +1 +1 +1 +1 +0 +0\n$/s)
    const listed = await json('job', 'list')
    assert.deepEqual([listed.length, listed.filter(({ id, state }) => id !== state)], [8, []])
    assert.match((await run('job', 'show', 'waiting')).stdout, /is waiting: no live worker handles.*"to":"reader"/s)
    assert.match((await run('job', 'show', 'sleeping')).stdout, /approved: waits for the signal approved until 2/)
    assert.deepEqual((await json('job', 'show', 'completed')).output, { pages: 3, file: { base64: 'AAAAAAA=' } })

    await client.jobs(mail).add(null, { id: '\u001b[2J' })
    const cut = await run('job', 'list', '--state', 'waiting', '--limit', '1')
    assert.match(cut.stderr, /add --state waiting --offset 1\n/)
    assert.match((await run('job', 'list', '--state', 'waiting', '--offset', '1')).stdout, /^\\u001b\[2J +mail/m)
  })

  it('shows an ended job as neither due nor waiting, and when its undone step had completed', async (t) => {
    const { run, client } = await setUp(t, 'ended:')
    const order = defineJob({ name: 'order', queue: 'orders' })
    const worker = client.createWorker().handle(order, async (_input, { step }) => {
      await step.run('charge', () => {}, { undo() {} })
      await step.sleep('pack', '1d')
    })
    await worker.start()
    const job = await client.jobs(order).add(null, { id: 'A1' })
    await reaches(job, 'sleeping')
    assert.match((await run('job', 'show', 'A1')).stdout, /^ {2}due /m)
    await job.cancel()
    await worker.drain()

    const { stdout } = await run('job', 'show', 'A1')
    assert.match(stdout, /charge: completed at 2.*, and was undone\n {2}pack: was still waiting when the job ended\n$/)
    assert.doesNotMatch(stdout, /^ {2}due /m)
  })

  it('cancels, retries and signals a job by its id, and refuses an id that two kinds have', async (t) => {
    const { run, client, reports } = await setUp(t, 'steered:')
    assert.equal((await run('job', 'cancel', 'running')).stdout, 'The job running (report) was cancelled.\n')
    assert.equal(await stateOf(reports.get('running')), 'cancelled')
    await Promise.all([run('job', 'retry', 'cancelled'), run('job', 'retry', 'delayed')])
    await Promise.all(['cancelled', 'delayed'].map((id) => reaches(reports.get(id), 'completed')))
    await run('job', 'send', 'sleeping', 'approved', '{"by":"post"}')
    assert.deepEqual(await reports.get('sleeping').result(), { by: 'post' })

    await client.jobs(mail).add(null, { id: 'retrying' })
    for (const [args, exitCode, message] of [
      [['cancel', 'completed'], 1, /is completed, and was not cancelled/],
      [['cancel', 'retrying'], 1, /--name mail; --queue default --name report/],
      [['show', 'nobody'], 1, /no job "nobody"/],
      [['stats', '--queue', 'other'], 1, /one of: default/],
      [['send', 'sleeping'], 2, /takes <id> <signal>/],
      [['send', 'sleeping', 'approved', 'post'], 2, /must be JSON/],
    ]) {
      const { code, stderr } = await run('job', ...args)
      assert.deepEqual([code, message.test(stderr)], [exitCode, true], stderr)
    }
    await run('job', 'cancel', 'retrying', '--name', 'mail')
    const states = await Promise.all([mail, report].map((kind) => stateOf(client.jobs(kind).get('retrying'))))
    assert.deepEqual(states, ['cancelled', 'retrying'])
  })
})

describe('bull-board, for jobs', () => {
  async function setUp(t) {
    const { client, reports } = await inEveryState(t, { url: 'memory://' })
    return { client, reports, ...(await startBoard(t, new QueueAdapter(client))) }
  }

  it('has each job on one tab, with its name, priority, progress, result and steps', async (t) => {
    const { view, adapter } = await setUp(t)
    const tabs = {}
    for (const [tab, count] of Object.entries((await view('latest')).counts)) {
      tabs[tab] = (await view(tab)).jobs
      assert.equal(tabs[tab].length, count)
    }
    assert.deepEqual(
      Object.fromEntries(Object.entries(tabs).map(([tab, jobs]) => [tab, jobs.map(({ name }) => name)])),
      {
        active: ['report'],
        waiting: ['mail (no_handler)'],
        'waiting-children': ['report (sleeping)'],
        completed: ['report'],
        failed: ['report (failed)', 'report (cancelled)'],
        delayed: ['report (retrying)', 'report (delayed, high priority)'],
      },
    )
    assert.deepEqual([tabs.active[0].progress, tabs.active[0].groupId], [40, 'north'])
    assert.deepEqual(tabs.completed[0].returnValue, { pages: 3, file: '<5 bytes>' })
    assert.equal(tabs.failed[0].failedReason, 'No such report')
    assert.match((await adapter.getJobLogs(tabs['waiting-children'][0].id))[0], /waits for the signal approved/)
  })

  it("retries, promotes and cancels, and an old job's buttons do not reach the next of its id", async (t) => {
    const { client, reports, view, press } = await setUp(t)
    const pressOn = async ({ id }, button) => (await press(`${encodeURIComponent(id)}/${button}`)).http
    const [[, cancelled], [retrying], [completed]] = await Promise.all(
      ['failed', 'delayed', 'completed'].map(async (tab) => (await view(tab)).jobs),
    )
    assert.deepEqual([await pressOn(cancelled, 'retry'), await pressOn(retrying, 'clean')], [204, 204])
    await press('promote')
    await Promise.all(['cancelled', 'delayed'].map((id) => reaches(reports.get(id), 'completed')))
    assert.equal(await stateOf(reports.get('retrying')), 'cancelled')

    const next = await reports.add('completed', { id: 'completed', delay: '1h' })
    assert.deepEqual([await pressOn(completed, 'clean'), await stateOf(next)], [404, 'delayed'])

    const odd = await client.jobs(mail).add(null, { id: '50%|~25' })
    assert.equal(await pressOn((await view('waiting')).jobs[1], 'clean'), 204)
    assert.equal(await stateOf(odd), 'cancelled')
    await press('empty')
    assert.equal((await client.queue('default').counts()).waiting, 0)
  })
})

describe('metrics and traces of jobs', () => {
  it('counts by kind', async (t) => {
    const { client, reports } = await inEveryState(t, { url: 'memory://' })
    await reports.add('running', { id: 'running' })
    await client.multi().addJob(mail, null).exec()
    const input = await client.metrics()
    const [ofReport, ofMail] = ['report', 'mail'].map((name) => `queue="default",name="${name}"`)
    const samples = [
      `jobs_added_total{${ofReport}} 7`,
      `jobs_added_total{${ofMail}} 2`,
      `jobs_deduplicated_total{${ofReport}} 1`,
      `job_attempts_total{${ofReport},outcome="completed"} 1`,
      `job_attempts_total{${ofReport},outcome="failed"} 2`,
      `job_attempts_total{${ofReport},outcome="sleeping"} 1`,
      `job_duration_seconds_count{${ofReport}} 4`,
      `jobs{${ofReport},state="running"} 1`,
      `jobs{${ofMail},state="waiting"} 2`,
      'queue_workers{queue="default"} 1',
    ]
    assert.deepEqual(
      samples.filter((sample) => !input.includes(`feedwire_${sample}\n`)),
      [],
    )
    await t.test(
      'in a form that promtool accepts',
      { skip: skipWithout('promtool', 'It comes with Prometheus.') },
      () => {
        execFileSync('promtool', ['check', 'metrics'], { input })
      },
    )

    const watcher = client.duplicate()
    t.after(() => watcher.close())
    for (const bad of [5, { queue: 'a' }, { queues: [''] }]) await assert.rejects(watcher.metrics(bad), /takes only/)
    assert.doesNotMatch(await watcher.metrics(), /^feedwire/m)
    assert.match(await watcher.metrics({ queues: 'default' }), /^feedwire_jobs\{.*state="waiting"\} 2$/m)
  })

  const exporter = new InMemorySpanExporter()
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register()

  function startTracing(t) {
    exporter.reset()
    const [client, stop] = [createClient({ url: 'memory://', logger: false }), instrument()]
    t.after(() => client.close().then(stop))
    return client
  }

  /** Each span's name, after its parent's. */
  function lineage() {
    const spans = exporter.getFinishedSpans()
    const parentOf = (span) => spans.find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId)
    return spans.map((span) => `${parentOf(span)?.name ?? ''} > ${span.name}`)
  }

  it('joins the add, each attempt, each step and the cleanup in one trace', async (t) => {
    const client = startTracing(t)
    const troubles = [new RetryLater(1), new Error('down'), new Error('still down')]
    const query = () => trace.getTracer('test').startSpan('query').end()
    async function handler(_input, { step }) {
      await step.run('charge', query, { undo() {} })
      await step.sleep('cool off', '1m')
      throw troubles.shift()
    }
    await client.createWorker().handle(report, handler).start()
    const job = await client.jobs(report).add(null, { tenant: 'north' })
    await client.advanceTime('2h')
    await until(() => lineage().includes('send report > clean up report'))

    assert.deepEqual(
      new Set(lineage()),
      new Set([
        ' > send report',
        'send report > process report',
        'process report > run charge',
        'run charge > query',
        'process report > sleep cool off',
        'send report > clean up report',
        'clean up report > undo charge',
      ]),
    )
    const attempts = exporter.getFinishedSpans().filter(({ name }) => name === 'process report')
    assert.deepEqual(
      attempts.map(({ attributes, status }) =>
        status.code === SpanStatusCode.ERROR ? status.message : attributes['messaging.feedwire.outcome'],
      ),
      ['sleeping', 'postponed', 'down', 'still down'],
    )
    for (const { attributes } of attempts) assert.equal(attributes['messaging.message.id'], job.id)
  })

  it('carries the trace through addMany and a transaction, beside the headers that were given', async (t) => {
    const client = startTracing(t)
    await client
      .createWorker()
      .handle(mail, (_input, { headers }) => Object.keys(headers).sort().join())
      .start()
    const jobs = await client.jobs(mail).addMany([{}, { headers: { own: 'a' } }])
    jobs.push(...(await client.multi().addJob(mail, null).exec()))
    assert.deepEqual(await Promise.all(jobs.map((job) => job.result())), [
      'traceparent',
      'own,traceparent',
      'traceparent',
    ])
    assert.deepEqual(lineage().toSorted(), [
      ...Array(2).fill(' > send mail'),
      ...Array(3).fill('send mail > process mail'),
    ])
  })
})
