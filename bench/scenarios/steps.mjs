// Durable steps. DBOS's Postgres and Restate sync each commit to disk, so the like for like is `appendfsync always`.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { startPostgres } from '../../__test__/support/postgres-server.mjs'
import { startRedis } from '../../__test__/support/redis-server.mjs'
import { until } from '../../__test__/support/wait.mjs'
import { openFeedwire } from '../lib/clients.mjs'
import { quantile } from '../lib/statistics.mjs'
import {
  IN_FLIGHT,
  openDbos,
  openFeedwireSteps,
  openRestate,
  STEP_NAMES,
  startRestate,
} from '../lib/step-libraries.mjs'
import { keepInFlight } from '../lib/work.mjs'

const [SYNCED, DEFAULT] = ['feedwire, appendfsync always', "feedwire, Redis's default"]
const PEERS = ['DBOS', 'Restate']
/** Set it to 1000000 for the full size, which takes minutes. */
const SLEEPERS = Number(process.env.FEEDWIRE_BENCH_SLEEPERS ?? 20_000)

async function startServers() {
  const servers = await Promise.all([startRedis(), startRedis(), startPostgres(), startRestate()])
  await servers[0].cli('CONFIG', 'SET', 'appendonly', 'yes', 'appendfsync', 'always')
  await until(async () => /aof_rewrite_in_progress:0/.test(await servers[0].cli('INFO', 'persistence')))
  const [synced, plain, postgres, restate] = servers.map(({ url }) => url)
  return { url: { synced, plain, postgres, restate }, stop: () => Promise.all(servers.map((server) => server.stop())) }
}

/** Runs jobs for `ms`, since the libraries' speeds lie far apart. */
async function runFor(library, ms, inFlight) {
  const [startedAt, times] = [performance.now(), []]
  async function caller(_, n) {
    do {
      const addedAt = performance.now()
      assert.equal(await library.run(n), n + STEP_NAMES.length)
      times.push(performance.now() - addedAt)
    } while (performance.now() - startedAt < ms)
  }
  await Promise.all(Array.from({ length: inFlight }, caller))
  return { count: times.length, seconds: (performance.now() - startedAt) / 1000, median: quantile(times, 0.5) }
}

function threeSteps(open) {
  return async ({ url }) => {
    const library = await open(url)
    async function run({ count }) {
      const alone = await runFor(library, count / 2, 1)
      return { ...(await runFor(library, count, IN_FLIGHT)), alone: alone.median }
    }
    return { run, close: library.close }
  }
}

const LATENCY = { label: 'median ms', better: 'lower', of: ({ outcome }) => outcome.alone }
const ONE_AT_A_TIME = 'a job of three steps from its add to its result, one at a time'

async function openWorker(url, handler) {
  const [{ defineJob }, client] = [await import('feedwire'), await openFeedwire(url)]
  const job = defineJob({ name: 'measured' })
  await client.createWorker({ concurrency: 256 }).handle(job, handler).start()
  return { client, jobs: client.jobs(job) }
}

/** Gives the median time of a hundred steps, from step number `first` of a job. */
function stepsFrom(first) {
  return async ({ url }) => {
    const { client, jobs } = await openWorker(url, async (count, { step }) => {
      const times = []
      for (let n = 0; n < count; n++) {
        const startedAt = performance.now()
        await step.run('step', () => n)
        times.push(performance.now() - startedAt)
      }
      return { count, median: quantile(times.slice(-100), 0.5) }
    })
    async function run({ count }) {
      const medians = []
      // Both do the same number of steps in all, so both are as warm.
      for (let done = 0; done < count; done += first + 100)
        medians.push((await (await jobs.add(first + 100)).result()).median)
      return { median: quantile(medians, 0.5) }
    }
    return { run, close: () => client.close() }
  }
}

