import { describeThrown, FeedwireError } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import { isBytes, Packer, type Unpacker } from '../core/packed.js'
import { CallBuffer } from './call-buffer.js'
import { decodeText, packCommand, unpackReply, WITHIN_PREFIX } from './codec.js'
import type { CommandRow } from './row.js'

/** How many cross together at most. Over 30, the core's `join_all` would not promise to start transactions in order. */
const MAX_COMMANDS = 128
const MAX_TRANSACTIONS = 30

/** Takes a client's commands across the boundary. Those of one turn cross together, and so do its transactions. */
export class Dispatcher {
  readonly gateway: Gateway
  /** The handle of the core's side. */
  readonly runner: number
  readonly #keyPrefix: string
  readonly #commands: CallBuffer<CommandRow, unknown>
  readonly #transactions: CallBuffer<CommandRow[], unknown[]>

  constructor({ gateway, keyPrefix }: { gateway: Gateway; keyPrefix: string }) {
    this.gateway = gateway
    this.#keyPrefix = keyPrefix
    this.runner = gateway.ask('command.open', null)
    gateway.beforeClose.add(() => gateway.ask('command.interrupt', this.runner))
    this.#commands = new CallBuffer(gateway, this.runner, 'command.run', MAX_COMMANDS, readAcceptedReply)
    this.#transactions = new CallBuffer(gateway, this.runner, 'command.transact', MAX_TRANSACTIONS, readTransaction)
  }

  /** Throws for a bad argument. */
  send(named: CommandRow, given: unknown[]): Promise<unknown> {
    const row = named.choose?.(given) ?? named
    const args = argumentsOf(row, given, this.#keyPrefix)
    if (mayHoldUp(args)) return this.#sendAlone(row, args)
    packCommand(this.#commands.packer, args, row.flags)
    return this.#commands.add(row)
  }

  /** Sends packed commands by themselves, and gives each one's reply or error. */
  async pipeline(rows: CommandRow[], commands: Uint8Array): Promise<unknown[]> {
    const [, replies] = await this.gateway.callPacked('command.run', this.runner, commands)
    return rows.map((row) => readReply(row, replies))
  }

  /** As `pipeline`, with nothing between the commands. It rejects if none of them has run. */
  transact(rows: CommandRow[], commands: Uint8Array): Promise<unknown[]> {
    this.#transactions.packer.bytes(commands)
    return this.#transactions.add(rows)
  }

  /** A batch is answered as a whole, so a command that waits would hold up its neighbours. */
  async #sendAlone(row: CommandRow, args: unknown[]): Promise<unknown> {
    const packer = new Packer()
    packCommand(packer, args, row.flags)
    const [reply] = await this.pipeline([row], packer.take())
    return unlessRefused(reply)
  }
}

function readAcceptedReply(row: CommandRow, replies: Unpacker): unknown {
  return unlessRefused(readReply(row, replies))
}

/** The transaction's own outcome comes before its commands' replies. */
function readTransaction(rows: CommandRow[], replies: Unpacker): unknown[] {
  unlessRefused(unpackReply(replies))
  return rows.map((row) => readReply(row, replies))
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
function readReply({ decode }: CommandRow, replies: Unpacker): unknown {
  const reply = unpackReply(replies)
  if (decode === undefined || reply instanceof FeedwireError) return reply
  try {
    return decode(reply)
  } catch (cause) {
    return new FeedwireError('server_error', "The server's reply does not have this command's shape.", { cause })
  }
}

/**
 * Whether a command blocks, or goes to every master of a Cluster. Errs towards yes, which costs only a crossing of its own.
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
