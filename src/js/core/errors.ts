import type { Code, Failure } from '../wire/gateway.js'
import type { Duration } from './types.js'

/** The stable name of a failure. Later releases may add codes, and never rename one. */
export type ErrorCode =
  | Code
  | 'stalled'
  | 'handler_timeout'
  | 'lease_lost'
  | 'unrecoverable'
  | 'retry_later'
  | 'job_failed'
  | 'job_cancelled'
  | 'job_expired'
  | 'job_not_found'

/** Every failure that feedwire reports. */
export class FeedwireError extends Error {
  override name = 'FeedwireError'
  readonly code: ErrorCode
  /** Whether the same call is safe to make again, and may then succeed. */
  readonly retryable: boolean

  constructor(code: ErrorCode, message: string, options: { retryable?: boolean; cause?: unknown } = {}) {
    super(message, 'cause' in options ? { cause: options.cause } : undefined)
    this.code = code
    this.retryable = options.retryable ?? false
  }
}

/** A failure of a feed store's call. */
export class StoreError extends FeedwireError {
  override name = 'StoreError'
  /** For `import`, the number of the row that stopped it, counted from 1. The rows before it were imported. */
  declare readonly row?: number
}

/**
 * Throw this from a handler to give up without the remaining retries. A job fails, and an entry becomes a dead letter.
 */
export class UnrecoverableError extends FeedwireError {
  override name = 'UnrecoverableError'

  constructor(message = 'The handler gave up on this entry.', options: { cause?: unknown } = {}) {
    super('unrecoverable', message, options)
  }
}

export interface RetryLaterOptions {
  /** Also pauses the whole queue, or the whole group on this stream, until then. That suits an HTTP 429. */
  pauseGroup?: boolean | undefined
  cause?: unknown
}

/**
 * Throw this from a handler to run its job or entry again after a time, as in `throw new RetryLater('30s')`. It does
 * not count as a failure, and spends no retry.
 */
export class RetryLater extends FeedwireError {
  override name = 'RetryLater'
  readonly after: Duration
  readonly pauseGroup: boolean

  constructor(after: Duration, options: RetryLaterOptions = {}) {
    super('retry_later', 'The handler asked for this entry to run again later.', { ...options, retryable: true })
    const isKnown = (name: string): boolean => name === 'pauseGroup' || name === 'cause'
    const areOptions =
      Object.prototype.toString.call(options) === '[object Object]' && Object.keys(options).every(isKnown)
    if (!areOptions || ![undefined, true, false].includes(options.pauseGroup)) {
      throw new FeedwireError(
        'invalid_option',
        'The options of RetryLater are pauseGroup, which is true or false, and cause. Give them in an object.',
      )
    }
    this.after = after
    this.pauseGroup = options.pauseGroup ?? false
  }
}

/** A handler can throw what cannot even be asked this. */
export function isRetryLater(thrown: unknown): thrown is RetryLater {
  try {
    return thrown instanceof RetryLater
  } catch {
    return false
  }
}

/**
 * Makes `instanceof` hold for the same class in another copy of this file: each entry point has one, and Jest
 * loads them again for each test file. A user's subclass keeps the ordinary rule.
 */
function shareAcrossCopies(kind: abstract new (...args: never) => FeedwireError, name: string): void {
  const mark = Symbol.for(`feedwire.${name}`)
  Object.defineProperty(kind.prototype, mark, { value: true })
  Object.defineProperty(kind, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      return this === kind ? mark in Object(value) : Function.prototype[Symbol.hasInstance].call(this, value)
    },
  })
}

shareAcrossCopies(FeedwireError, 'FeedwireError')
shareAcrossCopies(RetryLater, 'RetryLater')
shareAcrossCopies(StoreError, 'StoreError')
shareAcrossCopies(UnrecoverableError, 'UnrecoverableError')

export function toError({ code, message, retryable }: Failure, kind = FeedwireError): FeedwireError {
  return new kind(code, message, { retryable })
}

const UNSHOWN = 'a value that cannot be shown'

/** The text of anything that can be thrown, including values that cannot be turned into a string. */
export function describeThrown(thrown: unknown): string {
  try {
    const message = (thrown as { message?: unknown } | null | undefined)?.message
    if (typeof message === 'string' && message !== '') return message
    const isData = typeof thrown === 'object' && !(thrown instanceof Error)
    return isData ? (JSON.stringify(thrown) ?? UNSHOWN) : String(thrown)
  } catch {
    return UNSHOWN
  }
}
