import type { Emitter } from '../core/emitter.js'
import type { FeedwireError } from '../core/errors.js'
import type { Details, Log } from '../core/log.js'
import { type Attempt, retriesBefore, type Source } from './attempt.js'
import type { ConsumerEvents, ProcessErrorData, ProcessingEvents } from './types.js'

/** Who hears of a consumer's work. */
export interface Audience {
  consumer: Pick<Emitter<ConsumerEvents>, 'emit'>
  client: Pick<Emitter<ProcessingEvents>, 'emit'>
  log: Log
}

/** Tells the user what has happened in a consumer: in events, in the log and in the metrics. */
export class Announcer {
  readonly #group: string
  readonly #audience: Audience

  constructor(group: string, audience: Audience) {
    this.#group = group
    this.#audience = audience
  }

  retry(attempt: Attempt): void {
    attempt.source.tally.retries++
    this.#emit('retry', { ...this.#about(attempt), timestamp: attempt.redelivery?.at ?? 0 })
  }

  failure(attempt: Attempt, error: Error): void {
    this.#emit('process-error', error, this.#about(attempt))
  }

  deadLetter(attempt: Attempt, error: Error, timestamps: number[]): void {
    attempt.source.tally.deadLetters++
    const about = this.#about(attempt)
    const isHeard = this.#emit('retry-failed', error, { ...about, timestamps })
    this.#log(attempt.source, 'dead_letter', error, { id: attempt.data.id }, isHeard)
  }

  lettersDropped(source: Source, count: number): void {
    source.tally.droppedLetters += count
    const message = `retention dropped ${count} of the dead letters, ${source.tally.droppedLetters} so far.`
    this.#log(source, 'letters_dropped', message)
  }

  entryLost(source: Source, id: string): void {
    source.tally.lost++
    const isHeard = this.#emit('entry-lost', { ...this.#place(source), id })
    this.#log(source, 'entry_lost', 'It was trimmed or deleted before it could run again.', { id }, isHeard)
  }

  groupRecreated(source: Source): void {
    const isHeard = this.#emit('group-recreated', this.#place(source))
    this.#log(source, 'group_recreated', 'The group had vanished, and was created again.', {}, isHeard)
  }

  /** A step on the server has failed. */
  fault(error: FeedwireError): void {
    this.#audience.log.failure('consumer', error, { group: this.#group }, this.#audience.consumer.emit('error', error))
  }

  badRetryTime({ source }: Attempt, cause: unknown): void {
    this.#log(source, 'retry_time', cause)
  }

  slow({ source, data }: Attempt, ms: number): void {
    const message = `A handler has run for ${ms / 60_000} minutes, and keeps its slot. If it may hang, set handlerTimeout.`
    this.#warn(source, 'slow_handler', message, { id: data.id })
  }

  missingKey(source: Source, option: string, path: string): void {
    const [kind, fate] =
      option === 'orderBy'
        ? ['order_key_missing', 'shares one key with all such entries']
        : ['rate_key_missing', 'shares one limit with all such entries']
    const message = `An entry has no ${JSON.stringify(path)}, which ${option} names, so it ${fate}. Check the spelling.`
    this.#warn(source, kind, message)
  }

  lateFailure(source: Source): void {
    const message = 'fail was called after its batch had ended, which has no effect. Await the work in the handler.'
    this.#warn(source, 'late_fail', message)
  }

  #place({ stream }: Source): { group: string; stream: string } {
    return { group: this.#group, stream: stream.name }
  }

  #about(attempt: Attempt): ProcessErrorData {
    return { ...this.#place(attempt.source), message: attempt.data, retries: retriesBefore(attempt) }
  }

  /** True if the consumer or its client has a listener. */
  #emit<Name extends keyof ProcessingEvents>(event: Name, ...args: ProcessingEvents[Name]): boolean {
    const isHeard = this.#audience.consumer.emit(event, ...(args as never))
    return this.#audience.client.emit(event, ...args) || isHeard
  }

  /** A logger may read the asynchronous context, so a line about a stream is written in that stream's. */
  #log(source: Source, kind: string, cause: unknown, details?: Details, isHeard = false): void {
    source.inContext(() => this.#audience.log.failure(kind, cause, { ...this.#place(source), ...details }, isHeard))
  }

  #warn(source: Source, kind: string, message: string, details?: Details): void {
    source.inContext(() => this.#audience.log.warn(kind, message, { ...this.#place(source), ...details }))
  }
}
