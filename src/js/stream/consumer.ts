import type { RedisClient } from '../client/client.js'
import { type Dependent, type Session, sessionOf } from '../client/session.js'
import { Emitter } from '../core/emitter.js'
import { FeedwireError, toError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import { closedError } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { Unpacker } from '../core/packed.js'
import type { CloseOptions } from '../core/types.js'
import type { Tally } from '../metrics/tally.js'
import type { Created, Notice } from '../wire/consumer.js'
import { Announcer } from './announcer.js'
import { checkStream } from './appender.js'
import type { Attempt, Source } from './attempt.js'
import { unpackEntries } from './codec.js'
import { Failures } from './failures.js'
import { Marker } from './marker.js'
import { Reporter } from './reporter.js'
import { Runner } from './runner.js'
import { Sources } from './sources.js'
import type {
  AnyStreamToListen,
  BatchStreamToListen,
  ConsumerEvents,
  ConsumerOptions,
  DeliveryContext,
  DrainOptions,
  Message,
  StreamToListen,
} from './types.js'

/** Runs a handler for each entry of its streams, at least once. Get one from `client.createConsumer()`. */
export class RedisConsumer extends Emitter<ConsumerEvents> {
  readonly client: RedisClient
  readonly #session: Session
  readonly #listener: number
  readonly #settings: Created
  readonly #reporter: Reporter
  readonly #runner: Runner
  readonly #marker: Marker
  readonly #announcer: Announcer
  readonly #failures: Failures
  readonly #sources: Sources
  readonly #dependent: Dependent = { close: (options) => this.close(options), abandon: () => this.#end() }
  #state: 'new' | 'listening' | 'ended' = 'new'
  #hasFault = false
  #isClosing = false

  /** @internal */
  constructor(client: RedisClient, tally: Tally, options: ConsumerOptions | undefined) {
    super()
    this.client = client
    this.#session = sessionOf(client)
    this.#session.assertOpen()
    const { gateway, settings } = this.#session
    this.#sources = new Sources((stream) => tally.of(stream, this.group))
    const retryTime = typeof options?.retryTime === 'function' ? options.retryTime : undefined
    if (Object.prototype.toString.call(retryTime) === '[object AsyncFunction]') {
      throw new FeedwireError('invalid_option', 'retryTime cannot be an async function. It must return a duration.')
    }
    const data = judgeable(retryTime ? { ...options, retryTime: undefined } : options)
    const listener = gateway.listen('consumer.notice', (notice, packed) => this.#onNotice(notice, packed))
    try {
      const { groupName, clientName } = settings
      this.#settings = gateway.ask('consumer.create', { options: data, groupName, clientName, listener })
    } catch (error) {
      gateway.unlisten(listener)
      throw error
    }
    this.#listener = listener
    this.#reporter = new Reporter(gateway, this.#settings.handle)
    this.#announcer = new Announcer(this.group, { consumer: this, client, log: gateway.log })
    const { retries } = this.#settings
    this.#failures = new Failures({ retries, retryTime }, gateway, this.#reporter, this.#announcer)
    this.#runner = new Runner(this.#settings, {
      starting: (attempt) => this.#reporter.starting(attempt.ticket),
      retrying: (attempt) => this.#announcer.retry(attempt),
      succeeded: (attempt) => this.#reporter.done(attempt.ticket),
      failed: (attempt, failure) => {
        this.#failures.report(attempt, failure)
        this.#heedPause(attempt.source)
      },
      together: (work) => this.#reporter.together(work),
      failedLate: (source) => this.#announcer.lateFailure(source),
      handBack: (attempts) => this.#reporter.unstarted(attempts.map(({ ticket }) => ticket)),
      slow: (attempt, ms) => this.#announcer.slow(attempt, ms),
      starved: () => this.#reporter.flush(),
    })
    this.#marker = new Marker(gateway, this.#settings, () => this.#runner.running())
    this.#session.dependents.add(this.#dependent)
  }

  get group(): string {
    return this.#settings.group
  }

  get name(): string {
    return this.#settings.name
  }

  /**
   * True while the consumer is listening and its latest calls to the server have succeeded. It suits a readiness probe.
   */
  get isHealthy(): boolean {
    return this.#state === 'listening' && !this.#isClosing && !this.#hasFault && this.#session.isReady
  }

  /** Creates the group where it is missing, and resolves once reading. It may be called again for more streams. */
  listen<T = Message>(
    streams: StreamToListen<T, DeliveryContext> | readonly StreamToListen<T, DeliveryContext>[],
  ): Promise<void>
  listen<T = Message>(streams: BatchStreamToListen<T> | readonly BatchStreamToListen<T>[]): Promise<void>
  listen<Types extends readonly unknown[]>(
    streams: { [At in keyof Types]: AnyStreamToListen<Types[At]> },
  ): Promise<void>
  listen(streams: readonly StreamToListen[]): Promise<void>
  async listen(streams: AnyStreamToListen | readonly AnyStreamToListen[], ...extra: unknown[]): Promise<void> {
    if (this.#isClosing || this.#state === 'ended') throw closedError('consumer')
    refuseExtra('listen({ name, executable }), and options go to createConsumer', extra)
    const added = this.#sources.add(Array.isArray(streams) ? streams : [streams])
    try {
      const described = added.map(({ name, id, batch }) => judgeable({ name, id, batch }))
      await this.#session.gateway.call('consumer.listen', [this.#settings.handle, described])
    } catch (error) {
      this.#sources.remove(added)
      throw error
    }
    if (this.#state !== 'new') return
    this.#state = 'listening'
    this.#session.gateway.hold()
  }

  /**
   * Resolves once the group has nothing unread, running or due in this consumer's streams. Batches start without
   * their `wait` meanwhile. What is due later, such as a retry, is not waited for.
   */
  async drain(options?: DrainOptions): Promise<void> {
    if (this.#isClosing || this.#state === 'ended') throw closedError('consumer')
    if (this.#state === 'new')
      throw new FeedwireError('invalid_option', 'There is nothing to drain. Await listen first.')
    await this.#session.gateway.call('consumer.drain', [this.#settings.handle, judgeable(options)])
  }

  /**
   * Acknowledges an entry by hand, and cancels any retry of it. A handler that is still running keeps its order key and
   * its `groupConcurrency` slot until it ends.
   */
  addAckMessage(stream: string, id: string): void
  addAckMessage(stream: string, id: string, ...extra: unknown[]): void {
    const { gateway } = this.#session
    if (this.#state === 'ended') throw closedError('consumer')
    refuseExtra('addAckMessage(stream, id)', extra)
    checkStream(stream)
    gateway.ask('consumer.checkId', id)
    gateway.call('consumer.dismiss', [this.#settings.handle, stream, id]).catch((error) => this.#announcer.fault(error))
    this.#handBack((attempt) => attempt.data.id === id && attempt.source.stream.name === stream)
  }

  /**
   * Hands unstarted entries back to the group, and waits up to `timeout` for running handlers. If you call it again,
   * the earliest timeout counts. Never await it inside a handler.
   */
  async close(options?: CloseOptions): Promise<void> {
    if (this.#state === 'ended') return
    const { gateway } = this.#session
    const timeout = gateway.ask('gateway.closeTimeout', judgeable(options))
    // The call fails only when the client has gone, which ends the consumer just as well.
    const end = (): void => this.#end()
    const closed = gateway.call('consumer.close', [this.#settings.handle, timeout]).then(end, end)
    this.#isClosing = true
    this.#handBack(() => true)
    await closed
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  #onNotice(notice: Notice, packed: Unpacker | undefined): void {
    this.#marker.watch()
    switch (notice.type) {
      case 'entries':
      case 'batch':
        this.#onEntries(notice, packed as Unpacker)
        break
      case 'settled':
        for (const [ticket, retriedAt] of notice.verdicts) this.#failures.onVerdict(ticket, retriedAt)
        break
      case 'revoked':
        this.#onRevoked(new Set(notice.tickets))
        break
      case 'recall':
        if (this.#runner.backlog.hasWaitedSince(performance.now() - notice.waited)) this.#handBack(() => true)
        break
      case 'ping':
        this.#session.gateway.ask('consumer.pong', this.#settings.handle)
        break
      case 'handBack':
        this.#handBack((attempt) => attempt.source === this.#sources.get(notice.stream))
        break
      case 'prefetchesBroken':
        this.#runner.backlog.prefetches.forget(notice.prefetches)
        break
      case 'keyMissing':
        this.#announcer.missingKey(this.#sources.get(notice.stream), notice.option, notice.path)
        break
      case 'abort':
        this.#runner.interrupt(closedError('consumer'))
        break
      case 'entryLost':
        this.#announcer.entryLost(this.#sources.get(notice.stream), notice.id)
        break
      case 'groupRecreated':
        this.#announcer.groupRecreated(this.#sources.get(notice.stream))
        break
      case 'lettersDropped':
        this.#announcer.lettersDropped(this.#sources.get(notice.stream), notice.count)
        break
      case 'fault':
        this.#announcer.fault(toError(notice.error))
        break
      case 'health':
        this.#hasFault = !notice.isHealthy
        break
    }
  }

  #onEntries(notice: Notice & { type: 'entries' | 'batch' }, packed: Unpacker): void {
    const { firstTicket, again } = notice
    const source = this.#sources.get(notice.stream)
    const arrival = notice.type === 'batch' ? notice : undefined
    const prefetches = notice.type === 'entries' ? notice.prefetches : []
    const { backlog } = this.#runner
    const stranded: number[] = []
    const arrivedAt = performance.now()
    let at = 0
    for (const data of unpackEntries(packed)) {
      const redelivery = again.length > 0 ? (again[at] ?? undefined) : undefined
      const prefetch = prefetches.length > 0 ? (prefetches[at] as number) : 0
      const ticket = firstTicket + at++
      const attempt: Attempt = {
        ticket,
        source,
        data,
        redelivery,
        arrival,
        prefetch,
        startedAt: arrivedAt,
        context: undefined,
        batch: undefined,
      }
      if (redelivery?.isGivenUp) this.#onGivenUp(attempt)
      else if (prefetch !== 0 && backlog.prefetches.isBroken(attempt)) stranded.push(ticket)
      else backlog.add(attempt)
    }
    if (stranded.length > 0) this.#reporter.unstarted(stranded)
    if (this.#isClosing) this.#handBack(() => true)
    else this.#heedPause(source)
    this.#runner.fill()
  }

  #onGivenUp(attempt: Attempt): void {
    this.#runner.backlog.release(attempt, false)
    this.#failures.giveUp(attempt)
  }

  #heedPause(source: Source): void {
    if (this.#failures.isPausing(source)) this.#handBack((attempt) => attempt.source === source)
  }

  #onRevoked(tickets: ReadonlySet<number>): void {
    const isRevoked = (attempt: Attempt): boolean => tickets.has(attempt.ticket)
    const message = "The entry is no longer this consumer's, and this attempt's result will be ignored."
    this.#runner.abort(isRevoked, new FeedwireError('lease_lost', message))
    this.#handBack(isRevoked)
  }

  #handBack(matches: (attempt: Attempt) => boolean): void {
    this.#reporter.unstarted(this.#runner.backlog.remove(matches).map(({ ticket }) => ticket))
  }

  #end(): void {
    if (this.#state === 'ended') return
    const { gateway, dependents } = this.#session
    if (this.#state === 'listening') gateway.release()
    this.#state = 'ended'
    this.#marker.stop()
    dependents.delete(this.#dependent)
    gateway.unlisten(this.#listener)
    if (!gateway.isDisposed) gateway.ask('gateway.release', this.#settings.handle)
    this.#runner.abandon(closedError('consumer'))
  }
}
