import { FeedwireError } from '../core/errors.js'
import { type IndexAndArray, isIndexAndArray, refuseExtra } from '../core/extra-arguments.js'
import { classOf, type Json, judgeable } from '../core/json.js'
import type { Duration } from '../core/types.js'

export interface AddManyOptions {
  /** The message waits this long as a timer, and `add` resolves with the timer's key. If negative, it is due at once. */
  delay?: Duration | undefined
  /** Like `delay`, but until this time on the server's clock: a `Date`, epoch milliseconds or ISO text with a zone. */
  at?: Date | number | string | undefined
  /** Strings that the handler gets in its context, up to 8 KiB in all. A dead letter keeps them. */
  headers?: Readonly<Record<string, string>> | undefined
}

export interface AddOptions extends AddManyOptions {
  /**
   * Makes the call safe to repeat: another `add` with this key adds nothing, and resolves with the first call's result.
   * It may have up to 512 bytes.
   */
  key?: string | number | bigint | undefined
  /** How long a key is remembered. Default `'1h'`. */
  dedupeFor?: Duration | undefined
  /** With a `key` and a time, gives the key's waiting timer this message and time. If none is waiting, it makes one. */
  replace?: boolean | undefined
  /** Limits how far past its first `add` a timer can be pushed back by `replace`. */
  maxWait?: Duration | undefined
}

/** What may follow the message. */
export type OptionsArgument<Options> = [options?: Options | undefined] | IndexAndArray

/** The options among what follows the message of `method`. */
export function optionsIn<Options>(method: 'add' | 'addMany', rest: OptionsArgument<Options>): Options | undefined {
  if (rest.length === 0 || isIndexAndArray(rest)) return undefined
  const options = rest[0] ?? undefined
  if (options !== undefined && classOf(options) !== 'Object') {
    const wanted = "an object, such as { delay: '5m' } or { at: date }"
    throw new FeedwireError('invalid_option', `The options of ${method} must be ${wanted}, not ${classOf(options)}.`)
  }
  if (rest.length > 1) {
    refuseExtra(
      method === 'add' ? 'add(stream, message, options)' : 'addMany(stream, messages, options)',
      rest.slice(1),
    )
  }
  return options
}

/** The options in a form that the core can judge. */
export function addOptions(options: AddOptions | undefined): Json {
  if (options === undefined) return null
  const { at, key, headers } = options
  const judged = judgeable(options) as Record<string, Json>
  if (key !== undefined) judged.key = keyOf(key)
  if (classOf(at) === 'Date') judged.at = Number.isNaN(Number(at)) ? 'Invalid Date' : Number(at)
  // A Map, or fetch's Headers, would pass for an empty object.
  if (typeof headers === 'object' && !['Object', 'Array', 'Null'].includes(classOf(headers))) {
    throw new FeedwireError('invalid_option', 'headers must be a plain object. Use Object.fromEntries.')
  }
  return judged
}

/** A number stands for its digits. NaN does not, nor one that was rounded, since two things would then share a key. */
export function keyOf(key: unknown, name = 'key'): Json {
  if (typeof key !== 'number') return judgeable(key)
  if (Math.abs(key) <= Number.MAX_SAFE_INTEGER) return String(key)
  const cause = Number.isFinite(key) ? ': past 2^53 - 1, different ids round to one number' : ''
  throw new FeedwireError('invalid_option', `${name} cannot be ${key}${cause}. Give a string or a BigInt.`)
}
