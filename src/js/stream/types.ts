import type { FeedwireError } from '../core/errors.js'
import type { Duration } from '../core/types.js'
import type { KeyPath, OrderOptions, RateLimitOptions } from './rules.js'
import type { MessageSchema } from './schema.js'

/** What a field of a message can come back as. */
export type MessageValue =
  string | number | boolean | null | Uint8Array | Date | MessageValue[] | { [name: string]: MessageValue }

export type Message = Record<string, MessageValue>

export interface StreamMessageReply<T = Message> {
  id: string
  message: T
}

/** redis-streams-nodejs's names. */
export type StreamMessageId = string
export type StreamMessageData = Record<string, string>
export type StreamProcessingFunction<T> = (data: StreamMessageReply<T>, stream: string) => unknown

export interface HandlerContext {
  /** 1 at first, and one more after each failure. */
  readonly attempt: number
  /** Aborts at `handlerTimeout`, when the lease is lost, and when `close` stops waiting. */
  readonly signal: AbortSignal
  /** Those that the entry was added with, or none. */
  readonly headers?: Readonly<Record<string, string>>
  /** When a timer or a tick was due, in epoch milliseconds. */
  readonly dueAt?: number | undefined
}

/** The context that a consumer gives. `HandlerContext` asks less of a test that makes its own. */
export interface DeliveryContext extends HandlerContext {
  readonly headers: Readonly<Record<string, string>>
}

export interface StreamToListen<T = object, Context = HandlerContext> {
  name: string
  /** Where a new group starts: `'0-0'` (the default) at the beginning, `'>'` at the end, or after an entry's id. */
  id?: string | undefined
  /** The handler gets its output. A message that does not fit it is a dead letter at once. */
  schema?: MessageSchema<T> | undefined
  batch?: undefined
  /** The entry is acknowledged when this returns or resolves, and has failed if it throws or rejects. */
  executable(data: StreamMessageReply<T>, stream: string, context: Context): unknown
}

export interface BatchOptions {
  /** The most entries in a batch, up to 10,000. */
  size: number
  /** How long after its first entry a batch that is not full starts. Default 0: as soon as no more is at hand. */
  wait?: Duration | undefined
}

export interface BatchEntry<T = Message> extends StreamMessageReply<T>, Omit<DeliveryContext, 'signal'> {}

export interface BatchContext {
  /** Aborts at `handlerTimeout`, when any entry's lease is lost, and when `close` stops waiting. */
  readonly signal: AbortSignal
  /** Fails one entry, as if its own handler had thrown `error`. */
  readonly fail: (id: string, error: unknown) => void
}

export interface BatchStreamToListen<T = object> extends Omit<StreamToListen<T>, 'batch' | 'executable'> {
  batch: BatchOptions
  /** The entries are acknowledged when this returns or resolves, but for those given to `fail`. A throw fails all. */
  executable(entries: BatchEntry<T>[], stream: string, context: BatchContext): unknown
}

export type AnyStreamToListen<T = object> = StreamToListen<T, DeliveryContext> | BatchStreamToListen<T>

/** Streams whose handlers may each declare their own type of message. */
export type StreamsToListen<T = object> = StreamToListen<T>[]

export interface ProducerOptions {
  /** Trims the stream to this many entries on each `add`, read or not. No trimming by default. */
  maxLen?: number | undefined
}

/** `T` is the type of the messages, against which the paths in `orderBy` and `rateLimit` are checked. */
export interface ConsumerOptions<T = unknown> {
  /** Default: the client's `groupName`. One of the two is required. */
  group?: string | undefined
  /** Default: the client's `clientName`, or else a unique name. */
  name?: string | undefined
  /** Default 3, or as many as `retryTime` lists if that is more. With 0, the first failure makes a dead letter. */
  retries?: number | undefined
  /** The wait before each retry, of which the last repeats, or a function. Default `['15s', '1m', '15m']`. */
  retryTime?: readonly Duration[] | Duration | RetryTimeFunction | undefined
  /** Each wait is longer or shorter by up to this share of it, from 0 to 1. Default 0. */
  retryJitter?: number | undefined
  /** How many handlers run at once, over all streams. Default 1. */
  concurrency?: number | undefined
  /**
   * Entries with the same value at this path run one at a time and in stream order, across the group and through
   * retries and crashes. `'account'` is short for `{ key: 'account' }`.
   */
  orderBy?: KeyPath<T> | OrderOptions<T> | undefined
  /** Limits how often handlers start, for each stream, across the group. */
  rateLimit?: RateLimitOptions<T> | undefined
  /** How many handlers run at once, for each stream, across the group. */
  groupConcurrency?: number | undefined
  /** A lease that is not renewed for this long is taken over. Default `'30s'`. */
  claimAfter?: Duration | undefined
  /** After this, the attempt has failed and its slot is free. By default there is no limit. */
  handlerTimeout?: Duration | undefined
  /** How many take-overs redeliver an entry. The next makes it a dead letter. Default 2. */
  maxStalls?: number | undefined
  /** The most entries in one read. By default it follows the handlers' speed. */
  COUNT?: number | undefined
  /** The longest that one read blocks, up to the default of 10 s, which 0 also means. A busy consumer blocks for less. */
  BLOCK?: Duration | undefined
  /** What the consumer removes from its streams in the background. By default, nothing. */
  retention?: RetentionOptions | undefined
  /** Makes `listen` wait for a server that is down, and not reject. */
  waitForServer?: boolean | undefined
}

/** Gives the wait after a failed attempt. The first attempt is 1, and `error` is whatever the handler threw. */
export type RetryTimeFunction = (attempt: number, error: Error) => Duration

export interface RetentionOptions {
  /** Entries of this age are removed once every group has finished them. */
  finished?: Duration | undefined
  /** The group's dead letters are dropped `maxAge` after they failed, and the oldest when there are over `maxCount`. */
  deadLetters?: { maxAge?: Duration | undefined; maxCount?: number | undefined } | undefined
}

export interface DrainOptions {
  /** After this, the call rejects with `timeout`, and the consumer carries on. By default there is no limit. */
  timeout?: Duration | undefined
}

export interface ProcessErrorData<T = Message> {
  stream: string
  group: string
  message: StreamMessageReply<T>
  /** How many retries came before this attempt. */
  retries: number
}

export interface RetryMessage<T = Message> {
  stream: string
  group: string
  message: StreamMessageReply<T>
  /** The number of the retry that is about to run. */
  retries: number
  timestamp: number
}

export interface RetryFailedMessage<T = Message> {
  stream: string
  group: string
  message: StreamMessageReply<T>
  retries: number
  /** When each retry began. */
  timestamps: number[]
}

/** These fire on a consumer and on its client. `error` is what the handler threw, whatever its type. */
export interface ProcessingEvents {
  'process-error': [error: Error, data: ProcessErrorData]
  retry: [data: RetryMessage]
  'retry-failed': [error: Error, data: RetryFailedMessage]
  'entry-lost': [data: { stream: string; group: string; id: string }]
  'group-recreated': [data: { stream: string; group: string }]
}

export interface ConsumerEvents extends ProcessingEvents {
  /** A step on the server failed. The consumer tries again by itself. */
  error: [error: FeedwireError]
}
