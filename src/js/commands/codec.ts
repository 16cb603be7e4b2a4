// How commands and their replies cross the packed lane. `src/command/model.rs` is the other end.

import { platform } from '#platform'
import { FeedwireError, toError } from '../core/errors.js'
import { isBytes, type Packer, type Unpacker } from '../core/packed.js'

/** The bits of a command's flags. */
export const WHOLE_KEYS = 1
export const WANTS_BYTES = 2
/** For KEYS and SCAN: only the keys under `keyPrefix` are listed, and without it. */
export const WITHIN_PREFIX = 4
/** For a batch's `add`, which the core makes a command of. */
export const ADDITION = 8

const NIL = 0
const WORD = 1
const NUMBER = 2
const TEXT = 3
const LONG_TEXT = 4
const BYTES = 5
const LIST = 6

/** Redis drops the connection on a longer argument, and every other command on it fails too. */
const MAX_ARGUMENT_BYTES = 512 * 1024 * 1024

const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

/** Writes a command, or throws and writes nothing. It runs none of the user's code. */
export function packCommand(packer: Packer, args: readonly unknown[], flags: number): void {
  const start = packer.length
  packer.word(flags)
  packer.word(args.length)
  try {
    if (args.length === 0) throw new FeedwireError('invalid_option', 'A command needs a name.')
    for (let at = 0; at < args.length; at++) {
      const arg = args[at]
      const before = packer.length
      if (typeof arg === 'string') packer.text(arg)
      else if (typeof arg === 'number' || typeof arg === 'bigint') packer.text(String(arg))
      else if (!isBytes(arg)) throw unusable(args, at)
      else if (arg.length > MAX_ARGUMENT_BYTES) throw tooLarge(args, at)
      else packer.bytes(arg)
      if (packer.length - before - 4 > MAX_ARGUMENT_BYTES) throw tooLarge(args, at)
    }
  } catch (error) {
    packer.length = start
    throw error
  }
}

function label(args: readonly unknown[], at: number): string {
  const [name] = args
  return at > 0 && typeof name === 'string' ? `Argument ${at} of ${name.slice(0, 40).toUpperCase()}` : 'An argument'
}

function unusable(args: readonly unknown[], at: number): FeedwireError {
  const arg = args[at]
  if (Array.isArray(arg)) {
    return new FeedwireError(
      'invalid_option',
      `${label(args, at)} is an array, where one value goes. Give one, or JSON.`,
    )
  }
  const kind = arg === null || arg === undefined ? String(arg) : `of type ${typeof arg}`
  const remedy = typeof arg === 'function' ? 'Use the promise, not a callback' : 'Give a string, a number or a Buffer'
  return new FeedwireError('invalid_option', `${label(args, at)} is ${kind}. ${remedy}.`)
}

function tooLarge(args: readonly unknown[], at: number): FeedwireError {
  return new FeedwireError('too_large', `${label(args, at)} is over Redis's limit of 512 MiB. Split the value.`)
}

/** Reads one reply. A refusal is given, not thrown, since the replies after it still count. */
export function unpackReply(packed: Unpacker): unknown {
  switch (packed.word()) {
    case TEXT:
      return packed.text()
    case WORD:
      return packed.word()
    case NIL:
      return null
    case LIST: {
      const items: unknown[] = []
      for (let left = packed.word(); left > 0; left--) items.push(unpackReply(packed))
      return items
    }
    case NUMBER:
      return Number(packed.text())
    case BYTES:
      return platform.copyBytes(packed.bytes())
    case LONG_TEXT:
      return decodeLong(packed.bytes())
    default:
      return toError(JSON.parse(packed.text()))
  }
}

function decodeLong(bytes: Uint8Array): string | FeedwireError {
  try {
    return decodeText(bytes)
  } catch (cause) {
    return new FeedwireError('too_large', 'The reply is too long for a string. Read it as a Buffer.', { cause })
  }
}

export function decodeText(value: string | Uint8Array): string {
  return typeof value === 'string' ? value : decoder.decode(value)
}
