import { platform } from '#platform'
import { FeedwireError } from '../core/errors.js'
import { Abortable, type Attempt, Context, type Failure, retriesBefore, type Source } from './attempt.js'
import { Backlog } from './backlog.js'
import { Batch } from './batch.js'
import { headersOf } from './codec.js'
import { conform } from './schema.js'
import type { BatchStreamToListen, StreamToListen } from './types.js'

/** The longest delay that `setTimeout` keeps. */
const MAX_TIMER = 2 ** 31 - 1
/** With no `handlerTimeout`, a handler that runs for this long is logged. */
const SLOW_AFTER_MS = 15 * 60_000

export interface RunnerSettings {
  group: string
  concurrency: number
  handlerTimeout: number | null
  isRateLimited: boolean
}

export interface RunnerHooks {
  /** Only under a rate limit. */
  starting(attempt: Attempt): void
  retrying(attempt: Attempt): void
  succeeded(attempt: Attempt): void
  failed(attempt: Attempt, failure: Failure): void
  /** Runs `work`, which ends the attempts of one batch. */
  together(work: () => void): void
  /** A batch handler has called `fail` after it had ended. */
  failedLate(source: Source): void
  /** They have ended after `interrupt`, or come behind an attempt that has not succeeded. */
  handBack(attempts: Attempt[]): void
  /** It has run for `ms`, and goes on. */
  slow(attempt: Attempt, ms: number): void
  /** A slot is free, and there is nothing to put in it. */
  starved(): void
}

/** Runs handlers, up to `concurrency` at once and each for up to `handlerTimeout` if there is one. */
export class Runner {
  readonly backlog = new Backlog()
  readonly #settings: RunnerSettings
  readonly #hooks: RunnerHooks
  /** The running attempts, by slot. */
  readonly #slots: (Attempt | undefined)[] = []
  readonly #freeSlots: number[] = []
  readonly #overdueAfter: number
  /** The attempts that have been logged as slow. */
  readonly #slow = new WeakSet<Attempt>()
  #timer: ReturnType<typeof setTimeout> | undefined
  #isInterrupted = false

  constructor(settings: RunnerSettings, hooks: RunnerHooks) {
    this.#settings = settings
    this.#hooks = hooks
    this.#overdueAfter = settings.handlerTimeout ?? SLOW_AFTER_MS
  }

  /** Starts as many attempts as there are free slots. */
  fill(): void {
    while (this.#hasFreeSlot()) {
      const attempt = this.backlog.next()
      if (attempt === undefined) return
      this.#work(this.#freeSlots.pop() ?? this.#slots.length, attempt)
    }
  }

  /** The attempts in each slot that is taken. */
  running(): (readonly Attempt[])[] {
    return this.#slots.flatMap((attempt) => (attempt ? [attempt.batch?.attempts ?? [attempt]] : []))
  }

  /** Signals the running attempts that match. They keep their slots until they end, and nothing follows them. */
  abort(matches: (attempt: Attempt) => boolean, reason: Error): void {
    const prefetches = new Set(
      this.#slots.flatMap((attempt) => (attempt?.prefetch && matches(attempt) ? attempt.prefetch : [])),
    )
    if (prefetches.size > 0)
      this.#hooks.handBack(this.backlog.prefetches.remove(({ prefetch }) => prefetches.has(prefetch)))
    for (const attempt of this.#slots) {
      if (attempt && (attempt.batch?.attempts ?? [attempt]).some(matches)) abortHandler(attempt, reason)
    }
  }

  /** Signals all running attempts. However they end from now on, they have neither succeeded nor failed. */
  interrupt(reason: Error): void {
    this.#isInterrupted = true
    this.abort(() => true, reason)
  }

