// What a row of the command table is, and the means to write one.

import {
  type ArrayRule,
  checkCount,
  checkOptions,
  isRecord,
  listFrom,
  noArrays,
  restAt,
  withArguments,
} from './arguments.js'

export type RedisKey = string | Uint8Array
export type RedisValue = string | Uint8Array | number
export type OneOrMany<T> = T | readonly T[]
/** A number, or its text. */
export type Numeric = number | string
/** A keyword, in either case. */
export type Keyword<Word extends string> = Word | Lowercase<Word>

/** A command's remaining words. An array may stand only where the command takes a list. */
export type Words = OneOrMany<RedisValue>[]
/** An option that is `undefined` counts as absent. */
export type Optional<Options> = { [Name in keyof Options]?: Options[Name] | undefined }
/** Names with their values. */
export type Pairs =
  | Readonly<Record<string, RedisValue>>
  | ReadonlyMap<RedisValue, RedisValue>
  | readonly RedisValue[]
  | readonly (readonly [RedisValue, RedisValue])[]

export interface Limit {
  offset: number
  count: number
}

/** One way to call a command, as a type: its arguments and its reply. */
export interface Form<Args extends unknown[], Reply> {
  readonly args: Args
  readonly reply: Reply
}

export interface CommandRow<Forms = unknown> {
  /** Turns a method's arguments into the command's words. */
  encode(...args: unknown[]): unknown[]
  /** Turns a RESP2 reply into the method's. */
  readonly decode: ((reply: unknown) => unknown) | undefined
  readonly flags: number
  /** Where the reply's shape depends on the arguments: the row that answers these. */
  choose?(args: readonly unknown[]): CommandRow
  /** Only ever a type. */
  readonly forms?: Forms
}

/** A command whose arguments or reply need work. It takes no more arguments than `encode` names. */
export function shaped<Args extends unknown[], Reply>(
  encode: (...args: Args) => unknown[],
  decode?: (reply: never) => Reply,
): CommandRow<Form<Args, Reply>> {
  const count = encode.length
  return variadic((...args: Args) => {
    const words = encode(...args)
    checkCount(words[0], args, count)
    return words
  }, decode)
}

/** As `shaped`, where `encode` uses or refuses all of its arguments. */
export function variadic<Args extends unknown[], Reply>(
  encode: (...args: Args) => unknown[],
  decode?: (reply: never) => Reply,
): CommandRow<Form<Args, Reply>> {
  return { encode, decode, flags: 0 } as CommandRow<Form<Args, Reply>>
}

/** The type of a reply that is given as it comes. */
export function as<Reply>(): ((reply: never) => Reply) | undefined {
  return undefined
}

export type Decoder = (reply: never) => unknown

/** A command whose arguments are its words, as in ioredis. The server refuses any that it does not take. */
export function worded<Forms>(name: string, arrays: ArrayRule, decode?: Decoder): CommandRow<Forms> {
  return { encode: (...args) => withArguments([name], args, arrays), decode, flags: 0 } as CommandRow<Forms>
}

/** The same, where each argument is one value. */
export function plain<Forms>(name: string, decode?: Decoder): CommandRow<Forms> {
  return worded(name, noArrays, decode)
}

/** The same, where a list begins at the argument `start`. */
export function listed<Forms>(name: string, start: number, decode?: Decoder): CommandRow<Forms> {
  return worded(name, listFrom(start), decode)
}

/** A command whose argument at `place` may be `undefined`, or an object that stands for its remaining words. */
export function either<Forms>(name: string, place: number, toWords?: (object: never) => unknown[]): CommandRow<Forms> {
  const arrays = restAt(place)
  const encode = (...args: unknown[]) => {
    if (args.length === place + 1 && args[place] === undefined) args.pop()
    if (!toWords || !isRecord(args[place])) return withArguments([name], args, arrays)
    checkCount(name, args, place + 1)
    return [name, ...args.slice(0, place), ...toWords(args[place] as never)]
  }
  return { ...plain<Forms>(name), encode }
}

/** Appends each value, or its elements. Unlike a spread into `push`, this takes any number of them. */
export function flattened(words: unknown[], values: readonly unknown[]): unknown[] {
  for (const value of values) {
    if (Array.isArray(value)) for (const element of value) words.push(element)
    else words.push(value)
  }
  return words
}

/** Appends the names and values of an object or a `Map`. */
export function withFields(words: unknown[], fields: object): unknown[] {
  if (!isRecord(fields)) throw new TypeError('expected an object of fields.')
  if (Symbol.iterator in fields) return withEntries(words, fields as Iterable<unknown>)
  for (const name of Object.keys(fields)) words.push(name, fields[name])
  return words
}

function withEntries(words: unknown[], entries: Iterable<unknown>): unknown[] {
  for (const entry of entries) {
    if (!Array.isArray(entry) || entry.length !== 2) throw new TypeError('expected pairs of a name and a value.')
    words.push(entry[0], entry[1])
  }
  return words
}

/** Appends names and values that are given one by one, or as one object, `Map`, array or array of pairs. */
export function withPairs(words: unknown[], given: readonly unknown[]): unknown[] {
  const [first] = given
  const isAlone = given.every((arg, at) => at === 0 || arg === undefined)
  if (isAlone && isRecord(first)) return withFields(words, first)
  if (isAlone && Array.isArray(first) && Array.isArray(first[0])) return withEntries(words, first)
  return withArguments(words, given, restAt(0))
}

/** `optionWords`, where these are all the options that there are. */
export function knownOptionWords<Options extends object>(
  options: Options | undefined,
  ...names: (keyof Options)[]
): unknown[] {
  checkOptions(options, ...names)
  return optionWords(options, ...names)
}

/** The words for options that are named as Redis names them: `{ COUNT: 5, NOACK: true }` is `COUNT 5 NOACK`. */
export function optionWords<Options extends object>(
  options: Options | undefined,
  ...names: (keyof Options)[]
): unknown[] {
  const words: unknown[] = []
  for (const name of names) {
    const value = options?.[name]
    if (value === true) words.push(name)
    else if (value !== undefined && value !== null && value !== false) words.push(name, value)
  }
  return words
}

/** The word, if there is one. */
export function optional(word: unknown): unknown[] {
  return word === undefined || word === null || word === false ? [] : [word]
}

export function limitWords(limit: Limit | undefined): unknown[] {
  checkOptions(limit || undefined, 'offset', 'count')
  return limit ? ['LIMIT', limit.offset, limit.count] : []
}

/** A date as Redis takes it. Anything else is left as it is. */
export function unixTime(time: unknown, unit: 's' | 'ms'): unknown {
  if (!(time instanceof Date)) return time
  return unit === 's' ? Math.floor(time.getTime() / 1000) : time.getTime()
}
