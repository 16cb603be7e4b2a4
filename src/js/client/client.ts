import { type Readable, type Transform, valueStreams, type Writable } from '../blob/streams.js'
import { Commands } from '../commands/commands.js'
import { advanceTime } from '../core/advance.js'
import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import { judgeable } from '../core/json.js'
import type { CloseOptions, Duration } from '../core/types.js'
import { DeadLetters } from '../groups/dead-letters.js'
import { Group } from '../groups/group.js'
import type { StreamStats } from '../groups/types.js'
import { Jobs } from '../jobs/jobs.js'
import { isQueueStream, JobQueue, queueNameIn, SUMMARY_PATTERN } from '../jobs/queue.js'
import type { JobDefinition, JobShape, WorkerOptions } from '../jobs/types.js'
import { JobWorker } from '../jobs/worker.js'
import { loadRelated } from '../join/load.js'
import type { LoadRelatedOptions, RelatedRow } from '../join/types.js'
import { type MetricsOptions, renderMetrics } from '../metrics/prometheus.js'
import { Sink } from '../sink/sink.js'
import type { SinkOptions } from '../sink/types.js'
import { Appender } from '../stream/appender.js'
import { RedisConsumer } from '../stream/consumer.js'
import { RedisProducer } from '../stream/producer.js'
import { Schedules } from '../stream/schedules.js'
import { TimerRunner, Timers } from '../stream/timers.js'
import type { ConsumerOptions, Message, ProcessingEvents, ProducerOptions } from '../stream/types.js'
import { type ClientOptions, type ClientTarget, toOptions } from './options.js'
import { type ConnectionEvents, SESSION, Session } from './session.js'

const NAME_THE_GROUP = 'Name the group after the stream, or give the client the option groupName.'

export interface ClientEvents extends ConnectionEvents, ProcessingEvents {}

/** A stream's wake-up signal and its add times, and a feed store's outbox. */
const OWN_STREAM = /:feedwire1.*:(bell|added)$|\{[^}]+\}:outbox:/s

const FAMILY = Symbol('family')

/** A connection to Redis, or to an engine in memory. */
export class RedisClient extends Commands<ClientEvents> {
  readonly #options: ClientOptions
  readonly #session: Session
  #appender: Appender | undefined

