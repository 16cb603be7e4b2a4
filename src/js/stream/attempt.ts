import type { InContext } from '../core/observing.js'
import type { GroupTally } from '../metrics/tally.js'
import type { Redelivery } from '../wire/consumer.js'
import type { Batch } from './batch.js'
import { envelopeOf } from './codec.js'
import type { AnyStreamToListen, HandlerContext, StreamMessageReply } from './types.js'

/** A stream that a consumer listens to. */
export interface Source {
  readonly stream: AnyStreamToListen
  readonly tally: GroupTally
  /** The asynchronous context of its `listen`. */
  readonly inContext: InContext
}

/** One delivery of an entry, from its arrival until its outcome is reported. */
export interface Attempt {
  readonly ticket: number
  readonly source: Source
  readonly data: StreamMessageReply
  /** Absent for a first delivery. */
  readonly redelivery: Redelivery | undefined
  /** Where the handler takes batches: the notice that it came in, which its batch's other deliveries share. */
  readonly arrival: object | undefined
  /** Under `orderBy`: the prefetch of its key's deliveries that it belongs to, or 0. */
  readonly prefetch: number
  /** Until it starts, when it arrived. */
  startedAt: number
  context: Abortable | undefined
  /** Set on the first attempt of a batch, which holds the slot for all. */
  batch: Batch | undefined
}

export interface Failure {
  thrown: unknown
  /** The whole of a batch has failed, so the fault may be another entry's. */
  isShared?: boolean
}

export function retriesBefore(attempt: Attempt): number {
  return (attempt.redelivery?.attempt ?? 1) - 1
}

/** A signal costs more than the rest of a delivery, so it is made on first use. */
export class Abortable {
  #controller: AbortController | undefined

  get signal(): AbortSignal {
    this.#controller ??= new AbortController()
    return this.#controller.signal
  }

  static abort(context: Abortable | undefined, reason: Error): void {
    if (context === undefined) return
    context.#controller ??= new AbortController()
    context.#controller.abort(reason)
  }

  static throwIfAborted(context: Abortable): void {
    context.#controller?.signal.throwIfAborted()
  }
}

/** A handler's third argument. */
export class Context extends Abortable implements HandlerContext {
  readonly attempt: number
  readonly #entry: StreamMessageReply

  constructor(attempt: number, entry: StreamMessageReply) {
    super()
    this.attempt = attempt
    this.#entry = entry
  }

  get headers(): Readonly<Record<string, string>> {
    return envelopeOf(this.#entry)?.headers ?? {}
  }

  get dueAt(): number | undefined {
    return envelopeOf(this.#entry)?.dueAt
  }
}
