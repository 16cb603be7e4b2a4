import { platform } from '#platform'
import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import { Packer } from '../core/packed.js'
import { jobAddition } from '../jobs/batch.js'
import { traceAdd } from '../jobs/tracing.js'
import type { AddJobOptions, JobDefinition, JobShape, ValueAnd } from '../jobs/types.js'
import { type AddOptions, optionsIn } from '../stream/add-options.js'
import { tracedAdd } from '../stream/tracing.js'
import { additionRow } from './addition.js'
import { packCommand } from './codec.js'
import { argumentsOf, type Dispatcher } from './dispatcher.js'
import type { CommandRow, RedisValue } from './row.js'
import { type ChainedMethods, defineCommands, RAW, TABLE } from './table.js'

/** What `exec` gives on a client from `new Redis`. */
export type ReplyPairs = [error: Error | null, reply: unknown][]

/** ioredis's other way to fill a batch: `[['set', 'a', '1'], ['get', 'a']]`. */
export type CommandList = readonly (readonly unknown[])[]

/** What `exec` rejects with when some commands failed and the others ran. */
export class MultiErrorReply extends FeedwireError {
  override name = 'MultiErrorReply'
  /** Every command's reply or error. */
  readonly replies: unknown[]
  readonly errorIndexes: number[]

  constructor(replies: unknown[], errorIndexes: number[]) {
    const first = replies[errorIndexes[0] ?? 0] as FeedwireError
    const count = `${errorIndexes.length} of ${replies.length} commands failed; .replies has each outcome`
    super(first.code, `${count}. The first: ${first.message}`, { cause: first })
    this.replies = replies
    this.errorIndexes = errorIndexes
  }

  *errors(): Generator<FeedwireError> {
    for (const at of this.errorIndexes) yield this.replies[at] as FeedwireError
  }
}

/** Commands that are chained, and sent together by `exec`. */
export interface Batch<Result = unknown[]> extends ChainedMethods<Batch<Result>> {
  /** How many commands are queued. */
  readonly length: number
  /** Queues any command. Its keys get no `keyPrefix`. */
  sendCommand(words: readonly RedisValue[]): this
  /** node-redis's name for `sendCommand` in a batch. */
  addCommand(words: readonly RedisValue[]): this
  /** Queues what a producer's `add` does. Its reply is the entry's id, or a timer's key. */
  add(stream: string, message: object, options?: AddOptions): this
  /** Queues what `add` on a definition's jobs does. Its reply is the job's handle. */
  addJob<Shape extends JobShape>(
    definition: JobDefinition<Shape>,
    ...args: ValueAnd<NoInfer<Shape>['input'], [options?: AddJobOptions]>
  ): this
  /** Sends the queued commands, empties the batch, and resolves with the replies in order. */
  exec(): Promise<Result>
  /** Sends the commands with no transaction around them. */
  execAsPipeline(): Promise<Result>
}

/** The methods of a batch that each queue one named command. Its other members are its own workings. */
export const QUEUED_COMMANDS: ReadonlySet<string> = new Set([...TABLE.keys(), 'add' satisfies keyof Batch])

const MAX_SPARE_PACKERS = 4
/** A new buffer would cost more than the rest of a small transaction. */
const sparePackers: Packer[] = []

/** The caller hears of a traced add's failure from `exec`. */
const ignore = (): void => {}

/** What all the batches of one client share. */
export interface BatchOwner {
  dispatcher(): Dispatcher
  /** Makes what `exec` gives of its commands' replies and errors. */
  present(replies: unknown[]): unknown
  readonly keyPrefix: string
  /** The rows that `defineCommand` has added. */
  readonly scripts: ReadonlyMap<string, CommandRow>
}

