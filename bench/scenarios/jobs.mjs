import assert from 'node:assert/strict'
import { startPostgres } from '../../__test__/support/postgres-server.mjs'
import { startRedis } from '../../__test__/support/redis-server.mjs'
import { deferred } from '../../__test__/support/wait.mjs'
import { openFeedwire } from '../lib/clients.mjs'
import { JOB_LIBRARIES, QUEUE } from '../lib/job-libraries.mjs'
import { quantile } from '../lib/statistics.mjs'
import { inChunks } from '../lib/work.mjs'

const PEERS = Object.keys(JOB_LIBRARIES).slice(1)
const POSTGRES_TABLES = ['pgboss.job', 'graphile_worker._private_jobs']

/** Redis stores nothing on disk here, so Postgres does not wait for its disk either. */
async function startServers() {
  const { default: pg } = await import('pg')
  const undurable = { fsync: 'off', synchronous_commit: 'off', full_page_writes: 'off' }
  const [redis, postgres] = await Promise.all([startRedis(), startPostgres(undurable)])
  const database = new pg.Client(postgres.url)
  await database.connect()
  return {
    url: { redis: redis.url, postgres: postgres.url },
    redis,
    query: async (text) => (await database.query(text)).rows[0],
    stop: () => database.end().then(() => Promise.all([redis.stop(), postgres.stop()])),
  }
}

/** For each library, what its server holds: how many jobs wait, and how many results are kept. */
const STORED = {
  async feedwire({ redis }) {
    const client = await openFeedwire(redis.url)
    const { waiting, completed } = await client.queue(QUEUE).counts()
    await client.close()
    return { waiting, completed }
  },
  BullMQ: async ({ redis }) => ({
    waiting: await redis.cli('ZCARD', `bull:${QUEUE}:prioritized`),
    completed: await redis.cli('ZCARD', `bull:${QUEUE}:completed`),
  }),
  'pg-boss': ({ query }) =>
    query(`SELECT count(*) FILTER (WHERE state = 'created')::int AS waiting, count(output)::int AS completed
           FROM pgboss.job WHERE name = '${QUEUE}'`),
  'Graphile Worker': ({ query }) => query('SELECT count(*)::int AS waiting FROM graphile_worker.jobs'),
}

const contendersFor = (run) =>
  Object.fromEntries(
    Object.entries(JOB_LIBRARIES).map(([name, open]) => [
      name,
      async ({ url }) => {
        const library = await open(url)
        return { run: (workload) => run(library, workload), close: library.close }
      },
    ]),
  )

/** A scenario against BullMQ, and then against the fastest of all. Its outcome says what the server must hold. */
function comparing(title, scenario) {
  return {
    title,
    unit: 'job',
    rounds: 2,
    warmUp: 0.1,
    baseline: 'BullMQ',
    also: [{ title: `${title}, against the fastest peer`, baseline: PEERS, target: 2 }],
    // The libraries for Postgres need it.
    node: 'node-lts',
    startServer: startServers,
    async reset({ server }) {
      await server.redis.cli('FLUSHALL')
      for (const table of POSTGRES_TABLES) {
        if ((await server.query(`SELECT to_regclass('${table}') AS found`)).found)
          await server.query(`TRUNCATE ${table}`)
      }
    },
    async verify({ server, contender, outcome }) {
      for (const [state, count] of Object.entries(await STORED[contender](server))) {
        assert.equal(count, outcome[state] ?? 0, `${state} jobs of ${contender}`)
      }
    },
    ...scenario,
  }
}

/** @type {import('../lib/scenario.mjs').Scenario[]} */
export default [
  // The libraries' speeds lie far apart, so each adds for the same time. `count` is that time, in milliseconds.
  comparing('add jobs with priorities, 64 calls in flight', {
    target: 3,
    workload: ({ quick }) => ({ count: quick ? 50 : 1000 }),
    metric: { label: 'per second', better: 'higher', of: ({ seconds, outcome }) => outcome.count / seconds },
    contenders: contendersFor(async (library, { count: ms }) => {
      const deadline = performance.now() + ms
      let added = 0
      async function keepAdding() {
        while (performance.now() < deadline) await library.add(added++)
      }
      await Promise.all(Array.from({ length: 64 }, keepAdding))
      return { count: added, waiting: added }
    }),
  }),

  comparing('run a backlog of jobs with priorities, and keep their results', {
    target: 3,
    workload: ({ quick }) => ({ count: quick ? 300 : 10_000 }),
    metric: { label: 'per second', better: 'higher', of: ({ count, outcome }) => count / outcome.seconds },
    contenders: contendersFor(async (library, { count }) => {
      await inChunks(count, library.addMany)
      const [startedAt, handled, all] = [performance.now(), new Set(), deferred()]
      const stop = await library.work(100, ({ n }) => {
        if (handled.add(n).size === count) all.resolve()
        return { n }
      })
      await all.promise
      await stop()
      return { completed: count, seconds: (performance.now() - startedAt) / 1000 }
    }),
  }),

  comparing('from adding a job to its result, one at a time, median', {
    target: 1,
    workload: ({ quick }) => ({ count: quick ? 10 : 200 }),
    metric: { label: 'ms', better: 'lower', of: ({ outcome }) => outcome.median },
    contenders: contendersFor(async (library, { count }) => {
      const [stop, times] = [await library.work(1, ({ n }) => ({ n })), []]
      for (let n = 0; n < count; n++) {
        const startedAt = performance.now()
        await library.ask(n)
        times.push(performance.now() - startedAt)
      }
      await stop()
      return { completed: count, median: quantile(times, 0.5) }
    }),
  }),
]
