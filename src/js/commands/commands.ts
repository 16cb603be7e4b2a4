import { sessionOf } from '../client/session.js'
import { FeedwireError } from '../core/errors.js'
import { isBytes } from '../core/packed.js'
import type { Message, StreamMessageReply } from '../stream/types.js'
import {
  asPlainReplies,
  type Batch,
  type BatchOwner,
  type CommandList,
  CommandQueue,
  QUEUED_COMMANDS,
} from './batch.js'
import { Dispatcher } from './dispatcher.js'
import { type CommandDefinition, scriptRow } from './families/scripts.js'
import type { CommandRow, RedisKey, RedisValue, Words } from './row.js'
import { Scanning } from './scanning.js'
import { defineCommands, inBytes, RAW, TABLE } from './table.js'
import { type TailOptions, tail } from './tail.js'

/** The part of a client that node-redis and ioredis also have: Redis's own commands. */
export abstract class Commands<Events extends { [Name in keyof Events]: unknown[] }> extends Scanning<Events> {
  static #methodFor<Events extends { [Name in keyof Events]: unknown[] }>(row: CommandRow) {
    return function (this: Commands<Events>, ...args: unknown[]) {
      return this.#send(row, args)
    }
  }

  static {
    defineCommands(Commands.prototype, TABLE, Commands.#methodFor)
  }

  #dispatcher: Dispatcher | undefined
  #batchOwner: BatchOwner | undefined
  /** The rows that `defineCommand` has added. */
  readonly #scripts = new Map<string, CommandRow>()

  /** Sends any command that has one reply. Its keys get no `keyPrefix`. */
  sendCommand<Reply = unknown>(...args: [words: readonly RedisValue[]]): Promise<Reply> {
    return this.#send(RAW, args) as Promise<Reply>
  }

  /** Chains commands that run with nothing between them. */
  multi(commands?: CommandList): Batch {
    return this.#batch(true, commands)
  }

  /** Chains commands that are sent together. */
  pipeline(commands?: CommandList): Batch {
    return this.#batch(false, commands)
  }

  /**
   * Makes a Lua script a method of this client and of its batches, as `name` and `nameBuffer`.
   * It also gives the method, typed as the caller says.
   */
  defineCommand<Args extends unknown[] = Words, Reply = unknown>(
    name: string,
    definition: CommandDefinition,
  ): (...args: Args) => Promise<Reply> {
    const row = scriptRow(definition)
    const rows = new Map([
      [name, row],
      [`${name}Buffer`, inBytes(row)],
    ])
    // A promise would take a client with a `then` for one of its own.
    const isTaken = (method: string) => method in this || method in CommandQueue.prototype || method === 'then'
    const isCommand = (method: string) => QUEUED_COMMANDS.has(method) || this.#scripts.has(method)
    if (typeof name !== 'string' || name === '' || (isTaken(name) && !isCommand(name))) {
      throw new FeedwireError(
        'invalid_option',
        'defineCommand needs a name that the client and its batches do not already use.',
      )
    }
    for (const [method, row] of rows) this.#scripts.set(method, row)
    defineCommands<this>(this, rows, Commands.#methodFor<Events>)
    return (...args) => this.#send(row, args) as Promise<Reply>
  }

  /** Follows a stream, with no group. It goes on after a reconnection, and ends on `close` or its signal. */
  tail<T = Message>(stream: string, options?: TailOptions): AsyncIterableIterator<StreamMessageReply<T>> {
    return tail(() => this.#open(), stream, options)
  }

  /** @internal */
  protected scanEpoch(key: RedisKey | undefined): string {
    const { gateway, runner } = this.#open()
    const bytes = typeof key === 'string' ? new TextEncoder().encode(key) : key
    return gateway.ask('command.scanEpoch', [runner, isBytes(bytes) ? [...bytes] : null])
  }

  /** node-redis's name for `disconnect`. */
  destroy(): void {
    sessionOf(this).disconnect()
  }

  /**
   * What `exec` gives for its commands' replies and errors.
   * @internal
   */
  protected presentReplies(replies: unknown[]): unknown[] {
    return asPlainReplies(replies)
  }

  #batch(isAtomic: boolean, commands: CommandList | undefined): Batch {
    this.#batchOwner ??= {
      dispatcher: () => this.#open(),
      present: (replies) => this.presentReplies(replies),
      keyPrefix: sessionOf(this).keyPrefix,
      scripts: this.#scripts,
    }
    return new CommandQueue(this.#batchOwner, isAtomic, commands) as unknown as Batch
  }

  #send(row: CommandRow, args: unknown[]): Promise<unknown> {
    try {
      return this.#open().send(row, args)
    } catch (error) {
      return Promise.reject(error)
    }
  }

  #open(): Dispatcher {
    this.#dispatcher ??= new Dispatcher(sessionOf(this))
    return this.#dispatcher
  }
}