  /** Signals all running attempts, and ignores however they end. */
  abandon(reason: Error): void {
    clearTimeout(this.#timer)
    this.backlog.remove(() => true)
    for (const attempt of this.#slots.splice(0)) if (attempt) abortHandler(attempt, reason)
  }

  #hasFreeSlot(): boolean {
    return this.#freeSlots.length > 0 || this.#slots.length < this.#settings.concurrency
  }

  /** Runs attempts in one slot until there are no more, or until one of them loses the slot. */
  async #work(slot: number, first: Attempt): Promise<void> {
    let now = performance.now()
    for (let attempt: Attempt | undefined = first; attempt !== undefined; attempt = this.backlog.next()) {
      this.#slots[slot] = attempt
      attempt.startedAt = now
      this.#timer ??= this.#watchIn(this.#overdueAfter)
      let failure: Failure | undefined
      try {
        await attempt.source.inContext(this.#callHandler, attempt)
      } catch (thrown) {
        failure = { thrown }
      }
      if (this.#slots[slot] !== attempt) return
      now = performance.now()
      this.#end(attempt, now, failure)
      if (this.#slots[slot] !== attempt) return
    }
    this.#free(slot)
    this.#hooks.starved()
  }

  readonly #callHandler = (attempt: Attempt): unknown => {
    const { stream } = attempt.source
    if (stream.batch) return this.#callWithBatch(attempt, stream)
    const retries = retriesBefore(attempt)
    const context = new Context(retries + 1, attempt.data)
    attempt.context = context
    if (retries > 0) this.#hooks.retrying(attempt)
    if (this.#settings.isRateLimited) this.#hooks.starting(attempt)
    const { handle } = platform.observing
    if (!handle.isWatched) return execute(stream, attempt, context)
    const traced = {
      stream: stream.name,
      group: this.#settings.group,
      ...attempt.data,
      ...headersOf(attempt.data),
      attempt: context.attempt,
    }
    return handle.trace(traced, async () => execute(stream, attempt, context), context)
  }

  #callWithBatch(first: Attempt, stream: BatchStreamToListen): Promise<unknown> {
    const attempts = this.backlog.batchFrom(first)
    first.batch = new Batch(attempts, () => this.#hooks.failedLate(first.source))
    first.context = first.batch.context
    for (const attempt of attempts) {
      attempt.startedAt = first.startedAt
      if (retriesBefore(attempt) > 0) this.#hooks.retrying(attempt)
      if (this.#settings.isRateLimited) this.#hooks.starting(attempt)
    }
    return first.batch.run(stream, this.#settings.group)
  }

  #end(first: Attempt, now: number, failure: Failure | undefined): void {
    const { batch } = first
    if (batch === undefined) {
      this.#endOne(first, now, failure)
      return
    }
    this.#hooks.together(() => {
      for (const [at, own] of batch.end(failure).entries()) this.#endOne(batch.attempts[at] as Attempt, now, own)
    })
  }

  #endOne(attempt: Attempt, now: number, failure: Failure | undefined): void {
    const stranded = this.backlog.release(attempt, failure === undefined && !this.#isInterrupted)
    if (stranded?.length) this.#hooks.handBack(stranded)
    if (this.#isInterrupted) {
      this.#hooks.handBack([attempt])
      return
    }
    attempt.source.tally.noteAttempt(now - attempt.startedAt, failure)
    if (failure) this.#hooks.failed(attempt, failure)
    else this.#hooks.succeeded(attempt)
  }

  #free(slot: number): void {
    this.#slots[slot] = undefined
    this.#freeSlots.push(slot)
  }

  /** One timer serves all attempts, since a timer for each would cost more than a fast handler. */
  #watchIn(delay: number): ReturnType<typeof setTimeout> {
    const timer = setTimeout(() => this.#checkOverdue(), Math.min(Math.ceil(delay), MAX_TIMER))
    timer.unref?.()
    return timer
  }

  #checkOverdue(): void {
    const now = performance.now()
    for (const [slot, attempt] of this.#slots.entries()) {
      if (!this.#isWatched(attempt) || now - attempt.startedAt < this.#overdueAfter) continue
      if (this.#settings.handlerTimeout === null) {
        this.#slow.add(attempt)
        this.#hooks.slow(attempt, SLOW_AFTER_MS)
      } else {
        this.#timeOut(slot, attempt, now)
      }
    }
    this.fill()
    const oldest = this.#slots
      .filter(this.#isWatched)
      .reduce((least, { startedAt }) => Math.min(least, startedAt), Infinity)
    this.#timer = oldest === Infinity ? undefined : this.#watchIn(oldest + this.#overdueAfter - performance.now())
  }

  readonly #isWatched = (attempt: Attempt | undefined): attempt is Attempt =>
    attempt !== undefined && !this.#slow.has(attempt)

  #timeOut(slot: number, attempt: Attempt, now: number): void {
    const message = `The handler did not finish within ${this.#overdueAfter} ms. Make it faster, or raise handlerTimeout.`
    const thrown = new FeedwireError('handler_timeout', message, { retryable: true })
    this.#free(slot)
    abortHandler(attempt, thrown)
    this.#end(attempt, now, { thrown })
  }
}

/** The signal's listeners are the handler's, so they run in its stream's context. */
function abortHandler({ source, context }: Attempt, reason: Error): void {
  source.inContext(() => Abortable.abort(context, reason))
}

function execute(stream: StreamToListen, { data }: Attempt, context: Context): unknown {
  if (!stream.schema) return stream.executable(data, stream.name, context)
  return conform(stream.schema, data.message).then((message) => {
    Abortable.throwIfAborted(context)
    return stream.executable({ id: data.id, message }, stream.name, context)
  })
}
