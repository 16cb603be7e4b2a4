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
  /** The headers that the entry was added with. */
  readonly headers?: Readonly<Record<string, string>>
  /** When a timer or a tick was due, in epoch milliseconds. */
  readonly dueAt?: number | undefined
}

/**
 * The third argument of a stream's handler. A test that calls a handler itself can use the smaller `HandlerContext`.
 */
export interface DeliveryContext extends HandlerContext {
  readonly headers: Readonly<Record<string, string>>
}

export interface StreamToListen<T = object, Context = HandlerContext> {
  /** The stream's key, without the client's `keyPrefix`. */
  name: string
  /** Where a new group starts: `'0-0'` (the default) at the beginning, `'>'` at the end, or after an entry's id. */
  id?: string | undefined
  /**
   * Checks each message, and gives the handler its output. A message that does not fit becomes a dead letter at once.
   * If the schema throws, the entry is retried.
   */
  schema?: MessageSchema<T> | undefined
  batch?: undefined
  /** The handler. The entry is acknowledged when this returns or resolves, and is retried if it throws or rejects. */
  executable(data: StreamMessageReply<T>, stream: string, context: Context): unknown
}

export interface BatchOptions {
  /** The most entries in a batch, up to 10,000. */
  size: number
  /** How long a batch that is not full waits for more entries. Default 0: it starts with those that have arrived. */
  wait?: Duration | undefined
}

export interface BatchEntry<T = Message> extends StreamMessageReply<T>, Omit<DeliveryContext, 'signal'> {}

export interface BatchContext {
  /** Aborts at `handlerTimeout`, when any entry's lease is lost, and when `close` stops waiting. */
  readonly signal: AbortSignal
  /**
   * Fails one entry as if its own handler had thrown `error`, which may be a `RetryLater`. Call it before the handler
   * ends.
   */
  readonly fail: (id: string, error: unknown) => void
}

export interface BatchStreamToListen<T = object> extends Omit<StreamToListen<T>, 'batch' | 'executable'> {
  batch: BatchOptions
  /** The handler. When it returns, every entry that was not given to `fail` is acknowledged. If it throws, all fail. */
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
  /** The consumer group. It defaults to the client's `groupName`, and one of the two is required. */
  group?: string | undefined
  /**
   * A process that restarts under the same name recovers its entries sooner. It defaults to the client's `clientName`,
   * or else to a unique name.
   */
  name?: string | undefined
  /** How many attempts follow the first. The default is 3, or the length of `retryTime` if that is greater. */
  retries?: number | undefined
  /**
   * The wait before each retry, as a duration, a function, or a list whose last item repeats. Default
   * `['15s', '1m', '15m']`.
   */
  retryTime?: readonly Duration[] | Duration | RetryTimeFunction | undefined
  /**
   * Varies each wait at random by up to this share, from 0 (the default) to 1. With 0.2, a minute becomes 48 to 72
   * seconds.
   */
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
  /**
   * How long after a consumer dies or loses its connection others take its entries over. It does not limit how long a
   * handler may run. Use one value throughout a group. Default `'30s'`.
   */
  claimAfter?: Duration | undefined
  /** An attempt that runs longer fails, its signal aborts, and its result is ignored. By default there is no limit. */
  handlerTimeout?: Duration | undefined
  /** How often an entry can be taken over from a dead consumer. The next time it becomes a dead letter. Default 2. */
  maxStalls?: number | undefined
  /**
   * The most entries in one read. By default it adapts to the handlers' speed. Set it if the size of your messages can
   * suddenly grow a thousandfold.
   */
  COUNT?: number | undefined
  /** The longest that an idle read blocks. Default `'10s'`, which is also what 0 or a larger value means. */
  BLOCK?: Duration | undefined
  /** What the consumer removes from its streams in the background. By default, nothing. */
  retention?: RetentionOptions | undefined
  /**
   * Makes `listen` wait for a server that is down, instead of rejecting. A lasting fault, such as a wrong password,
   * still rejects.
   */
  waitForServer?: boolean | undefined
}

/**
 * Gives the wait after a failed attempt, synchronously. The first attempt is 1, and `error` is whatever the handler
 * threw. If the function throws or gives no duration, that is logged and the default times apply.
 */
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
  /** A call to the server has failed. The consumer retries it by itself. */
  error: [error: FeedwireError]
}
