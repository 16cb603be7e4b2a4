import { platform } from '#platform'
import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { type AddManyOptions, type AddOptions, keyOf, type OptionsArgument, optionsIn } from './add-options.js'
import { type Appender, checkStream } from './appender.js'
import { tracedAdd } from './tracing.js'

/** Adds messages to streams. Get one from `client.createProducer()`. */
export class RedisProducer<T extends object = object> {
  readonly #gateway: Gateway
  readonly #appender: Appender
  readonly #maxLen: number | null

  /** @internal */
  constructor(gateway: Gateway, appender: Appender, maxLen: number | null) {
    this.#gateway = gateway
    this.#appender = appender
    this.#maxLen = maxLen
  }

  /**
   * Resolves with the entry's id, or with a timer's key. Calls that resolve are stored in the order in which they
   * were made.
   */
  add(stream: string, message: T, options?: AddOptions): Promise<string>
  add(stream: string, message: T, ...options: OptionsArgument<AddOptions>): Promise<string> {
    let given: AddOptions | undefined
    // Not `async`, which would cost each call a second promise.
    try {
      given = optionsIn('add', options)
    } catch (error) {
      return Promise.reject(error)
    }
    if (!platform.observing.add.isWatched) return this.#appender.add(stream, this.#maxLen, message, given)
    return tracedAdd(stream, [message], given, (options) => this.#appender.add(stream, this.#maxLen, message, options))
  }

  /** Adds the messages in order, and resolves with their ids. If any is invalid, none is added. */
  addMany(stream: string, messages: readonly T[], options?: AddManyOptions): Promise<string[]>
  async addMany(
    stream: string,
    messages: readonly T[],
    ...options: OptionsArgument<AddManyOptions>
  ): Promise<string[]> {
    return tracedAdd(stream, messages, optionsIn('addMany', options), (options) =>
      this.#appender.addMany(stream, this.#maxLen, messages, options),
    )
  }

  /** Cancels a waiting timer, and frees its key. Gives false if none was waiting. */
  cancel(stream: string, key: string | number | bigint): Promise<boolean>
  async cancel(stream: string, key: unknown, ...extra: unknown[]): Promise<boolean> {
    refuseExtra('cancel(stream, key)', extra)
    checkStream(stream)
    return this.#gateway.call('stream.cancelTimer', [stream, keyOf(key)])
  }
}
