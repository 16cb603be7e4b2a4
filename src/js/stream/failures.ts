import { describeThrown, FeedwireError, isRetryLater, type RetryLater } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { Announcer } from './announcer.js'
import { type Attempt, type Failure, retriesBefore, type Source } from './attempt.js'
import type { Reporter } from './reporter.js'
import { SchemaError } from './schema.js'
import { storeError } from './stored-error.js'
import type { RetryTimeFunction } from './types.js'

/** How much of an error's text a dead letter keeps. */
const MAX_ERROR_LENGTH = 4096
const PLAIN_FAILURE = { isFatal: false, isShared: false, retryAfter: null, later: null }

export interface RetrySettings {
  retries: number
  retryTime: RetryTimeFunction | undefined
}

/** Describes each failed attempt to the core, which gives the verdict, and remembers it until that comes back. */
export class Failures {
  readonly #settings: RetrySettings
  readonly #gateway: Gateway
  readonly #reporter: Reporter
  readonly #announcer: Announcer
  /** By ticket. */
  readonly #unjudged = new Map<number, { attempt: Attempt; error: Error }>()
  /** The streams that a `RetryLater` has paused, by its ticket. */
  readonly #pausing = new Map<number, Source>()

  constructor(settings: RetrySettings, gateway: Gateway, reporter: Reporter, announcer: Announcer) {
    this.#settings = settings
    this.#gateway = gateway
    this.#reporter = reporter
    this.#announcer = announcer
  }

  report(attempt: Attempt, { thrown, isShared = false }: Failure): void {
    if (isRetryLater(thrown)) this.#reportLater(attempt, thrown, isShared)
    else this.#reportError(attempt, thrown, isShared)
  }

  /** The entry has stalled too often to be run again. */
  giveUp(attempt: Attempt): void {
    const message = 'stalled: consumers kept dying or hanging while they held this entry. See maxStalls.'
    this.#unjudged.set(attempt.ticket, { attempt, error: new FeedwireError('stalled', message) })
    this.#reporter.failed({ ...PLAIN_FAILURE, ticket: attempt.ticket, error: 'stalled', isFatal: true })
  }

  /** Whether a handler has paused the stream, and the core may still send entries that it took before. */
  isPausing(source: Source): boolean {
    return this.#pausing.size > 0 && [...this.#pausing.values()].includes(source)
  }

  /** `retriedAt` is given only for a dead letter. */
  onVerdict(ticket: number, retriedAt: number[] | null): void {
    const failure = this.#unjudged.get(ticket)
    this.#unjudged.delete(ticket)
    this.#pausing.delete(ticket)
    if (failure && retriedAt) this.#announcer.deadLetter(failure.attempt, failure.error, retriedAt)
  }

  #reportError(attempt: Attempt, thrown: unknown, isShared: boolean): void {
    const [{ ticket }, error, isFatal] = [attempt, thrown as Error, isUnrecoverable(thrown)]
    // First, so that a listener's `addAckMessage` comes before the verdict.
    this.#announcer.failure(attempt, error)
    this.#unjudged.set(ticket, { attempt, error })
    this.#reporter.failed({
      ticket,
      retryAfter: isFatal ? null : this.#askRetryTime(attempt, error),
      error: describeThrown(thrown).slice(0, MAX_ERROR_LENGTH),
      details: storeError(thrown),
      isFatal,
      isShared,
      later: null,
    })
  }

  /** With a time that is no duration it is an ordinary failure, whose error says so. */
  #reportLater(attempt: Attempt, { after: asked, pauseGroup: pausesGroup }: RetryLater, isShared: boolean): void {
    const { ticket, source } = attempt
    let after: number
    try {
      after = this.#gateway.ask('consumer.retryWait', ["RetryLater's time", judgeable(asked)])
    } catch (thrown) {
      this.#announcer.badRetryTime(attempt, thrown)
      this.#reportError(attempt, thrown, isShared)
      return
    }
    this.#reporter.failed({ ...PLAIN_FAILURE, ticket, error: '', isShared, later: { after, pausesGroup } })
    if (pausesGroup) this.#pausing.set(ticket, source)
  }

  /** If the function throws or gives no duration, the default times apply, so that the entry is still retried. */
  #askRetryTime(attempt: Attempt, error: Error): number | null {
    const [{ retries, retryTime }, number] = [this.#settings, retriesBefore(attempt) + 1]
    if (retryTime === undefined || number > retries) return null
    try {
      return this.#gateway.ask('consumer.retryWait', ["retryTime's result", judgeable(retryTime(number, error))])
    } catch (cause) {
      this.#announcer.badRetryTime(attempt, cause)
      return null
    }
  }
}

/** By its code, so that the class of another copy of feedwire counts too. */
export function isUnrecoverable(thrown: unknown): boolean {
  try {
    return (thrown as FeedwireError).code === 'unrecoverable' || thrown instanceof SchemaError
  } catch {
    return false
  }
}
