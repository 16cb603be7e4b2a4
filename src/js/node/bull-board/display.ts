// Names, values and errors, in the forms that the board can show.
import type { StoredError } from 'feedwire'

/** The board decodes its addresses twice, so a `%` in a name or an id would break its page. A `|` parts a job's id. */
export function escapeName(text: string): string {
  return text.replace(/[~%|]/g, (character) => `~${character.charCodeAt(0).toString(16).toUpperCase()}`)
}

export function unescapeName(text: string): string {
  return text.replace(/~(7E|25|7C)/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
}

/** The value with its bytes, at any depth, given by their length. As JSON they would take a line each. */
export function abbreviate(value: unknown): unknown {
  if (ArrayBuffer.isView(value)) return `<${value.byteLength} bytes>`
  if (Array.isArray(value)) return value.map(abbreviate)
  if (typeof value !== 'object' || value === null || value instanceof Date) return value ?? null
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, abbreviate(field)]))
}

/** The fields in which the board looks for a failure. */
export function failureOf(error: StoredError | undefined): { failedReason: string; stacktrace: string[] } {
  if (!error) return { failedReason: '', stacktrace: [] }
  const { name, message, stack = `${name}: ${message}`, cause } = error
  return { failedReason: message, stacktrace: [cause ? `${stack}\nCaused by: ${cause}` : stack] }
}
