// What only JavaScript can see in a value: the things that JSON would change without a word.
import { FeedwireError } from 'feedwire'
import type { Step } from '../wire/entity.js'

export type Wire = Step | boolean | Wire[] | { [key: string]: Wire }

const MAX_DEPTH = 64

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1)

export const isRecord = (value: unknown): value is Record<string, unknown> => tagOf(value) === 'Object'

/** What `JSON.stringify` takes in a value's place. */
export function jsonFormOf(value: unknown, key = ''): unknown {
  const toJSON = (value as { toJSON?: unknown } | null | undefined)?.toJSON
  return typeof toJSON === 'function' ? toJSON.call(value, key) : value
}

/** An entity's data, once it is known that JSON can hold all of it. The core judges the rest. */
export function storable(data: unknown): Wire {
  const path: string[] = []
  const parents: object[] = []
  const refuse = (cause: string): never => {
    throw new FeedwireError(
      'invalid_entity',
      `${path.length > 0 ? JSON.stringify(path.join('.')) : 'The entity'} ${cause}`,
    )
  }
  const check = (given: unknown): void => {
    if (ArrayBuffer.isView(given)) refuse('is bytes, which JSON cannot hold. Use a string, such as base64.')
    if (tagOf(given) === 'Date') {
      if (Number.isNaN((given as Date).getTime())) refuse('is an invalid Date.')
      return
    }
    const value = jsonFormOf(given, path.at(-1))
    if (typeof value === 'number' && !Number.isFinite(value)) refuse(`is ${value}. Use a finite number or null.`)
    if (['bigint', 'function', 'symbol'].includes(typeof value)) refuse(`is a ${typeof value}, which cannot be stored.`)
    if (value === undefined && Array.isArray(parents.at(-1))) refuse('is undefined, which would become null. Use null.')
    if (typeof value !== 'object' || value === null) return
    const tag = tagOf(value)
    if (tag !== 'Object' && tag !== 'Array') refuse(`is a ${tag}, which JSON cannot hold. Use an array or an object.`)
    if (parents.includes(value)) refuse('refers to itself. Remove the cycle.')
    if (parents.push(value) > MAX_DEPTH) {
      throw new FeedwireError('too_large', `${JSON.stringify(path[0])} is nested more than ${MAX_DEPTH} levels deep.`)
    }
    // An array's own iterator also visits its holes.
    for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(String(key))
      check(item)
      path.pop()
    }
    parents.pop()
  }
  check(data)
  return (data ?? null) as Wire
}

/** An argument in a form that the core can judge. JSON would turn NaN and an invalid Date into `null`. */
export function argument(value: unknown): Wire {
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value)
  if (typeof value === 'string' || typeof value === 'boolean') return value
  if (typeof value === 'bigint') return String(value)
  if (tagOf(value) === 'Date') return (value as Date).toJSON() ?? 'Invalid Date'
  if (value === undefined || value === null) return null
  return Array.isArray(value) ? [] : {}
}

/** Turns the stored value at `path` into a `Date`. One that another schema left there, and is no date, stays. */
export function reviveDate(data: unknown, path: Step[]): void {
  let holder = data as Record<string, unknown> | null | undefined
  for (const step of path.slice(0, -1)) holder = holder?.[step as string] as typeof holder
  const key = path.at(-1) as string
  const stored = holder?.[key]
  if (!holder || typeof holder !== 'object' || (typeof stored !== 'number' && typeof stored !== 'string')) return
  const date = new Date(stored)
  if (!Number.isNaN(date.getTime())) holder[key] = date
}
