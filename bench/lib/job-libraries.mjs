// Each job library, set up as an expert would for jobs that have priorities and keep their results.
import { openFeedwire, openIoredis } from './clients.mjs'
import { smallMessage } from './work.mjs'

export const QUEUE = 'events'
const LEVELS = ['critical', 'high', 'normal', 'low']
const KEPT_SECONDS = 3600

const inputOf = (n) => ({ n, ...smallMessage(n) })
/** From 0, the most urgent. */
const levelOf = (n) => n % LEVELS.length

/**
 * Each takes the servers' `{ redis, postgres }`, and gives:
 *
 *   add(n), addMany(numbers)
 *   work(concurrency, handle)   starts a worker, and gives a function that stops it once every result is stored
 *   ask(n)                      adds a job, and resolves when it has ended
 *   close()
 */
export const JOB_LIBRARIES = {
  async feedwire({ redis }) {
    const { defineJob } = await import('feedwire')
    const client = await openFeedwire(redis)
    const event = defineJob({ name: 'event', queue: QUEUE })
    const jobs = client.jobs(event)
    const add = (n) => jobs.add(inputOf(n), { priority: LEVELS[levelOf(n)] })
    return {
      add,
      addMany: (numbers) => jobs.addMany(numbers.map((n) => ({ input: inputOf(n), priority: LEVELS[levelOf(n)] }))),
      async work(concurrency, handle) {
        const worker = client.createWorker({ concurrency }).handle(event, handle)
        await worker.start()
        return () => worker.close()
      },
      ask: async (n) => (await add(n)).result(),
      close: () => client.close(),
    }
  },

  async BullMQ({ redis }) {
    const { Queue, QueueEvents, Worker } = await import('bullmq')
    const connection = await openIoredis(redis, { maxRetriesPerRequest: null })
    const queue = new Queue(QUEUE, { connection })
    const optionsOf = (n) => ({ priority: levelOf(n) + 1, removeOnComplete: { age: KEPT_SECONDS } })
    const add = (n) => queue.add('event', inputOf(n), optionsOf(n))
    // Only a program that waits for results pays for their events.
    let events
    return {
      add,
      addMany: (numbers) =>
        queue.addBulk(numbers.map((n) => ({ name: 'event', data: inputOf(n), opts: optionsOf(n) }))),
      async work(concurrency, handle) {
        const worker = new Worker(QUEUE, async ({ data }) => handle(data), { connection, concurrency })
        await worker.waitUntilReady()
        return () => Promise.all([worker.close(), events?.close()]).then(() => (events = undefined))
      },
      async ask(n) {
        events ??= new QueueEvents(QUEUE, { connection, lastEventId: '0' })
        return (await add(n)).waitUntilFinished(events)
      },
      close: () => connection.quit(),
    }
  },

  async 'pg-boss'({ postgres }) {
    const { PgBoss } = await import('pg-boss')
    const boss = new PgBoss({ connectionString: postgres, useListenNotify: true, schedule: false })
    await boss.start()
    await boss.createQueue(QUEUE, { notify: true, deleteAfterSeconds: KEPT_SECONDS })
    const add = (n) => boss.send(QUEUE, inputOf(n), { priority: -levelOf(n) })
    return {
      add,
      addMany: (numbers) =>
        boss.insert(
          QUEUE,
          numbers.map((n) => ({ data: inputOf(n), priority: -levelOf(n) })),
        ),
      // It fetches and completes in batches, which is its fast way.
      async work(concurrency, handle) {
        const options = { batchSize: concurrency, burstWhenBatchFull: true, perJobResults: true }
        await boss.work(QUEUE, options, async (jobs) =>
          jobs.map(({ id, data }) => ({ id, status: 'completed', output: handle(data) })),
        )
        return () => boss.offWork(QUEUE, { wait: true })
      },
      // It has no way to wait for a job, so this asks without a pause.
      async ask(n) {
        const id = await add(n)
        for (;;) {
          const [job] = await boss.findJobs(QUEUE, { id })
          if (job.state === 'completed') return job.output
        }
      },
      close: () => boss.stop(),
    }
  },

  // It keeps no results, and so does less than the others.
  async 'Graphile Worker'({ postgres: connectionString }) {
    const { Logger, makeWorkerUtils, run } = await import('graphile-worker')
    const logger = new Logger(() => () => {})
    const utilities = await makeWorkerUtils({ connectionString, logger })
    await utilities.migrate()
    const add = (n) => utilities.addJob('event', inputOf(n), { priority: levelOf(n) })
    let runner
    return {
      add,
      addMany: (numbers) =>
        utilities.addJobs(numbers.map((n) => ({ identifier: 'event', payload: inputOf(n), priority: levelOf(n) }))),
      async work(concurrency, handle) {
        const batching = { localQueue: { size: 5 * concurrency }, completeJobBatchDelay: 0, failJobBatchDelay: 0 }
        runner = await run({
          connectionString,
          concurrency,
          logger,
          noHandleSignals: true,
          taskList: { event: (input) => void handle(input) },
          preset: { worker: concurrency > 1 ? batching : {} },
        })
        return () => runner.stop()
      },
      // Only the worker's own process hears that a job has ended.
      ask: (n) => Promise.all([new Promise((resolve) => runner.events.once('job:complete', resolve)), add(n)]),
      close: () => utilities.release(),
    }
  },
}
