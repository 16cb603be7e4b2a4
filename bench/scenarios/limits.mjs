// What limits and retries cost, with empty handlers, as ratios to consuming the same entries in order by key.
import assert from 'node:assert/strict'
import { GROUP } from '../lib/backlogs.mjs'
import { openFeedwire } from '../lib/clients.mjs'
import { distantServer } from '../lib/distance.mjs'
import { smallMessage } from '../lib/work.mjs'

const STREAM = 'events'
const ORDERED = 'orderBy'
const CONCURRENCY = 16
const FAR_MS = 40
const PER_SECOND = { label: 'per second', better: 'higher', of: ({ outcome }) => outcome.count / outcome.seconds }

async function fill(server, count, keys) {
  await server.cli('FLUSHALL')
  const client = await openFeedwire(server.url)
  for (let at = 0; at < count; at += 500) {
    const message = (_, n) => ({ ...smallMessage(at + n), key: `k${(at + n) % keys}` })
    await client.createProducer().addMany(STREAM, Array.from({ length: Math.min(500, count - at) }, message))
  }
  await client.close()
}

/** Times a consumer from its start until `count` entries have succeeded, or have been reported as `event`. */
async function timeConsumer(client, count, { failsOnce, event, ...options }) {
  const consumer = client.createConsumer({ group: GROUP, ...options })
  const [startedAt, failure] = [performance.now(), new Error('down')]
  let ended = 0
  await new Promise((resolve, reject) => {
    const end = () => ++ended === count && resolve()
    async function executable(_entry, _stream, { attempt }) {
      if (failsOnce && attempt === 1) throw failure
      if (!event) end()
    }
    if (event) consumer.on(event, end)
    consumer.listen({ name: STREAM, executable }).catch(reject)
  })
  const seconds = (performance.now() - startedAt) / 1000
  await consumer.close()
  return { count: ended, seconds }
}

function consuming(options, roundTrip) {
  return async ({ url, workload }) => {
    const client = await openFeedwire(roundTrip ? workload.urls[roundTrip] : url)
    return { run: ({ count }) => timeConsumer(client, count, options), close: () => client.close() }
  }
}

/** @returns {import('../lib/scenario.mjs').Scenario} */
function scenario({ count, keys, ...rest }) {
  return {
    unit: 'entry',
    baseline: ORDERED,
    rounds: 2,
    metric: PER_SECOND,
    workload: ({ quick }) => ({ count: quick ? 300 : count }),
    reset: ({ server, workload }) => fill(server, workload.count, keys),

    async verify({ server, workload, outcome }) {
      assert.deepEqual([outcome.count, (await server.cli('XPENDING', STREAM, GROUP))[0]], [workload.count, 0])
      return outcome.count
    },
    ...rest,
  }
}

const near = (options) => consuming({ concurrency: CONCURRENCY, ...options })
const against = (name) => [name, ORDERED]

/** Has the whole stream held behind its first entry, and then trims it. */
async function holdAndTrim({ server, workload, contender }) {
  await fill(server, workload.count, 1)
  if (contender === ORDERED) return
  const client = await openFeedwire(server.url)
  const consumer = client.createConsumer({ group: GROUP, orderBy: 'key', concurrency: 2, retryTime: '1h' })
  await consumer.listen({ name: STREAM, executable: () => Promise.reject(new Error('down')) })
  await consumer.drain()
  await consumer.close()
  await server.cli('XTRIM', STREAM, 'MAXLEN', 0)
  await client.group(STREAM, GROUP).retryNow()
  await client.close()
}

export default [
  scenario({
    title: `consume under a rate limit for each of 1,000 values, far above the load, ${CONCURRENCY} at once`,
    count: 30_000,
    keys: 1000,
    target: 0.6,
    among: against('rateLimit'),
    contenders: {
      rateLimit: near({ rateLimit: { max: 100_000, per: '1s', by: 'key' } }),
      groupConcurrency: near({ groupConcurrency: CONCURRENCY }),
      'failing once': near({ failsOnce: true, retryTime: 0 }),
      [ORDERED]: near({ orderBy: 'key' }),
    },
    also: [
      { title: `consume under a groupConcurrency of ${CONCURRENCY}`, among: against('groupConcurrency'), target: 0.6 },
      { title: 'consume entries that each fail once', among: against('failing once'), target: 0.3 },
    ],
  }),
  scenario({
    title: `consume under a limit of 10,000 a second, one at a time, with a round trip of ${FAR_MS} ms`,
    count: 5000,
    keys: 1,
    target: 0.5,
    warmUp: 0,
    ...distantServer([FAR_MS]),
    contenders: {
      rateLimit: consuming({ rateLimit: { max: 10_000, per: '1s' } }, FAR_MS),
      [ORDERED]: consuming({ orderBy: 'key' }, FAR_MS),
    },
  }),
  scenario({
    title: 'report 50,000 held entries that were trimmed as lost',
    count: 50_000,
    target: 0.5,
    rounds: 1,
    warmUp: 0,
    reset: holdAndTrim,
    contenders: { trimmed: near({ orderBy: 'key', event: 'entry-lost' }), [ORDERED]: near({ orderBy: 'key' }) },
  }),
]
