import type { Duration } from '../core/types.js'

export interface SinkOptions {
  /** The start of every key. Default `'sink:'`. */
  prefix?: string | undefined
  /** Whether an entry's id is `<offset>-1`, which makes a batch safe to write again. Default true. */
  deterministicIds?: boolean | undefined
  /**
   * What a payload must be, and how a consumer gets it: parsed, as a string or as bytes. The default, `'auto'`, takes
   * both JSON and plain text.
   */
  payloadFormat?: 'auto' | 'json' | 'text' | 'raw' | undefined
  /** Whether entries also hold their source, offset and timestamp. Default true. */
  includeMetadata?: boolean | undefined
  /** How long to wait for each reply. Default `'5s'`. */
  responseTimeout?: Duration | undefined
  /** How often to try when the connection fails or times out. Default 3. */
  maxAttempts?: number | undefined
}

/** One partition of a log. */
export interface Source {
  stream: string
  topic: string
  partition: number
}

/** Bytes stay bytes, and all else is stored as text. */
export type SinkHeaderValue = string | Uint8Array | number | bigint | boolean | Date

export interface SinkMessage {
  /** From 0 to 2^64 - 1. Past 2^53 - 1, give a bigint or its digits. */
  offset: number | bigint | string
  /** `null` is a tombstone. An object is stored as JSON. */
  payload: string | Uint8Array | object | null
  key?: SinkHeaderValue | object | null | undefined
  /** An array is a repeated header. */
  headers?: Record<string, SinkHeaderValue | readonly SinkHeaderValue[] | null | undefined> | undefined
  /** A whole number, stored in the log's own unit. A `Date` is stored as epoch milliseconds. */
  timestamp?: number | bigint | string | Date | undefined
}

export interface SinkResult {
  written: number
  duplicates: number
  /** How many messages went to the stream that `invalidKeyFor` names. */
  invalid: number
  /** Only if there are any. */
  invalidMessages?: { offset: string; reason: string }[]
}

export interface SinkStats extends Omit<SinkResult, 'invalidMessages'> {
  retries: number
}
