// What tracers see of jobs.
import { platform } from '#platform'
import type { Json } from '../core/json.js'
import type { NewJob } from './adder.js'
import type { Attempt } from './attempt.js'
import { splitAt } from './values.js'
import { outcomeOf, type Verdict } from './verdicts.js'

/** A tracer may give each of the jobs other `headers` as the call starts. */
export function traceAdd<Result>(
  { queue, name }: { queue: string; name: string },
  added: readonly NewJob[],
  add: () => Promise<Result>,
): Promise<Result> {
  const jobs = added.map(({ options }) => ({ headers: options?.headers }))
  return platform.observing.addJob.trace({ queue, name, jobs }, () => {
    for (const [at, job] of added.entries()) {
      const headers = jobs[at]?.headers
      if (headers !== job.options?.headers) job.options = { ...job.options, headers: headers as Json }
    }
    return add()
  })
}

/**
 * Calls `start` within a trace, with the function that ends it. The handler's promise cannot end it, since that
 * never settles if the job goes to sleep.
 */
export function traceAttempt(
  { queue, record, context }: Attempt,
  start: (end: (verdict: Verdict) => void) => void,
): void {
  const { id, tenant, attempt, headers } = context
  const isCleanup = record.of !== undefined
  const about = { queue, name: record.name, id, tenant, attempt, headers, isCleanup }
  const untilVerdict = () =>
    new Promise((resolve, reject) => {
      start((verdict) => ('thrown' in verdict ? reject(verdict.thrown) : resolve(outcomeOf(verdict))))
    })
  platform.observing.handleJob.trace(about, untilVerdict).catch(() => {
    // The worker hears of it from the verdict.
  })
}

/** `key` is the step's kind and name. */
export function traceStep<Result>(key: string, work: () => Result, action?: 'undo'): Result | Promise<Awaited<Result>> {
  const { step } = platform.observing
  if (!step.isWatched) return work()
  const [kind, name] = splitAt(key, ':')
  return step.trace({ name, kind: action ?? kind }, async (): Promise<Awaited<Result>> => await work())
}
