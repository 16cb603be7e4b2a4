// Jobs of several tenants and priorities. Each has a waiter near the server and one far from it.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { defineJob } from 'feedwire'
import { until } from '../support/wait.mjs'
import { insist } from './insist.mjs'
import { Record } from './record.mjs'

/** Longer than any outage, so that every waiter can still find its answer. */
const KEEP = '10s'
const PRIORITIES = ['critical', 'high', 'normal', 'low']
const ENDS = ['job_failed', 'job_cancelled', 'job_expired']
/** The keys that are the queue's own, and no job's. */
const QUEUE_KEYS = /:jobs:soak$|:(jobs|bell|jobs:workers|jobs:handlers)$/

const task = defineJob({
  name: 'task',
  queue: 'soak',
  retries: 2,
  retryTime: 20,
  timeout: '3s',
  keep: { completed: KEEP, failed: KEEP },
})

const alwaysFails = (n) => n % 100 === 1
const isCancelled = (n) => n % 40 === 3
const mayExpire = (n) => n % 50 === 4

const recordsIn = (dir) => ({ completed: new Record(dir, 'jobs'), cleanedUp: new Record(dir, 'job-failures') })

export async function startWorker(client, dir) {
  const { completed, cleanedUp } = recordsIn(dir)
  async function handle({ n }, { attempt, signal, progress }) {
    if (alwaysFails(n) || (n % 50 === 2 && attempt === 1)) throw new Error('fails')
    progress(attempt)
    // The slowest outlast their first lease.
    if (isCancelled(n) || n % 25 === 0) await sleep(n % 1000 === 0 ? 1500 : 30, undefined, { signal })
    // No two attempts give the same output, so a job that ended twice would give its waiters different ones.
    return { n, mark: randomUUID() }
  }
  const worker = client.createWorker({ tenantConcurrency: 8, claimAfter: '1s', waitForServer: true })
  worker.on('completed', ({ output }) => completed.writeNumber(output.n))
  await worker.handle(task, handle, { onFailure: ({ n }) => cleanedUp.writeNumber(n) }).start()
}

export function beginJobs({ client, distant, server, patience }) {
  /** By number: the waiters' `answers`, and whether `cancel` gave true. */
  const added = new Map()
  const pending = []
  let keysLeft = []

  const answerOf = (job) =>
    job.result(patience).then(
      (output) => ({ output }),
      ({ code, cause }) => ({ code, error: cause?.message }),
    )

  async function follow(n, job) {
    const seen = {}
    added.set(n, seen)
    const answers = Promise.all([job, client.jobs(task).get(job.id)].map(answerOf))
    if (isCancelled(n)) seen.wasCancelled = await cancel(job)
    seen.answers = await answers
  }

  return {
    async addBeside(entry) {
      if (entry % 10 !== 5) return
      const n = (entry - 5) / 10
      const options = {
        tenant: `tenant-${n % 3 === 0 ? 0 : n % 31}`,
        priority: PRIORITIES[n % PRIORITIES.length],
        ...(n % 2 === 0 && { id: `job-${n}` }),
        ...(n % 20 === 7 && { delay: n % 500 }),
        ...(mayExpire(n) && { expiresIn: 5 }),
      }
      try {
        pending.push(follow(n, await distant.jobs(task).add({ n }, options)))
      } catch (error) {
        // Then the job may run or not.
        if (error.code !== 'outcome_unknown' && !error.retryable) throw error
      }
    },

    /** Workers must still be running, since they clear what is past its `keep`. */
    async end() {
      await Promise.all(pending)
      const areKeysGone = async () => {
        keysLeft = (await server.cli('KEYS', '*jobs:soak*')).filter((key) => !QUEUE_KEYS.test(key))
        return keysLeft.length === 0
      }
      // `judge` names them.
      await until(areKeysGone, { timeout: 60_000, interval: 250 }).catch(() => {})
    },

    judge() {
      const records = recordsIn(server.dir)
      const completions = countsOf(records.completed)
      const cleanUps = countsOf(records.cleanedUp)
      const where = (isFault) => [...added].flatMap(([n, seen]) => (isFault(n, seen.answers[0], seen) ? n : []))
      const tally = [undefined, ...ENDS].map(
        (end) => `${where((_, { code }) => code === end).length} ${end ?? 'completed'}`,
      )
      const faults = {
        unanswered: where((_, __, { answers }) => answers.some(({ code }) => code && !ENDS.includes(code))),
        'ended twice': where(
          (n, { output }, { answers }) => !isDeepStrictEqual(...answers) || completions.get(n) > (output ? 1 : 0),
        ),
        'ended wrongly': where((n, answer, { wasCancelled }) => !isRightEnd(n, answer, wasCancelled)),
        'without onFailure': where((n, { code }) => ENDS.includes(code) && !cleanUps.has(n)),
        'with a needless onFailure': where((n, { output }) => output && cleanUps.has(n)),
        'keys left': keysLeft,
      }
      return { summary: tally.join(', '), faults }
    },
  }
}

/** After a lost reply it asks again, and may then give false for a job that it has cancelled. */
function cancel(job) {
  return insist(() => job.cancel()).catch((error) =>
    error.code === 'outcome_unknown' ? cancel(job) : Promise.reject(error),
  )
}

function isRightEnd(n, { output, code, error }, wasCancelled) {
  if (wasCancelled || code === 'job_cancelled') return isCancelled(n) && code === 'job_cancelled'
  if (code === 'job_expired') return mayExpire(n)
  if (code === 'job_failed') return alwaysFails(n) || /stalled/.test(error)
  return output?.n === n && !alwaysFails(n)
}

function countsOf(record) {
  const counts = new Map()
  for (const { n } of record.read()) counts.set(n, (counts.get(n) ?? 0) + 1)
  return counts
}
