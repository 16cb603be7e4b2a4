// How a message crosses the packed lane. `src/stream/message.rs` is the other end.

import { platform } from '#platform'
import { describeThrown, FeedwireError } from '../core/errors.js'
import { classOf, wellFormed } from '../core/json.js'
import { isBytes, Packer, type Unpacker } from '../core/packed.js'
import { dateOrText, encodeValue, hasToJson, isCopiedToJson, restoreTypes, type TypedPaths } from '../core/values.js'
import type { Message, MessageValue, StreamMessageReply } from './types.js'

const TEXT = 0
const BYTES = 1
const JSON_TEXT = 2
const DATE = 3
const ENVELOPE = 4

const TYPES_FIELD = '__feedwire'
const SAME_SHAPE = 0
const MAX_MESSAGE_BYTES = 32 * 1024 * 1024
/** The words before each field's name and value, which do not count towards its size. */
const FIELD_OVERHEAD = 12

/** What an entry carries beside its message. */
export interface Envelope extends TypedPaths {
  readonly headers?: Readonly<Record<string, string>>
  readonly dueAt?: number
}

/** Kept apart, so that an entry stays a plain `{ id, message }`, and one with no envelope costs nothing. */
const envelopes = new WeakMap<object, Envelope>()

export function envelopeOf(entry: StreamMessageReply<unknown>): Envelope | undefined {
  return envelopes.get(entry)
}

/** `{ headers }` if the entry has any, to spread into what describes it. */
export function headersOf(entry: StreamMessageReply<unknown>): Pick<Envelope, 'headers'> {
  const headers = envelopeOf(entry)?.headers
  return headers ? { headers } : {}
}

const isOwn = Object.prototype.hasOwnProperty

/** Writes a message. If that throws, part of it may have been written. */
export function packMessage(packer: Packer, given: unknown): void {
  const message = fieldsOf(given)
  const start = packer.length
  packer.word(0)
  let count = 0
  let paths: TypedPaths | undefined
  // This form lets V8 read each value by its place, and makes no array of keys.
  for (const name in message) {
    if (!isOwn.call(message, name)) continue
    const value = message[name]
    if (value === undefined) continue
    if (name === TYPES_FIELD) throw invalid(`The field name ${TYPES_FIELD} is reserved. Choose another.`)
    if (typeof value === 'string') {
      packField(packer, TEXT, name, value)
    } else if (!packSimpleField(packer, name, value)) {
      if (isCopiedToJson(name, value)) continue
      const encoded = encodeValue(value, () => fieldLabel(name), 'invalid_message')
      if (encoded.json === undefined) continue
      packField(packer, JSON_TEXT, name, encoded.json)
      if (encoded.paths) paths = withFieldPaths(paths, name, encoded.paths)
    }
    if (packer.length - start - 4 - ++count * FIELD_OVERHEAD > MAX_MESSAGE_BYTES) throw tooLarge(name)
  }
  if (count === 0) throw invalid('A message needs at least one field that is not undefined.')
  if (paths) {
    packField(packer, ENVELOPE, '', wellFormed(JSON.stringify(paths)))
    if (packer.length - start - 4 - ++count * FIELD_OVERHEAD > MAX_MESSAGE_BYTES) throw tooLarge(TYPES_FIELD)
  }
  packer.setWord(start, count)
}

/** An ORM's model hides some of its fields with `toJSON`. */
function fieldsOf(given: unknown): Record<string, unknown> {
  const message = hasToJson(given) && !isBytes(given) ? given.toJSON('') : given
  if (typeof message === 'object' && (message?.constructor === Object || classOf(message) === 'Object')) {
    return message as Record<string, unknown>
  }
  const found = `${classOf(message)}${message === given ? '' : ', which its toJSON gave'}`
  throw invalid(`A message must be an object of fields, such as { text: "hello" }, not ${found}.`)
}

/** Adds a field's paths to those of its message. */
function withFieldPaths(all: TypedPaths = {}, name: string, ofField: TypedPaths): TypedPaths {
  for (const type of ['dates', 'bytes'] as const) {
    for (const path of ofField[type] ?? []) {
      all[type] ??= []
      all[type].push([name, ...path])
    }
  }
  return all
}

/** A message by itself. */
export function packedMessage(message: unknown): Uint8Array {
  const packer = new Packer()
  try {
    packMessage(packer, message)
  } catch (thrown) {
    throw asMessageError(thrown)
  }
  return packer.take()
}

/** The error to report for whatever `packMessage` threw, which may be a getter's own. */
export function asMessageError(thrown: unknown): FeedwireError {
  if (thrown instanceof FeedwireError) return thrown
  return new FeedwireError('invalid_message', `The message cannot be read: ${describeThrown(thrown)}`, {
    cause: thrown,
  })
}

/** False, with nothing written, for a value that is not a number, a boolean, a Date or bytes. */
function packSimpleField(packer: Packer, name: string, value: unknown): boolean {
  if (typeof value === 'boolean' || Number.isFinite(value)) {
    packField(packer, JSON_TEXT, name, Object.is(value, -0) ? '-0' : String(value))
  } else if (isBytes(value)) {
    packField(packer, BYTES, name, value)
  } else if (hasToJson(value) && classOf(value) === 'Date' && !Number.isNaN(Number(value))) {
    packField(packer, DATE, name, (value as Date).toISOString())
  } else {
    return false
  }
  return true
}

function packField(packer: Packer, kind: number, name: string, value: string | Uint8Array): void {
  if (value.length > MAX_MESSAGE_BYTES) throw tooLarge(name)
  packer.word(kind)
  packer.text(name)
  if (typeof value === 'string') packer.text(value)
  else packer.bytes(value)
}

function fieldLabel(name: string): string {
  return `The field ${JSON.stringify(name.slice(0, 80))}`
}

function invalid(message: string): FeedwireError {
  return new FeedwireError('invalid_message', message)
}

function tooLarge(name: string): FeedwireError {
  return new FeedwireError('too_large', `${fieldLabel(name)} takes the message past 32 MiB. Store it elsewhere.`)
}

/** Reads all the entries of a batch. */
export function unpackEntries<T = Message>(packed: Unpacker): StreamMessageReply<T>[] {
  const entries: StreamMessageReply<T>[] = []
  let shape: { name: string; kind: number }[] = []
  while (!packed.isEmpty) {
    const id = packed.text()
    const count = packed.word()
    if (count !== SAME_SHAPE)
      shape = Array.from({ length: count }, () => ({ kind: packed.word(), name: packed.text() }))
    const message: Message = {}
    const entry = { id, message: message as T }
    let envelope: Envelope | undefined
    for (const { name, kind } of shape) {
      if (kind === ENVELOPE) {
        envelope = JSON.parse(packed.text())[TYPES_FIELD]
        continue
      }
      const value = kind === TEXT ? packed.text() : unpackTypedValue(packed, kind)
      // Assigning to this name would set the prototype.
      if (name === '__proto__') {
        Object.defineProperty(message, name, { value, enumerable: true, writable: true, configurable: true })
      } else {
        message[name] = value
      }
    }
    if (envelope) {
      envelopes.set(entry, envelope)
      restoreTypes(message, envelope)
    }
    entries.push(entry)
  }
  return entries
}

/** A value that is not what its type says arrives as its text. */
function unpackTypedValue(packed: Unpacker, kind: number): MessageValue {
  if (kind === BYTES) return platform.copyBytes(packed.bytes())
  const text = packed.text()
  if (kind === DATE) return dateOrText(text)
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}