  constructor(...target: ClientTarget) {
    super()
    const options = toOptions(target)
    const family = (options as { [FAMILY]?: string })[FAMILY] ?? null
    this.#options = options
    this.#session = new Session(options, family, (event, ...args) => this.emit(event, ...(args as never)))
    // A failure is an 'error' event, and the client goes on trying.
    if (this.#session.settings.lazyConnect === false) this.#session.connect().catch(() => {})
  }

  /** @internal */
  get [SESSION](): Session {
    return this.#session
  }

  /** Where the client connects, without credentials. */
  get address(): string {
    return this.#session.settings.address
  }

  get groupName(): string | undefined {
    return this.#session.settings.groupName ?? undefined
  }

  get clientName(): string | undefined {
    return this.#session.settings.clientName ?? undefined
  }

  /** True from the first connection attempt until the client is closed. */
  get isOpen(): boolean {
    return this.#session.isOpen
  }

  /** True while commands can be sent without waiting. */
  get isReady(): boolean {
    return this.#session.isReady
  }

  /** Optional, since the first command connects. Rejects if there is no connection within `commandTimeout`. */
  async connect(...none: []): Promise<this> {
    refuseExtra('connect(), which gives a promise', none)
    await this.#session.connect()
    return this
  }

  /** Stops the workers and consumers, waits for their handlers and for queued commands, and disconnects for good. */
  close(options?: CloseOptions): Promise<void> {
    return this.#session.close(options)
  }

  /** node-redis's and ioredis's name for `close`. */
  async quit(...none: []): Promise<'OK'> {
    refuseExtra('quit(), which gives a promise', none)
    await this.close()
    return 'OK'
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  /** Closes at once. Calls that await a reply reject with `client_closed`. */
  disconnect(...none: []): void {
    // Any other argument passes, since this is often an event's listener.
    if ((none as unknown[])[0] === true) {
      throw new FeedwireError('unsupported', 'disconnect cannot reconnect. Use duplicate() for a new client.')
    }
    this.#session.disconnect()
  }

  /** A new client with the same options. In memory, it shares this one's engine. */
  duplicate(overrides?: ClientOptions): this {
    const given = Object.entries(toOptions([overrides])).filter(([, value]) => value !== undefined)
    const options = { ...this.#options, ...Object.fromEntries(given), [FAMILY]: this.#session.settings.family }
    return new (this.constructor as new (options: ClientOptions) => this)(options)
  }

  /** In memory only: moves the clock, expires keys, and runs the retries, timers and ticks that fall due, in order. */
  async advanceTime(by: Duration): Promise<void> {
    await advanceTime(this.#session.gateway, by)
  }

  /** The jobs of one definition, to add, find and list. */
  jobs<Shape extends JobShape>(definition: JobDefinition<Shape>, ...extra: []): Jobs<Shape> {
    refuseExtra('jobs(definition)', extra)
    return new Jobs(this.#session.gateway, definition)
  }

  /** Inspects and controls a queue of jobs, by default `'default'`. */
  queue(name = 'default', ...extra: []): JobQueue {
    refuseExtra('queue(name)', extra)
    return new JobQueue(this.#session.gateway, name)
  }

  /** The names of the queues that are in use under `keyPrefix`, in order. It scans all keys to find them. */
  async queues(): Promise<string[]> {
    const names = new Set<string>()
    for await (const page of this.scanIterator({ MATCH: SUMMARY_PATTERN, TYPE: 'string', COUNT: 1000 })) {
      for (const summary of await Promise.all(page.map((key) => this.get(key)))) {
        if (summary !== null) names.add(queueNameIn(summary, this.#session.keyPrefix))
      }
    }
    return [...names].sort()
  }

  /** Makes a worker for jobs. Give it handlers with `handle`, and then call `start`. */
  createWorker(options?: WorkerOptions, ...extra: []): JobWorker {
    refuseExtra('createWorker(options), and handlers go to its handle', extra)
    return new JobWorker(this.#session, options)
  }

  /** Makes a producer, which adds messages of type `T` to streams. */
  createProducer<T extends object = object>(options?: ProducerOptions): RedisProducer<T>
  createProducer<T extends object = object>(options?: ProducerOptions, ...extra: unknown[]): RedisProducer<T> {
    refuseExtra('createProducer({ maxLen })', extra)
    const { gateway } = this.#session
    // One for all producers, so that their calls keep their order.
    this.#appender ??= new Appender(gateway, gateway.tally)
    return new RedisProducer(gateway, this.#appender, gateway.ask('stream.producerMaxLen', judgeable(options)))
  }

  /** Lists and counts the delayed messages that wait to enter a stream. */
  timers<T = Message>(stream: string): Timers<T>
  timers<T = Message>(stream: string, ...extra: unknown[]): Timers<T> {
    refuseExtra('timers(stream)', extra)
    return new Timers(this.#session.gateway, stream)
  }

  /** Sets, lists and removes the schedules that add to a stream at set times. */
  schedules<T extends object = object>(stream: string): Schedules<T>
  schedules<T extends object = object>(stream: string, ...extra: unknown[]): Schedules<T> {
    refuseExtra('schedules(stream)', extra)
    return new Schedules(this.#session.gateway, stream)
  }

  /**
   * Moves due timers and ticks into these streams. Consumers do that anyway, so you need it only for streams that other
   * programs read.
   */
  runTimers(streams: string | readonly string[]): TimerRunner
  runTimers(streams: string | readonly string[], ...extra: unknown[]): TimerRunner {
    refuseExtra('runTimers([stream, ...])', extra)
    return new TimerRunner(this.#session, streams)
  }

  /** Makes a consumer of streams, which `listen` starts. `T` is the type against which `orderBy` is checked. */
  createConsumer<T = unknown>(options?: ConsumerOptions<T>): RedisConsumer {
    return new RedisConsumer(this, this.#session.gateway.tally, options as ConsumerOptions | undefined)
  }

  /** Makes a sink, which copies a log such as Kafka's into streams, and stores no offset twice. */
  createSink(options?: SinkOptions): Sink {
    return new Sink(this.#session.gateway, options)
  }

  /** Joins the ids in a set, list or sorted set to their hashes. */
  loadRelated(key: string, options: LoadRelatedOptions): Promise<RelatedRow[]>
  async loadRelated(key: string, options: LoadRelatedOptions, ...extra: unknown[]): Promise<RelatedRow[]> {
    refuseExtra('loadRelated(key, { hash, fields })', extra)
    return loadRelated(this.#session.gateway, key, options)
  }

  /** Reads a string a piece at a time. It fails if the value is missing, or changes meanwhile. */
  readStream(key: string): Readable
  readStream(key: string, ...extra: unknown[]): Readable {
    refuseExtra('readStream(key)', extra)
    return valueStreams().read(this.#session, key)
  }

  /**
   * Stores a string a piece at a time. It appears whole when the stream finishes, or not at all. `maxAgeSeconds` may
   * also be a duration such as `'1h'`, and counts from the end of the write.
   */
  writeStream(key: string, maxAgeSeconds?: number | string): Writable
  writeStream(key: string, maxAgeSeconds?: number | string, ...extra: unknown[]): Writable {
    refuseExtra('writeStream(key, maxAgeSeconds)', extra)
    return valueStreams().write(this.#session, key, maxAgeSeconds)
  }

  /** Stores what passes through, as `writeStream` does. */
  writeThrough(key: string, maxAgeSeconds?: number | string): Transform
  writeThrough(key: string, maxAgeSeconds?: number | string, ...extra: unknown[]): Transform {
    refuseExtra('writeThrough(key, maxAgeSeconds)', extra)
    return valueStreams().writeThrough(this.#session, key, maxAgeSeconds)
  }

  streamExists(stream: string): Promise<boolean> {
    return this.#session.gateway.call('stream.exists', stream)
  }

  /** Whether the stream has this client's group. */
  async groupExists(stream: string): Promise<boolean> {
    return this.#session.gateway.call('stream.groupExists', { stream, group: this.#ownGroup() })
  }

  /** Creates this client's group, and the stream if need be. By default the group starts at the end. */
  async createGroup(stream: string, start = '$'): Promise<string> {
    await this.#session.gateway.call('stream.createGroup', [{ stream, group: this.#ownGroup() }, start])
    return 'OK'
  }

  /** The entries that a group has given up on. The group defaults to this client's. */
  deadLetters<T = Message>(stream: string, group?: string): DeadLetters<T> {
    return new DeadLetters(this.#session.gateway, stream, group ?? this.#ownGroup(NAME_THE_GROUP))
  }

  /** Inspects and controls one group of a stream, by default the client's `groupName`. */
  group<T = Message>(stream: string, name?: string): Group<T> {
    return new Group(this.#session.gateway, stream, name ?? this.#ownGroup(NAME_THE_GROUP))
  }

  /** The names of the streams under `keyPrefix`, on every master, in order. It scans all keys to find them. */
  async streams(): Promise<string[]> {
    const names = new Set(await this.#session.gateway.call('command.streams', null))
    return [...names].filter((name) => !OWN_STREAM.test(name) && !isQueueStream(name)).sort()
  }

  /** Gives the stream's length, and each group's counts of unfinished entries. A missing stream counts as empty. */
  async streamStats(stream: string, ...extra: []): Promise<StreamStats> {
    refuseExtra('streamStats(stream)', extra)
    return this.#session.gateway.call('stream.stats', stream)
  }

  /**
   * Removes entries from the start of the stream, up to the first that some group has not finished. Gives their number.
   */
  async trimAcknowledged(stream: string, ...extra: []): Promise<number> {
    refuseExtra('trimAcknowledged(stream)', extra)
    return this.#session.gateway.call('stream.trimAcknowledged', stream)
  }

  /**
   * Gives Prometheus text: this client's counters and handler times, and gauges for the streams and queues that it
   * works on or that you name.
   */
  metrics(options?: MetricsOptions): Promise<string> {
    return renderMetrics(this.#session.gateway.tally, options, this)
  }

  #ownGroup(remedy = 'Give it the option groupName.'): string {
    if (this.groupName !== undefined) return this.groupName
    throw new FeedwireError('invalid_option', `This client has no group. ${remedy}`)
  }
}

/**
 * Makes a client from a URL or options, as in `createClient('redis://localhost:6379')`. The first command connects it.
 * For tests, `createClient('memory://')` needs no server.
 */
export function createClient(...target: ClientTarget): RedisClient {
  return new RedisClient(...target)
}