/** Puts jobs to sleep, and then measures the worker's heap and the server's time while nothing happens. */
async function sleeping({ url }) {
  const { client, jobs } = await openWorker(url, (_, { step }) => step.sleep('nap', '30d'))
  const serverMs = async () => {
    const seconds = (await client.info('cpu')).match(/(?<=used_cpu_(sys|user):)[\d.]+/g)
    return 1000 * (Number(seconds[0]) + Number(seconds[1]))
  }
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc')
  const heap = () => {
    collect()
    return process.memoryUsage().heapUsed
  }
  async function putToSleep(count) {
    const goal = (await client.queue('default').counts()).sleeping + count
    await keepInFlight({ count, inFlight: 1000 }, (n) => jobs.add(n))
    await until(async () => (await client.queue('default').counts()).sleeping === goal, {
      timeout: 600_000,
      interval: 100,
    })
  }
  async function run({ count, watchMs }) {
    const before = heap()
    await putToSleep(count)
    const [bytesEach, spent] = [Math.max(heap() - before, 0) / count, await serverMs()]
    await sleep(watchMs)
    return { count, bytesEach, serverShare: (100 * ((await serverMs()) - spent)) / watchMs }
  }
  return { run, close: () => client.close() }
}

/** @type {import('../lib/scenario.mjs').Scenario[]} */
export default [
  {
    title: `run jobs of three steps, ${IN_FLIGHT} in flight`,
    unit: 'job',
    rounds: 1,
    warmUp: 0.5,
    // `count` is a time, in milliseconds.
    workload: ({ quick }) => ({ count: quick ? 50 : 1000 }),
    metric: { label: 'per second', better: 'higher', of: ({ outcome }) => outcome.count / outcome.seconds },
    among: [SYNCED, ...PEERS],
    baseline: PEERS,
    target: 2,
    also: [
      {
        title: `run jobs of three steps, ${IN_FLIGHT} in flight, with no wait for the disk`,
        among: [DEFAULT, ...PEERS],
      },
      { title: ONE_AT_A_TIME, metric: LATENCY, target: 2 },
      { title: `${ONE_AT_A_TIME}, with no wait for the disk`, metric: LATENCY, among: [DEFAULT, ...PEERS] },
    ],
    node: 'node-lts',
    startServer: startServers,
    contenders: {
      [SYNCED]: threeSteps(({ synced }) => openFeedwireSteps(synced)),
      [DEFAULT]: threeSteps(({ plain }) => openFeedwireSteps(plain)),
      DBOS: threeSteps(({ postgres }) => openDbos(postgres)),
      Restate: threeSteps(({ restate }) => openRestate(restate)),
    },
    // Each job's result was checked as it came.
    verify: async ({ outcome }) => assert.ok(outcome.count >= IN_FLIGHT),
  },
  {
    title: "a job's step number 1,000, against its first",
    unit: 'step',
    rounds: 3,
    workload: ({ quick }) => ({ count: quick ? 1 : 3300 }),
    metric: { label: 'median ms', better: 'lower', of: ({ outcome }) => outcome.median },
    baseline: 'from step 1',
    target: 0.8,
    contenders: { 'from step 1,000': stepsFrom(1000), 'from step 1': stepsFrom(0) },
    verify: async ({ outcome }) => assert.ok(outcome.median > 0),
  },
  {
    title: `the worker's JavaScript heap for each of ${SLEEPERS.toLocaleString('en')} sleeping jobs`,
    unit: 'job',
    rounds: 1,
    workload: ({ quick }) => ({ count: quick ? 200 : SLEEPERS, watchMs: quick ? 50 : 2000 }),
    metric: { label: 'bytes', better: 'lower', of: ({ outcome }) => outcome.bytesEach },
    limit: 50,
    also: [
      {
        title: `the server's time beside ${SLEEPERS.toLocaleString('en')} sleeping jobs`,
        metric: { label: '% of a core', better: 'lower', of: ({ outcome }) => outcome.serverShare },
        limit: 1,
      },
    ],
    contenders: { feedwire: sleeping },
    verify: async ({ workload, outcome }) => assert.equal(outcome.count, workload.count),
  },
]
