import { describeThrown, FeedwireError } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import { isBytes, Packer, type Unpacker } from '../core/packed.js'
import { decodeText, packCommand, unpackReply, WITHIN_PREFIX } from './codec.js'
import type { CommandRow } from './row.js'

/** A full batch leaves at once, so that the server works on it while the next is being gathered. */
const BATCH_COMMANDS = 128
const BATCH_BYTES = 256 * 1024

/** The commands that cross together. They share one promise, since resolvers for each would be costly. */
class Gathering {
  readonly rows: CommandRow[] = []
  #replies: Unpacker | FeedwireError | undefined
  #taken = 0
  #resolve!: () => void
  readonly #settled = new Promise<void>((resolve) => {
    this.#resolve = resolve
  })

  /** Reactions run in the order in which they were added, so each takes its own reply. */
  join(row: CommandRow): Promise<unknown> {
    this.rows.push(row)
    return this.#settled.then(this.#takeReply)
  }

  settle(replies: Unpacker | FeedwireError | undefined): void {
    this.#replies = replies
    this.#resolve()
  }

  // Bound, since the bundler would name an arrow function anew for each gathering, which is slow.
  readonly #takeReply = this.#nextReply.bind(this)

  #nextReply(): unknown {
    if (this.#replies instanceof FeedwireError) throw this.#replies
    return unlessRefused(readReply(this.rows[this.#taken++] as CommandRow, this.#replies as Unpacker))
  }
}

/** Gathers the commands that a client gets in one turn, and takes them across the boundary together. */
export class Dispatcher {
  readonly gateway: Gateway
  /** The handle of the core's side. */
  readonly runner: number
  readonly #packer = new Packer()
  #gathering = new Gathering()
  readonly #keyPrefix: string

  constructor({ gateway, keyPrefix }: { gateway: Gateway; keyPrefix: string }) {
    this.gateway = gateway
    this.#keyPrefix = keyPrefix
    this.runner = gateway.ask('command.open', null)
    gateway.beforeClose.add(() => gateway.ask('command.interrupt', this.runner))
  }

  /** Throws for a bad argument. */
  send(named: CommandRow, given: unknown[]): Promise<unknown> {
    const row = named.choose?.(given) ?? named
    const args = argumentsOf(row, given, this.#keyPrefix)
    if (mayHoldUp(args)) return this.#sendAlone(row, args)
    packCommand(this.#packer, args, row.flags)
    this.gateway.gather(this.#flush)
    const reply = this.#gathering.join(row)
    const { length } = this.#gathering.rows
    if (length >= BATCH_COMMANDS || this.#packer.length >= BATCH_BYTES) this.#flush()
    // A promise, since fake timers can replace `queueMicrotask`.
    else if (length === 1) Promise.resolve().then(this.#flush)
    return reply
  }

  /** Sends packed commands as a batch of their own, and gives their packed replies. */
  async run(commands: Uint8Array, atomic: boolean): Promise<Unpacker> {
    const [, replies] = await this.gateway.callPacked('command.run', { runner: this.runner, atomic }, commands)
    return replies
  }

  /** A batch is answered as a whole, so a command that waits would hold up its neighbours. */
  async #sendAlone(row: CommandRow, args: unknown[]): Promise<unknown> {
    const packer = new Packer()
    packCommand(packer, args, row.flags)
    return unlessRefused(readReply(row, await this.run(packer.take(), false)))
  }

  readonly #flush = (): void => {
    const gathering = this.#gathering
    if (gathering.rows.length === 0) return
    this.#gathering = new Gathering()
    this.gateway.send(
      'command.run',
      { runner: this.runner, atomic: false },
      this.#packer.take(),
      (_, replies) => gathering.settle(replies),
      (error) => gathering.settle(error),
    )
  }
}

function unlessRefused(reply: unknown): unknown {
  if (reply instanceof FeedwireError) throw reply
  return reply
}

/** The words of a command, from the arguments of its method. */
export function argumentsOf(row: CommandRow, given: unknown[], keyPrefix: string): unknown[] {
  try {
    const words = row.encode(...given)
    if (row.flags & WITHIN_PREFIX) checkPattern(words, keyPrefix)
    return words
  } catch (cause) {
    if (cause instanceof FeedwireError) throw cause
    const message = `A command's argument is missing or has the wrong type: ${describeThrown(cause)}`
    throw new FeedwireError('invalid_option', message, { cause })
  }
}

/** The peers need the prefix in a pattern, so a program that comes from them would quietly find no keys. */
function checkPattern(words: unknown[], prefix: string): void {
  const pattern = words[0] === 'KEYS' ? words[1] : words.find((_, at) => /^match$/i.test(wordOf(words[at - 1])))
  const text = isBytes(pattern) ? decodeText(pattern) : pattern
  if (prefix === '' || typeof text !== 'string' || !text.startsWith(prefix)) return
  throw new FeedwireError(
    'invalid_option',
    `The pattern of ${words[0]} begins with the keyPrefix, which is also put before it. Leave the prefix out or, for ` +
      'keys that have it twice, put a backslash before the pattern.',
  )
}

/** The next reply in its method's shape, or its error. */
export function readReply({ decode }: CommandRow, replies: Unpacker): unknown {
  const reply = unpackReply(replies)
  if (decode === undefined || reply instanceof FeedwireError) return reply
  try {
    return decode(reply)
  } catch (cause) {
    return new FeedwireError('server_error', "The server's reply does not have this command's shape.", { cause })
  }
}

/**
 * Whether a command blocks, or goes to every master of a Cluster. Errs towards yes, which costs only the gathering.
 * The core has the last word.
 */
function mayHoldUp(args: readonly unknown[]): boolean {
  const name = wordOf(args[0])
  if (!/^(?:b[lrz]|xread|keys|scan|dbsize|flush|script)/i.test(name)) return false
  return !/^x/i.test(name) || args.some((arg) => /^block$/i.test(wordOf(arg)))
}

function wordOf(arg: unknown): string {
  if (typeof arg === 'string') return arg
  return isBytes(arg) ? decodeText(arg.subarray(0, 16)) : ''
}
