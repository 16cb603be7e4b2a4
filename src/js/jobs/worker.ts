import { platform } from '#platform'
import type { Dependent, Session } from '../client/session.js'
import { Emitter } from '../core/emitter.js'
import { FeedwireError, toError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import { closedError } from '../core/gateway.js'
import { classOf, judgeable } from '../core/json.js'
import type { Unpacker } from '../core/packed.js'
import type { CloseOptions } from '../core/types.js'
import { unpackEntries } from '../stream/codec.js'
import type { DrainOptions } from '../stream/types.js'
import type { Notice } from '../wire/consumer.js'
import type { CreatedWorker, Handler, JobNotice } from '../wire/job.js'
import { Attempt, type Handling } from './attempt.js'
import { judge } from './definition.js'
import { leaseLost } from './journal.js'
import { queueOf } from './queue.js'
import { endingError, idOf, type JobRecord, revivedError } from './records.js'
import { Reporter } from './reporter.js'
import { Runner } from './runner.js'
import type { HandleOptions, JobDefinition, JobHandler, JobShape, WorkerEvents, WorkerOptions } from './types.js'
import { fromText } from './values.js'
import type { Verdict } from './verdicts.js'
import { createWriter } from './writer.js'

/** What a worker has for one queue. */
interface Served {
  writer: Handling['writer']
  /** By the job's name. */
  kinds: Map<string, Handling>
}

/** Runs handlers for jobs, each at least once. Get one from `client.createWorker()`. */
export class JobWorker extends Emitter<WorkerEvents> {
  readonly #session: Session
  readonly #listeners: [consumer: number, jobs: number]
  readonly #handles: CreatedWorker
  readonly #reporter: Reporter
  readonly #runner: Runner
  readonly #queues = new Map<string, Served>()
  /** The ends that are to be announced once the server has taken them, by run. */
  readonly #unsettled = new Map<string, () => void>()
  readonly #dependent: Dependent = { close: (options) => this.close(options), abandon: () => this.#end() }
  #starting: Promise<void> | undefined
  #state: 'new' | 'running' | 'ended' = 'new'
  #hasFault = false
  #isClosing = false

  /** @internal */
  constructor(session: Session, options: WorkerOptions | undefined) {
    super()
    session.assertOpen()
    const { gateway } = session
    this.#session = session
    const consumerListener = gateway.listen('consumer.notice', (notice, packed) => this.#onNotice(notice, packed))
    const jobListener = gateway.listen('job.notice', (notice) => this.#onJobNotice(notice))
    this.#listeners = [consumerListener, jobListener]
    try {
      this.#handles = gateway.ask('job.createWorker', { options: judgeable(options), consumerListener, jobListener })
    } catch (error) {
      for (const listener of this.#listeners) gateway.unlisten(listener)
      throw error
    }
    this.#reporter = new Reporter(gateway, this.#handles.consumer)
    this.#runner = new Runner(this.#handles.concurrency, {
      ended: (attempt, verdict) => this.#onEnd(attempt, verdict),
      started: ({ ticket }) => this.#reporter.started(ticket),
      handBack: (attempts) => this.#reporter.handBack(attempts.map(({ ticket }) => ticket)),
    })
    session.dependents.add(this.#dependent)
  }

  /** True while the worker is running and its latest calls to the server have succeeded. It suits a readiness probe. */
  get isHealthy(): boolean {
    return this.#state === 'running' && !this.#isClosing && !this.#hasFault && this.#session.isReady
  }

  /** Says how to run one kind of job. What the handler returns is the job's output. Call it before `start`. */
  handle<Shape extends JobShape>(
    definition: JobDefinition<Shape>,
    handler: JobHandler<NoInfer<Shape>>,
    options?: HandleOptions<NoInfer<Shape>>,
  ): this
  handle(definition: JobDefinition, handler: JobHandler, options: HandleOptions = {}, ...extra: unknown[]): this {
    this.#assertOpen()
    const usage = 'handle(definition, handler, { onFailure })'
    refuseExtra(usage, extra)
    const { gateway } = this.#session
    const judged = judge(gateway, definition)
    const { name, queue } = judged.kind
    const isOption = ([option, value]: [string, unknown]) =>
      value === undefined || (option === 'onFailure' && typeof value === 'function')
    if (typeof handler !== 'function' || classOf(options) !== 'Object' || !Object.entries(options).every(isOption)) {
      throw new FeedwireError('invalid_option', `The call is ${usage}, where handler and onFailure are functions.`)
    }
    if (this.#starting) throw new FeedwireError('invalid_option', 'Call handle for each kind of job before start.')
    const served = this.#queues.get(queue) ?? { writer: createWriter(gateway, queue), kinds: new Map() }
    if (served.kinds.has(name)) {
      throw new FeedwireError('invalid_option', `The worker already has a handler for ${JSON.stringify(name)}.`)
    }
    const inContext = platform.observing.capture()
    const tally = gateway.tally.ofJobs(judged.kind)
    tally.isHandled = true
    served.kinds.set(name, {
      judged,
      handler,
      onFailure: options.onFailure,
      gateway,
      writer: served.writer,
      tally,
      inContext,
    })
    this.#queues.set(queue, served)
    return this
  }

  /** Resolves once the worker is taking jobs. Its limits replace those that earlier workers set for its queues. */
  async start(...none: []): Promise<void> {
    this.#assertOpen()
    refuseExtra('start(), and options go to createWorker', none)
    if (this.#queues.size === 0)
      throw new FeedwireError('invalid_option', 'There is nothing to run. Call handle first.')
    this.#starting ??= this.#start().catch((error) => {
      this.#starting = undefined
      throw error
    })
    await this.#starting
  }

  /**
   * Resolves once its queues have nothing running, and no waiting job that it can handle. It does not wait for jobs
   * that are due later, and deletes nothing.
   */
  async drain(options?: DrainOptions): Promise<void> {
    this.#assertOpen()
    if (this.#state === 'new')
      throw new FeedwireError('invalid_option', 'There is nothing to drain. Await start first.')
    await this.#session.gateway.call('consumer.drain', [this.#handles.consumer, judgeable(options)])
  }

  /**
   * Stops taking jobs, and waits up to `timeout` for running handlers. It then aborts their signals, and their jobs go
   * back to the queue with no attempt spent.
   */
  async close(options?: CloseOptions): Promise<void> {
    if (this.#state === 'ended') return
    const { gateway } = this.#session
    const timeout = gateway.ask('gateway.closeTimeout', judgeable(options))
    // The call fails only when the client has gone, which ends the worker just as well.
    const end = (): void => this.#end()
    const closed = gateway.call('consumer.close', [this.#handles.consumer, timeout]).then(end, end)
    this.#isClosing = true
    this.#runner.handBack(() => true)
    await closed
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  #assertOpen(): void {
    if (this.#isClosing || this.#state === 'ended') throw closedError('worker')
  }

  async #start(): Promise<void> {
    const handlersOf = ({ kinds }: Served): Record<string, Handler> =>
      Object.fromEntries([...kinds].map(([name, { onFailure }]) => [name, { hasOnFailure: onFailure !== undefined }]))
    const handlers = Object.fromEntries([...this.#queues].map(([queue, served]) => [queue, handlersOf(served)]))
    await this.#session.gateway.call('job.start', [this.#handles.consumer, this.#handles.worker, handlers])
    if (this.#state !== 'new') return
    this.#state = 'running'
    this.#session.gateway.hold()
  }

  #onNotice(notice: Notice, packed: Unpacker | undefined): void {
    const { gateway } = this.#session
    switch (notice.type) {
      case 'entries':
        this.#onJobs(queueOf(notice.stream), notice.firstTicket, packed as Unpacker)
        break
      case 'revoked':
        this.#runner.interrupt(({ ticket }) => notice.tickets.includes(ticket), leaseLost())
        break
      case 'handBack':
        this.#runner.handBack(({ queue }) => queue === queueOf(notice.stream))
        break
      case 'ping':
        gateway.ask('consumer.pong', this.#handles.consumer)
        break
      case 'abort':
        this.#runner.interrupt(() => true, closedError('worker'))
        break
      case 'fault': {
        const error = toError(notice.error)
        gateway.log.failure('worker', error, undefined, this.emit('error', error))
        break
      }
      case 'health':
        this.#hasFault = !notice.isHealthy
        break
    }
  }

  #onJobNotice(notice: JobNotice): void {
    switch (notice.type) {
      case 'cancelled':
        this.#runner.interrupt(({ run }) => notice.runs.includes(run), endingError('The job', 'cancelled', ''))
        break
      case 'settled':
        for (const [run, stands] of notice.runs) {
          const announce = this.#unsettled.get(run)
          this.#unsettled.delete(run)
          if (stands) announce?.()
        }
        break
      case 'stalled':
        for (const [run, record, error] of notice.jobs) {
          this.#announceFailure(notice.queue, run, JSON.parse(record), revivedError('failed', error))
        }
        break
    }
  }

  #onJobs(queue: string, firstTicket: number, packed: Unpacker): void {
    const { kinds } = this.#queues.get(queue) as Served
    const attempts = unpackEntries<Record<'run' | 'record' | 'input', string>>(packed).map(({ message }, at) => {
      const record: JobRecord = JSON.parse(message.record)
      return new Attempt(firstTicket + at, message.run, record, message.input, kinds.get(record.name) as Handling)
    })
    if (this.#isClosing) this.#reporter.handBack(attempts.map(({ ticket }) => ticket))
    else this.#runner.add(attempts)
  }

  #onEnd({ ticket, queue, run, record }: Attempt, verdict: Verdict): void {
    const isAnnounced = verdict.is === 'complete' && record.of === undefined && this.listenerCount('completed') > 0
    if (isAnnounced) {
      this.#unsettled.set(run, () =>
        this.emit('completed', { ...about(queue, run, record), output: fromText(verdict.output) }),
      )
    } else if (verdict.is === 'fail') {
      this.#unsettled.set(run, () => this.#announceFailure(queue, run, record, verdict.thrown as Error))
    } else if (verdict.is === 'later' && verdict.pausesQueue) {
      this.#runner.handBack((attempt) => attempt.queue === queue)
    }
    this.#reporter.answer(ticket, verdict, isAnnounced)
  }

  #announceFailure(queue: string, run: string, record: JobRecord, error: Error): void {
    const job = about(queue, run, record)
    const isCleanup = record.of !== undefined
    const isHeard = !isCleanup && this.emit('failed', { ...job, error })
    this.#session.gateway.log.failure(isCleanup ? 'dead_letter' : 'job_failed', error, { ...job }, isHeard)
  }

  #end(): void {
    if (this.#state === 'ended') return
    const { gateway, dependents } = this.#session
    if (this.#state === 'running') gateway.release()
    this.#state = 'ended'
    dependents.delete(this.#dependent)
    for (const listener of this.#listeners) gateway.unlisten(listener)
    const { consumer, worker } = this.#handles
    if (!gateway.isDisposed) for (const handle of [consumer, worker]) gateway.ask('gateway.release', handle)
    this.#runner.abandon(closedError('worker'))
  }
}

function about(queue: string, run: string, record: JobRecord) {
  return { queue, name: record.name, id: idOf(run, record), tenant: record.tenant }
}
