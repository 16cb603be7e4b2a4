// How a log's messages cross the packed lane. `src/sink/entry.rs` is the other end.

import { FeedwireError } from '../core/errors.js'
import { classOf } from '../core/json.js'
import { isBytes, Packer } from '../core/packed.js'
import { stringifyData } from '../core/values.js'
import type { SinkMessage } from './types.js'

const TEXT = 0
const BYTES = 1
const NULL = 2

const FIELDS = ['offset', 'payload', 'key', 'headers', 'timestamp']

const MAX_OFFSET = 2n ** 64n - 1n
const MAX_MESSAGE_BYTES = 32 * 1024 * 1024
const MAX_BATCH_BYTES = 256 * 1024 * 1024

export function packBatch(messages: readonly SinkMessage[]): Uint8Array {
  if (!Array.isArray(messages)) throw invalid('The messages must be an array of { offset, payload }.')
  const packer = new Packer()
  for (const [place, message] of messages.entries()) {
    const start = packer.length
    packer.text(offsetOf(message, place))
    packer.text(timestampOf(message, place))
    checkFields(message, place)
    const packValue = (value: unknown, what: string): void => {
      const content = contentOf(value, what, place)
      if (content !== null && content.length > MAX_MESSAGE_BYTES) throw tooLarge(place)
      packer.word(content === null ? NULL : typeof content === 'string' ? TEXT : BYTES)
      if (content === null || typeof content === 'string') packer.text(content ?? '')
      else packer.bytes(content)
      if (packer.length - start > MAX_MESSAGE_BYTES) throw tooLarge(place)
    }
    packValue(message.payload, 'The payload')
    packValue(message.key, 'The key')
    const headers = headersOf(message, place)
    packer.word(headers.length)
    for (const [name, value] of headers) {
      packer.text(name)
      packValue(value, 'A header')
    }
    if (packer.length > MAX_BATCH_BYTES) throw new FeedwireError('too_large', 'The batch is over 256 MiB. Split it.')
  }
  return packer.take()
}

function checkFields(message: SinkMessage, place: number): void {
  for (const name in message) {
    if (FIELDS.includes(name) || message[name as keyof SinkMessage] === undefined) continue
    const field = JSON.stringify(name.slice(0, 80))
    throw invalid(`messages[${place}] has the field ${field}, which is not stored. It takes ${FIELDS.join(', ')}.`)
  }
  if (message.payload === undefined) throw invalid(`messages[${place}] has no payload. For a tombstone, give null.`)
}

/** What is stored for a payload, a key or a header's value. */
function contentOf(value: unknown, what: string, place: number): string | Uint8Array | null {
  if (typeof value === 'string' || isBytes(value)) return value
  if (value === undefined || value === null) return null
  if (typeof value === 'bigint') return String(value)
  const subject = `${what} of messages[${place}]`
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
    throw invalid(`${subject} is past 2^53 - 1, and has lost digits. Give a bigint or a string.`)
  }
  return classOf(value) === 'Date' ? (value as Date).toISOString() : stringifyData(value, subject, 'invalid_message')
}

function offsetOf(message: SinkMessage | undefined, place: number): string {
  const offset = wholeNumber(message?.offset)
  if (offset !== undefined && offset >= 0 && offset <= MAX_OFFSET) return String(offset)
  throw invalid(
    `The offset of messages[${place}] must be a whole number from 0 to ${MAX_OFFSET}, and a bigint past 2^53 - 1.`,
  )
}

function timestampOf({ timestamp }: SinkMessage, place: number): string {
  if (timestamp === undefined || timestamp === null) return ''
  const time = wholeNumber(typeof timestamp === 'object' ? timestamp.getTime?.() : timestamp)
  if (time !== undefined) return String(time)
  throw invalid(`The timestamp of messages[${place}] must be a whole number or a Date.`)
}

/** Kafka's clients give 64-bit numbers as their digits. */
function wholeNumber(value: unknown): number | bigint | undefined {
  if (typeof value === 'string') return /^\s*-?\d{1,20}\s*$/.test(value) ? BigInt(value) : undefined
  return typeof value === 'bigint' || Number.isSafeInteger(value) ? (value as number | bigint) : undefined
}

function headersOf({ headers }: SinkMessage, place: number): [string, unknown][] {
  if (headers === undefined || headers === null) return []
  if (classOf(headers) !== 'Object') {
    throw invalid(`The headers of messages[${place}] must be a plain object of names and values.`)
  }
  return Object.entries(headers).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, unknown] => [name, value]),
  )
}

function invalid(message: string): FeedwireError {
  return new FeedwireError('invalid_message', message)
}

function tooLarge(place: number): FeedwireError {
  return new FeedwireError('too_large', `messages[${place}] is over 32 MiB. Store its payload elsewhere.`)
}
