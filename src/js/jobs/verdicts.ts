// How an attempt's end is told to `lua/settle.lua`.

import { isRetryLater } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { JobOutcome } from '../metrics/tally.js'
import { isUnrecoverable } from '../stream/failures.js'
import type { Judged } from './definition.js'

export type Verdict =
  | { is: 'complete'; output: string }
  | { is: 'fail'; thrown: unknown }
  | { is: 'retry'; thrown: unknown; wait: number }
  | { is: 'later'; wait: number; pausesQueue?: boolean }
  | { is: 'sleep'; dueAt: number | undefined; signals: string[] }

/** The attempt has neither succeeded nor failed, and is due again at once. */
export const INTERRUPTED: Verdict = { is: 'later', wait: 0 }

const OUTCOMES = {
  complete: 'completed',
  fail: 'failed',
  retry: 'failed',
  later: 'postponed',
  sleep: 'sleeping',
} as const

/** What metrics and traces call it. */
export function outcomeOf(verdict: Verdict): JobOutcome {
  return verdict === INTERRUPTED ? 'interrupted' : OUTCOMES[verdict.is]
}

const MIN_CLEANUP_RETRIES = 3

/** An `undo` or an `onFailure` is retried even where its job is not. */
export function retriesOf({ retries }: Judged, isCleanup: boolean): number {
  return isCleanup ? Math.max(retries, MIN_CLEANUP_RETRIES) : retries
}

export interface Failure {
  thrown: unknown
  /** How many there have been, with this one. */
  count: number
  retries: number
}

export function judgeFailure(gateway: Gateway, judged: Judged, { thrown, count, retries }: Failure): Verdict {
  const parse = (name: string, time: unknown) => gateway.ask('consumer.retryWait', [name, judgeable(time)])
  if (isRetryLater(thrown)) {
    try {
      return { is: 'later', wait: parse("RetryLater's time", thrown.after), pausesQueue: thrown.pauseGroup }
    } catch (badTime) {
      return judgeFailure(gateway, judged, { thrown: badTime, count, retries })
    }
  }
  if (count > retries || isUnrecoverable(thrown)) return { is: 'fail', thrown }

  const { retryTime, name } = judged.definition
  let asked: number | null = null
  try {
    if (typeof retryTime === 'function') asked = parse("retryTime's result", retryTime(count, thrown as Error))
  } catch (cause) {
    // The default times apply, so that the job is still retried.
    gateway.log.failure('retry_time', cause, { job: name })
  }
  return { is: 'retry', thrown, wait: gateway.ask('job.retryWait', [{ ...judged.data, retries }, count, asked]) ?? 0 }
}
