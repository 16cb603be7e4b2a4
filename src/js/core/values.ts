// A user's value as JSON text, and back. What would not come back is refused, with its path.

import { platform } from '#platform'
import { describeThrown, type ErrorCode, FeedwireError } from './errors.js'
import { classOf, wellFormed } from './json.js'
import { isBytes } from './packed.js'

/** How many arrays and objects may lie inside one another. */
const MAX_DEPTH = 128
const MAX_SHOWN_PATH = 200

/** The names and indexes that lead to a value inside another. */
export type Path = (string | number)[]

/** Where JSON holds a Date as ISO text, and bytes as base64. Kept apart, so that any program can read the JSON. */
export interface TypedPaths {
  dates?: Path[]
  bytes?: Path[]
}

export interface EncodedValue {
  /** Undefined if the value is, or if its `toJSON` gives that. */
  json: string | undefined
  /** Only if it holds any Date or bytes. */
  paths?: TypedPaths | undefined
}

/** For a value that `restoreTypes` will give back whole. `subject` names it in an error, whose code is `code`. */
export function encodeValue(value: unknown, subject: () => string, code: ErrorCode): EncodedValue {
  return encode(value, subject, code, true)
}

/** For a value that is stored as JSON alone: a Date becomes its text, and bytes are refused. */
export function stringifyData(value: unknown, subject: string, code: ErrorCode): string {
  const { json } = encode(value, () => subject, code, false)
  if (json === undefined) throw new FeedwireError(code, `${subject} is undefined as JSON, which cannot be stored.`)
  return json
}

function encode(value: unknown, subject: () => string, code: ErrorCode, keepsTypes: boolean): EncodedValue {
  try {
    if (isPlainJson(value, MAX_DEPTH)) return { json: wellFormed(JSON.stringify(value)) }
    const converter = new Converter(subject(), code, keepsTypes)
    const plain = converter.convert(value)
    return { json: plain === undefined ? undefined : wellFormed(JSON.stringify(plain)), paths: converter.paths }
  } catch (cause) {
    if (cause instanceof FeedwireError) throw cause
    throw new FeedwireError(code, `${subject()} cannot be written as JSON: ${describeThrown(cause)}`, { cause })
  }
}

/** The common case, which needs no copy. Whatever is in doubt is left to the `Converter`. */
function isPlainJson(value: unknown, levelsLeft: number): boolean {
  if (typeof value !== 'object')
    return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)
  if (value === null) return true
  if (levelsLeft === 0 || hasToJson(value)) return false
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) {
      const item = value[at]
      if (typeof item !== 'string' && !isPlainJson(item, levelsLeft - 1)) return false
    }
    return true
  }
  if (value.constructor !== Object) return false
  for (const name in value) {
    const item = (value as Record<string, unknown>)[name]
    if (typeof item !== 'string' && item !== undefined && !isPlainJson(item, levelsLeft - 1)) return false
  }
  return true
}

export function hasToJson(value: unknown): value is { toJSON(name?: string): unknown } {
  return typeof (value as { toJSON?: unknown } | null | undefined)?.toJSON === 'function'
}

/** Copies a value into plain JSON, following each `toJSON`. */
class Converter {
  paths: TypedPaths | undefined
  readonly #subject: string
  readonly #code: ErrorCode
  readonly #keepsTypes: boolean
  readonly #path: Path = []
  readonly #parents: object[] = []

  constructor(subject: string, code: ErrorCode, keepsTypes: boolean) {
    this.#subject = subject
    this.#code = code
    this.#keepsTypes = keepsTypes
  }

