// A job's inputs, outputs, progress, signals and step results, as the text that is stored. That is '' for nothing, JSON,
// or for a value that holds Dates or bytes: '!', the JSON of their paths, a line break and the JSON. It never holds a NUL.

import { FeedwireError } from '../core/errors.js'
import { wellFormed } from '../core/json.js'
import { isBytes } from '../core/packed.js'
import { encodeValue, restoreTypes } from '../core/values.js'

const KIB = 1024
const MIB = 1024 * KIB
export const MAX_INPUT = 32 * MIB
export const MAX_OUTPUT = MIB
export const MAX_PROGRESS = 16 * KIB

/** `subject` names the value in an error. */
export function toText(value: unknown, subject: string, maxBytes: number): string {
  if (value === undefined) return ''
  if (Object.is(value, -0)) return '-0'
  // Text and bytes count as themselves, and not as their longer JSON.
  const isRaw = typeof value === 'string' || isBytes(value)
  if (isRaw) checkSize(value, subject, maxBytes)
  const { json = '', paths } = encodeValue(value, () => subject, 'invalid_message')
  if (!isRaw) checkSize(json, subject, maxBytes)
  return paths ? `!${wellFormed(JSON.stringify(paths))}\n${json}` : json
}

export function fromText(text: string): unknown {
  if (text === '') return undefined
  if (text[0] !== '!') return JSON.parse(text)
  const [paths, json] = splitAt(text.slice(1), '\n')
  return restoreTypes(JSON.parse(json), JSON.parse(paths))
}

/** What comes before the first `separator`, and what comes after it. */
export function splitAt(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator)
  return [text.slice(0, at), text.slice(at + 1)]
}

function checkSize(value: string | Uint8Array, subject: string, maxBytes: number): void {
  if (value.length * 3 <= maxBytes) return
  const mustEncode = typeof value === 'string' && value.length <= maxBytes
  if ((mustEncode ? new TextEncoder().encode(value) : value).length <= maxBytes) return
  const limit = maxBytes < MIB ? `${maxBytes / KIB} KiB` : `${maxBytes / MIB} MiB`
  throw new FeedwireError('too_large', `${subject} is over ${limit}. Store it elsewhere, and pass its key.`)
}