export class CommandQueue {
  static #methodFor(row: CommandRow) {
    return function (this: CommandQueue, ...args: unknown[]) {
      return this.#queue(row, args)
    }
  }

  static {
    defineCommands(CommandQueue.prototype, TABLE, CommandQueue.#methodFor)
  }

  readonly #owner: BatchOwner
  readonly #isAtomic: boolean
  /** Taken with the first command, and given back by `exec`. */
  #packer: Packer | undefined
  readonly #rows: CommandRow[] = []
  /** One for each traced `add`, whose trace ends with `exec`. */
  readonly #watchers: ((replies: Promise<unknown[]>) => void)[] = []
  /** The asynchronous schemas of jobs' inputs, which `exec` awaits before it sends anything. */
  readonly #checks: Promise<void>[] = []
  /** The first bad argument. Chaining does not throw, so `exec` reports it, and sends nothing. */
  #mistake: unknown

  constructor(owner: BatchOwner, isAtomic: boolean, commands: CommandList | undefined) {
    const { scripts } = owner
    this.#owner = owner
    this.#isAtomic = isAtomic
    defineCommands<CommandQueue>(this, scripts, CommandQueue.#methodFor)
    if (commands === undefined) return
    if (!Array.isArray(commands) || ![...commands].every(Array.isArray)) {
      throw new FeedwireError('invalid_option', "A batch takes nothing, or commands such as [['get', 'key']].")
    }
    for (const command of commands) {
      const row = scripts.get(command[0]) ?? TABLE.get(command[0])
      this.#queue(row ?? (TABLE.get('call') as CommandRow), row ? command.slice(1) : command)
    }
  }

  get length(): number {
    return this.#rows.length
  }

  sendCommand(...args: unknown[]): this {
    return this.#queue(RAW, args)
  }

  addCommand(...args: unknown[]): this {
    return this.#queue(RAW, args)
  }

  add(...args: unknown[]): this {
    const [stream, message, ...rest] = args as Parameters<Batch['add']>
    const row = additionRow((isRepeat) =>
      this.#owner.dispatcher().gateway.tally.noteAdds(stream, Number(!isRepeat), Number(isRepeat)),
    )
    if (!platform.observing.add.isWatched) return this.#queue(row, args)
    let given: AddOptions | undefined
    try {
      given = optionsIn('add', rest)
    } catch (error) {
      this.#mistake ??= error
      return this
    }
    tracedAdd(stream, [message], given, (options) => this.#queueWatched(row, [stream, message, options])).catch(ignore)
    return this
  }

  addJob(...args: unknown[]): this {
    try {
      const { row, job } = jobAddition(this.#owner.dispatcher().gateway, args)
      if (job.check) this.#checks.push(job.check)
      if (!platform.observing.addJob.isWatched) return this.#queue(row, [])
      traceAdd(job.kind, [job], () => this.#queueWatched(row, [])).catch(ignore)
      return this
    } catch (error) {
      this.#mistake ??= error
      return this
    }
  }

  exec(...args: unknown[]): Promise<unknown> {
    return this.#run(this.#isAtomic, args)
  }

  execAsPipeline(...args: unknown[]): Promise<unknown> {
    return this.#run(false, args)
  }

  #queue(named: CommandRow, given: unknown[]): this {
    try {
      const row = named.choose?.(given) ?? named
      this.#packer ??= sparePackers.pop() ?? new Packer()
      packCommand(this.#packer, argumentsOf(row, given, this.#owner.keyPrefix), row.flags)
      this.#rows.push(row)
    } catch (error) {
      this.#mistake ??= error
    }
    return this
  }

  /** Gives the command's own outcome, once `exec` has it. */
  async #queueWatched(row: CommandRow, given: unknown[]): Promise<unknown> {
    const at = this.#rows.length
    this.#queue(row, given)
    const reply = (await new Promise<unknown[]>((resolve) => this.#watchers.push(resolve)))[at]
    if (reply instanceof FeedwireError) throw reply
    return reply
  }

  async #run(atomic: boolean, args: unknown[]): Promise<unknown> {
    refuseExtra('exec() or execAsPipeline(), which give a promise', args)
    if (this.#checks.length > 0) await Promise.all(this.#checks)
    const replies = this.#send(atomic)
    for (const watcher of this.#watchers.splice(0)) watcher(replies)
    return this.#owner.present(await replies)
  }

  /** Empties the queue, so that a second `exec` repeats no write. */
  #send(atomic: boolean): Promise<unknown[]> {
    const packer = this.#packer ?? new Packer()
    try {
      if (this.#mistake) throw this.#mistake
      const [dispatcher, rows] = [this.#owner.dispatcher(), this.#rows.splice(0)]
      const replies = dispatcher[atomic && rows.length > 0 ? 'transact' : 'pipeline'](rows, packer.take())
      if (this.#packer && sparePackers.length < MAX_SPARE_PACKERS) sparePackers.push(packer)
      this.#packer = undefined
      return replies
    } catch (error) {
      return Promise.reject(error)
    }
  }
}

export function asPlainReplies(replies: unknown[]): unknown[] {
  if (!replies.some((reply) => reply instanceof FeedwireError)) return replies
  const failed = replies.flatMap((reply, at) => (reply instanceof FeedwireError ? at : []))
  throw new MultiErrorReply(replies, failed)
}

export function asPairs(replies: unknown[]): unknown[] {
  return replies.map((reply) => (reply instanceof FeedwireError ? [reply, undefined] : [null, reply]))
}
