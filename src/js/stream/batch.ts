import { platform } from '#platform'
import { FeedwireError } from '../core/errors.js'
import { Abortable, type Attempt, type Failure, retriesBefore } from './attempt.js'
import { envelopeOf } from './codec.js'
import { conform, type MessageSchema } from './schema.js'
import type { BatchContext, BatchEntry, BatchStreamToListen } from './types.js'

/** One call of a batch handler: its attempts, and what has become of each. */
export class Batch {
  readonly attempts: readonly Attempt[]
  readonly context: Abortable & BatchContext
  /** The ids of the entries that the handler was given. */
  readonly #given = new Set<string>()
  /** What the entries that failed by themselves threw. A tracer reads it when the call has ended. */
  readonly #failures = new Map<string, unknown>()
  readonly #onLateFailure: () => void
  #hasEnded = false

  constructor(attempts: readonly Attempt[], onLateFailure: () => void) {
    this.attempts = attempts
    this.context = Object.assign(new Abortable(), { fail: this.#fail.bind(this) })
    this.#onLateFailure = onLateFailure
  }

  async run(stream: BatchStreamToListen, group: string): Promise<unknown> {
    const entries = stream.schema ? await this.#conforming(stream.schema) : this.attempts.map((one) => this.#admit(one))
    if (entries.length > 0) Abortable.throwIfAborted(this.context)
    const call = async (): Promise<unknown> =>
      entries.length > 0 ? stream.executable(entries, stream.name, this.context) : undefined
    const { handle } = platform.observing
    if (!handle.isWatched) return call()
    return handle.trace({ stream: stream.name, group, entries, failures: this.#failures }, call, this.context)
  }

  /** Gives each attempt's failure, if it has one. `ending` is how the call ended. */
  end(ending: Failure | undefined): (Failure | undefined)[] {
    this.#hasEnded = true
    const shared = ending && { thrown: ending.thrown, isShared: this.attempts.length > 1 }
    const own = this.#failures
    return this.attempts.map(({ data: { id } }) => (own.has(id) ? { thrown: own.get(id) } : shared))
  }

  async #conforming(schema: MessageSchema<object>): Promise<BatchEntry<object>[]> {
    const results = await Promise.allSettled(this.attempts.map(({ data }) => conform(schema, data.message)))
    return results.flatMap((result, at) => {
      const attempt = this.attempts[at] as Attempt
      if (result.status === 'fulfilled') return this.#admit(attempt, result.value)
      this.#failures.set(attempt.data.id, result.reason)
      return []
    })
  }

  #admit(attempt: Attempt, message: object = attempt.data.message): BatchEntry<object> {
    const { id } = attempt.data
    this.#given.add(id)
    return { id, message, attempt: retriesBefore(attempt) + 1, headers: {}, ...envelopeOf(attempt.data) }
  }

  #fail(id: string, thrown: unknown = new Error('The handler failed this entry, and gave no error.')): void {
    if (!this.#given.has(id)) {
      const given = typeof id === 'string' ? JSON.stringify(id.slice(0, 80)) : `a value of the type ${typeof id}`
      throw new FeedwireError('invalid_option', `fail takes the id of an entry in this batch, not ${given}.`)
    }
    if (this.#hasEnded) this.#onLateFailure()
    else if (!this.#failures.has(id)) this.#failures.set(id, thrown)
  }
}