  convert(given: unknown): unknown {
    const isReplaced = hasToJson(given) && !isBytes(given) && classOf(given) !== 'Date'
    const value = isReplaced ? given.toJSON(String(this.#path.at(-1) ?? '')) : given
    switch (typeof value) {
      case 'object':
        return value && this.#convertObject(value)
      case 'number':
        return Number.isFinite(value) ? value : this.#refuse(String(value), 'Use null or a string.')
      case 'bigint':
        return this.#refuse('a BigInt', 'Convert it to a string.')
      case 'function':
      case 'symbol':
        return this.#refuse(`a ${typeof value}`, 'Leave it out.')
      default:
        return value
    }
  }

  #convertObject(value: object): unknown {
    if (isBytes(value)) {
      if (!this.#keepsTypes) this.#refuse('bytes', 'Convert them to base64.')
      this.#notePath('bytes')
      return platform.toBase64(value)
    }
    const name = classOf(value)
    if (name === 'Date') {
      if (Number.isNaN((value as Date).getTime())) this.#refuse('an invalid Date', 'Use null.')
      if (this.#keepsTypes) this.#notePath('dates')
      return (value as Date).toISOString()
    }
    if (name !== 'Object' && name !== 'Array') {
      this.#refuse(`an object of the class ${name}`, 'Use an array or a plain object.')
    }
    if (this.#parents.includes(value)) this.#refuse('a reference to itself', 'Remove the cycle.')
    if (this.#parents.push(value) > MAX_DEPTH) {
      throw new FeedwireError('too_large', `${this.#subject} is nested more than ${MAX_DEPTH} levels deep. Flatten it.`)
    }
    const copy = Array.isArray(value) ? this.#convertItems(value) : this.#convertMembers(value)
    this.#parents.pop()
    return copy
  }

  #convertItems(items: readonly unknown[]): unknown[] {
    const copy: unknown[] = []
    for (let at = 0; at < items.length; at++) {
      this.#path.push(at)
      const item = this.convert(items[at])
      if (item === undefined) this.#refuse('undefined', 'Use null in an array.')
      copy.push(item)
      this.#path.pop()
    }
    return copy
  }

  #convertMembers(members: object): object {
    // With no prototype, `__proto__` is a name like any other.
    const copy: Record<string, unknown> = Object.create(null)
    for (const [name, member] of Object.entries(members)) {
      if (isCopiedToJson(name, member)) continue
      this.#path.push(name)
      copy[name] = this.convert(member)
      this.#path.pop()
    }
    return copy
  }

  #notePath(type: keyof TypedPaths): void {
    this.paths ??= {}
    this.paths[type] ??= []
    this.paths[type].push([...this.#path])
  }

  #refuse(what: string, remedy: string): never {
    const path = this.#path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('')
    const found = path === '' ? `is ${what}` : `holds ${what} at ${path.slice(0, MAX_SHOWN_PATH)}`
    throw new FeedwireError(this.#code, `${this.#subject} ${found}, which cannot be stored. ${remedy}`)
  }
}

/** A `toJSON` that spreads its own object gives itself back among the members. */
export function isCopiedToJson(name: string, member: unknown): boolean {
  return name === 'toJSON' && typeof member === 'function'
}

/**
 * Turns the text at each path of parsed JSON into its Date or its bytes, in place, and gives the value. Any program
 * may have written the paths, so one that leads to no such text is passed over.
 */
export function restoreTypes(value: unknown, { dates, bytes }: TypedPaths): unknown {
  const root = [value]
  if (Array.isArray(dates)) for (const path of dates) replaceText(root, path, dateOrText)
  if (Array.isArray(bytes)) for (const path of bytes) replaceText(root, path, bytesOrText)
  return root[0]
}

function replaceText(root: unknown[], path: Path, restore: (text: string) => unknown): void {
  if (!Array.isArray(path)) return
  let parent = root as unknown as Record<string | number, unknown>
  let step: string | number = 0
  for (const next of path) {
    const child = parent[step]
    const isStep = typeof next === 'string' || typeof next === 'number'
    if (!isStep || typeof child !== 'object' || child === null || !Object.hasOwn(child, next)) return
    parent = child as typeof parent
    step = next
  }
  const text = parent[step]
  if (typeof text === 'string') parent[step] = restore(text)
}

export function dateOrText(text: string): Date | string {
  const date = new Date(text)
  return Number.isNaN(date.getTime()) ? text : date
}

function bytesOrText(text: string): Uint8Array | string {
  return text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text) ? platform.fromBase64(text) : text
}
