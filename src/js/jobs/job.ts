import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import { classOf, judgeable } from '../core/json.js'
import { Packer } from '../core/packed.js'
import type { Duration } from '../core/types.js'
import { keyOf } from '../stream/add-options.js'
import type { Action, Handle } from '../wire/job.js'
import type { NewJob } from './adder.js'
import type { Hub } from './hub.js'
import { endingError, type JobRecord, statusOf, type View } from './records.js'
import { setLongTimeout } from './timeout.js'
import type { FailedJobState, JobShape, JobStatus, UntypedJob, ValueAnd } from './types.js'
import { fromText, MAX_OUTPUT, toText } from './values.js'
import { Waiter } from './waiters.js'

export interface WatchOptions {
  /** Ends the wait with the signal's reason. The job goes on. */
  signal?: AbortSignal | undefined
}

export interface ResultOptions extends WatchOptions {
  /** Ends the wait with the code `timeout`. The job goes on. */
  timeout?: Duration | undefined
}

const SIGNAL_LIMITS: Record<string, string> = {
  signals: 'The job has 1,000 signals that no step has taken, which is the limit.',
  bytes: "The signal would take the job's steps and signals past 32 MiB.",
}

/**
 * A handle on a job, which works from any process. One from `add` stays with the run that it added, and one from `get`
 * refers to the latest run of its id.
 */
export class Job<Shape extends JobShape = UntypedJob> {
  readonly id: string
  /** Whether the call that gave this handle added a job. */
  readonly isNew: boolean
  readonly #hub: Hub
  readonly #queue: string
  readonly #handle: Handle

  /** @internal */
  static added<Shape extends JobShape>(hub: Hub, { kind, options }: NewJob, reply: string): Job<Shape> {
    const [run, isNew] = [reply.slice(1), reply[0] === '+']
    hub.gateway.tally.ofJobs(kind)[isNew ? 'added' : 'repeated']++
    return new Job(hub, kind.queue, { name: kind.name, id: (options?.id as string) ?? run, run }, isNew)
  }

  /** @internal */
  static latest<Shape extends JobShape>(hub: Hub, queue: string, name: string, id: unknown): Job<Shape> {
    // An id that no job can have is nobody's, as one from a URL may be.
    const text = typeof id === 'string' ? id.slice(0, 1024) : hub.gateway.ask('job.checkText', ['id', keyOf(id, 'id')])
    return new Job(hub, queue, { name, id: text }, false)
  }

  private constructor(hub: Hub, queue: string, handle: Handle, isNew: boolean) {
    this.id = handle.id
    this.isNew = isNew
    this.#hub = hub
    this.#queue = queue
    this.#handle = handle
  }

  /** Gives the job's status, or `null` if there is no such job or its `keep` has passed. */
  async status(...none: []): Promise<JobStatus<Shape> | null> {
    refuseExtra('status()', none)
    const view = await this.#hub.waiters(this.#queue).read({ ...this.#handle, isWhole: true, watches: false })
    return view ? (statusOf(view) as JobStatus<Shape>) : null
  }

  /** Waits for the job's output. It rejects with `job_failed`, `job_cancelled`, `job_expired`, `job_not_found` or `timeout`. */
  async result(options?: ResultOptions): Promise<Shape['output']> {
    const limit = options === undefined ? null : this.#hub.gateway.ask('job.resultTimeout', withoutSignal(options))
    const waiter = this.#wait(false, options)
    const message = `${this.#subject} had not ended after ${limit} ms. It goes on.`
    const giveUp = (): void => waiter.stop(new FeedwireError('timeout', message, { retryable: true }))
    const stopTimer = limit === null ? undefined : setLongTimeout(giveUp, limit)
    try {
      for (;;) {
        const [, stored, outcome] = this.#found(await waiter.next())
        const { state, endedAt }: JobRecord = JSON.parse(stored)
        if (state === 'completed') return fromText(outcome)
        if (endedAt !== undefined) throw endingError(this.#subject, state as FailedJobState, outcome)
      }
    } finally {
      stopTimer?.()
      waiter.stop()
    }
  }

  /** Gives the status now and then each change, until the job ends. A slow reader skips to the latest. */
  async *watch(options?: WatchOptions): AsyncGenerator<JobStatus<Shape>, void, undefined> {
    if (
      options !== undefined &&
      (classOf(options) !== 'Object' || Object.keys(options).some((name) => name !== 'signal'))
    ) {
      throw new FeedwireError('invalid_option', 'The only option of watch is signal, as in watch({ signal }).')
    }
    const waiter = this.#wait(true, options)
    try {
      let last: { view: View; text: string } | undefined
      for (;;) {
        const found = this.#found(await waiter.next())
        // An end that is known only from its event lacks the input and the progress.
        const view = found.length > 3 ? found : ([...found, ...(last?.view.slice(3, 5) ?? [])] as View)
        const status = statusOf(view) as JobStatus<Shape>
        const text = JSON.stringify(status)
        if (text !== last?.text) yield status
        if (status.endedAt !== undefined) return
        last = { view, text }
      }
    } finally {
      waiter.stop()
    }
  }

  /** Ends the job in any state, and aborts its handler's signal. Gives false if it had already ended. */
  cancel(...none: []): Promise<boolean> {
    return this.#act('cancel', none)
  }

  /**
   * Runs a failed, cancelled or expired job again, with fresh retries. Gives false in any other state, or if a newer
   * run has its id.
   */
  retry(...none: []): Promise<boolean> {
    return this.#act('retry', none)
  }

  /** Makes a delayed or retrying job due now. Gives false in any other state. */
  promote(...none: []): Promise<boolean> {
    return this.#act('promote', none)
  }

  /** Sends a signal for `step.waitFor`, which is kept until a step takes it. False if the job is unknown or has ended. */
  send<Name extends keyof Shape['signals'] & string>(
    name: Name,
    ...data: ValueAnd<Shape['signals'][Name], []>
  ): Promise<boolean>
  async send(name: string, data?: unknown, ...extra: unknown[]): Promise<boolean> {
    refuseExtra('send(name, data)', extra)
    const packer = new Packer()
    packer.text(toText(data, "The signal's data", MAX_OUTPUT))
    const [reply] = await this.#hub.gateway.callPacked(
      'job.send',
      [this.#queue, this.#handle, judgeable(name)],
      packer.take(),
    )
    const refusal = SIGNAL_LIMITS[reply]
    if (refusal) throw new FeedwireError('too_large', refusal)
    return reply === 'sent'
  }

  get #subject(): string {
    return `The job ${JSON.stringify(this.#handle.name.slice(0, 80))} with the id ${JSON.stringify(this.id.slice(0, 80))}`
  }

  async #act(action: Action, extra: unknown[]): Promise<boolean> {
    refuseExtra(`${action}()`, extra)
    return this.#hub.gateway.call('job.act', [this.#queue, this.#handle, action])
  }

  #wait(isWhole: boolean, options: WatchOptions | undefined): Waiter {
    const signal = options?.signal ?? undefined
    if (signal !== undefined && typeof signal.throwIfAborted !== 'function') {
      throw new FeedwireError('invalid_option', "signal must be an AbortSignal, such as a controller's signal.")
    }
    return new Waiter(this.#hub.waiters(this.#queue), this.#handle, isWhole, signal)
  }

  #found(view: View | undefined): View {
    if (view) return view
    throw new FeedwireError('job_not_found', `${this.#subject} does not exist, or is no longer kept.`)
  }
}

function withoutSignal(options: ResultOptions) {
  return judgeable(classOf(options) === 'Object' ? { ...options, signal: undefined } : options)
}
