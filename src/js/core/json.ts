import { isBytes } from './packed.js'

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json }

/** What a `T` is once it has been stored as JSON: a `Date`, for one, is a string. */
export type AsJson<T> = Json extends T
  ? T
  : T extends { toJSON(): infer Written }
    ? AsJson<Written>
    : T extends object
      ? { [Name in keyof T]: AsJson<T[Name]> }
      : T

const EMPTIED_CLASSES = ['Date', 'Map', 'Set', 'Promise']

const ESCAPED_BACKSLASH_OR_SURROGATE = /\\\\|\\ud[89a-f][0-9a-f]{2}/g

/** `JSON.stringify` escapes half of a surrogate pair, which UTF-8 cannot hold. It becomes U+FFFD. */
export function wellFormed(json: string): string {
  if (!json.includes('\\ud')) return json
  return json.replace(ESCAPED_BACKSLASH_OR_SURROGATE, (found) => (found.length === 2 ? found : '\uFFFD'))
}

/** Such as `Date`, `Map` or `Object`. Unlike `instanceof`, this also knows objects from another realm. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1)
}

/**
 * A user's options or argument in a form that the core can judge. JSON would turn NaN into `null`, drop a
 * function and empty a Map, and each would then count as absent.
 */
export function judgeable(value: unknown, depth = 0): Json {
  switch (typeof value) {
    case 'undefined':
      return null
    case 'string':
    case 'boolean':
      return value
    case 'number':
      return Number.isFinite(value) ? value : String(value)
    case 'bigint':
      return String(value)
    case 'object':
      if (value === null) return null
      // Certificates come as bytes of PEM text.
      if (isBytes(value)) return new TextDecoder().decode(value)
      // No option lies deeper, but an ignored one may hold a cycle.
      if (depth > 6) return {}
      if (Array.isArray(value)) return value.map((item) => judgeable(item, depth + 1))
      if (EMPTIED_CLASSES.includes(classOf(value))) return { [classOf(value)]: true }
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, judgeable(item, depth + 1)]))
    default:
      return { [typeof value]: true }
  }
}
