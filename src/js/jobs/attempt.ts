import { platform } from '#platform'
import { FeedwireError } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import { wellFormed } from '../core/json.js'
import type { InContext } from '../core/observing.js'
import type { JobTally } from '../metrics/tally.js'
import { Abortable } from '../stream/attempt.js'
import { conform } from '../stream/schema.js'
import { cleanUp } from './cleanup.js'
import type { Judged } from './definition.js'
import type { Gatherer } from './gatherer.js'
import { Progress } from './progress.js'
import { idOf, type JobRecord } from './records.js'
import { type StepHost, Steps } from './steps.js'
import { setLongTimeout } from './timeout.js'
import { traceAttempt } from './tracing.js'
import type { HandleOptions, JobContext, JobHandler, Step } from './types.js'
import { fromText, MAX_OUTPUT, toText } from './values.js'
import { INTERRUPTED, judgeFailure, outcomeOf, retriesOf, type Verdict } from './verdicts.js'
import type { Write } from './writer.js'

/** How long a step may run past its job's timeout and still be stored, so that it is neither repeated nor left undone. */
const STEP_GRACE_MS = 5000

/** What a worker has been given for one kind of job. */
export interface Handling extends HandleOptions {
  readonly judged: Judged
  readonly handler: JobHandler
  readonly gateway: Gateway
  readonly writer: Gatherer<Write, Write>
  readonly tally: JobTally
  /** The asynchronous context of its `handle`. */
  readonly inContext: InContext
}

/** One lease on a job, from its arrival until its verdict. */
export class Attempt implements StepHost {
  readonly ticket: number
  readonly run: string
  readonly record: JobRecord
  readonly handling: Handling
  readonly context: Context
  /** Since the job's last new step. */
  failures: number
  /** Set while a cleanup runs an `undo`. */
  isUndoing = false
  readonly #input: string
  #onEnd: ((attempt: Attempt, verdict: Verdict) => void) | undefined
  #steps: Steps | undefined
  #progress: Progress | undefined
  #stopTimer: (() => void) | undefined
  #endTrace: ((verdict: Verdict) => void) | undefined
  #startedAt = 0
  #isInterrupted = false

  constructor(ticket: number, run: string, record: JobRecord, input: string, handling: Handling) {
    this.ticket = ticket
    this.run = run
    this.record = record
    this.handling = handling
    this.failures = record.failures ?? 0
    this.context = new Context(this)
    this.#input = input
  }

  get gateway(): Gateway {
    return this.handling.gateway
  }

  get queue(): string {
    return this.handling.judged.kind.queue
  }

  get retries(): number {
    return retriesOf(this.handling.judged, this.record.of !== undefined)
  }

  get signal(): AbortSignal {
    return this.context.signal
  }

  get steps(): Steps {
    this.#steps ??= new Steps(this)
    return this.#steps
  }

  get hasEnded(): boolean {
    return this.#onEnd === undefined
  }

  /** `onEnd` is called once, and never within this call. */
  start(onEnd: (attempt: Attempt, verdict: Verdict) => void): void {
    this.#onEnd = onEnd
    const { timeout } = this.handling.judged
    if (timeout !== null) this.#stopTimer = setLongTimeout(() => this.#timeOut(timeout), timeout)
    this.#startedAt = performance.now()
    this.handling.inContext(platform.observing.handleJob.isWatched ? Attempt.#launchTraced : Attempt.#launch, this)
  }

  /** Aborts the signal. However the handler ends from now on, it has neither succeeded nor failed. */
  interrupt(reason: Error): void {
    this.#isInterrupted = true
    this.#abort(reason)
  }

  /** As `interrupt`, for a worker that has gone and will hear no verdict. */
  abandon(reason: Error): void {
    this.interrupt(reason)
    this.#endTrace?.(INTERRUPTED)
    this.#onEnd = undefined
    this.#stopTimer?.()
    this.#steps?.close()
  }

  write(request: object, value: string): Promise<Write> {
    const json = wellFormed(JSON.stringify({ run: this.run, token: this.record.token, ...request }))
    return this.handling.writer.call([json, value])
  }

  report(progress: unknown): void {
    if (this.hasEnded || this.record.of !== undefined) return
    this.#progress ??= new Progress((text) => {
      const written = this.write({ kind: 'progress' }, text)
      this.handling.writer.flush()
      return written
    })
    this.#progress.set(progress)
  }

  fail(thrown: unknown): void {
    this.#steps?.noteUncaught(thrown)
    this.#whenQuiet(this.#steps?.close(), () => this.#judge(thrown))
  }

  conclude(verdict: Verdict): void {
    // A step that is still running when the job fails is stored first, so that it is neither repeated nor left undone.
    const running = this.#steps?.close()
    this.#whenQuiet(verdict.is === 'complete' ? undefined : running, () => verdict)
  }

  static #launch(attempt: Attempt): void {
    Attempt.#execute(attempt).then(
      (verdict) => attempt.conclude(verdict),
      (thrown) => attempt.fail(thrown),
    )
  }

  static #launchTraced(attempt: Attempt): void {
    traceAttempt(attempt, (end) => {
      attempt.#endTrace = end
      Attempt.#launch(attempt)
    })
  }

  static async #execute(attempt: Attempt): Promise<Verdict> {
    const { record, context } = attempt
    const { judged, handler } = attempt.handling
    const { input: inputSchema, output: outputSchema } = judged.definition
    let input = fromText(attempt.#input)
    if (record.of !== undefined) {
      await cleanUp(attempt, inputSchema ? await conform(inputSchema, input).catch(() => input) : input)
      return { is: 'complete', output: '' }
    }
    if (inputSchema) input = await conform(inputSchema, input, 'The input')
    if (record.steps) await attempt.steps.load()
    Abortable.throwIfAborted(context)

    const returned = await handler(input, context)
    const output = outputSchema ? await conform(outputSchema, returned, 'The output') : returned
    try {
      return { is: 'complete', output: toText(output, 'The output', MAX_OUTPUT) }
    } catch (thrown) {
      return { is: 'fail', thrown }
    }
  }

  #judge(thrown: unknown): Verdict {
    if (this.#steps?.isFinal(thrown)) return { is: 'fail', thrown }
    return judgeFailure(this.gateway, this.handling.judged, { thrown, count: this.failures + 1, retries: this.retries })
  }

  #timeOut(timeout: number): void {
    const message = `The handler did not finish within ${timeout} ms. Make it faster, or raise the job's timeout.`
    const thrown = new FeedwireError('handler_timeout', message, { retryable: true })
    const running = this.#steps?.close()
    this.#abort(thrown)
    // An undo that hangs must not cost the other undos and `onFailure` their turn.
    const goesOn = this.isUndoing && this.context.isLastAttempt
    const end = () => this.#end(() => (goesOn ? { is: 'retry', thrown, wait: 0 } : this.#judge(thrown)))
    if (running === undefined || this.record.of !== undefined) {
      end()
    } else {
      this.#stopTimer = setLongTimeout(end, STEP_GRACE_MS)
      running.then(end)
    }
  }

  #whenQuiet(steps: Promise<void> | undefined, verdict: () => Verdict): void {
    if (steps === undefined && this.#progress === undefined) this.#end(verdict)
    else
      Promise.resolve(steps)
        .then(this.#progress?.flush)
        .then(() => this.#end(verdict))
  }

  #end(judge: () => Verdict): void {
    const onEnd = this.#onEnd
    this.#onEnd = undefined
    this.#stopTimer?.()
    if (onEnd === undefined) return
    const verdict = this.#isInterrupted ? INTERRUPTED : judge()
    // A cleanup is no attempt of its job.
    if (this.record.of === undefined)
      this.handling.tally.noteAttempt(performance.now() - this.#startedAt, outcomeOf(verdict))
    this.#endTrace?.(verdict)
    onEnd(this, verdict)
  }

  /** The signal's listeners are the handler's, so they run in its context. */
  #abort(reason: Error): void {
    this.handling.inContext(() => Abortable.abort(this.context, reason))
  }
}

/** A handler's second argument. What few handlers use is made on first use. */
class Context extends Abortable implements JobContext {
  readonly id: string
  readonly tenant: string | undefined
  readonly attempt: number
  readonly #owner: Attempt

  constructor(owner: Attempt) {
    super()
    this.id = idOf(owner.run, owner.record)
    this.tenant = owner.record.tenant
    this.attempt = owner.record.attempts ?? 1
    this.#owner = owner
  }

  get isLastAttempt(): boolean {
    return this.#owner.failures >= this.#owner.retries
  }

  get headers(): Readonly<Record<string, string>> {
    return JSON.parse(this.#owner.record.headers ?? '{}')
  }

  get progress(): (value: unknown) => void {
    return (value) => this.#owner.report(value)
  }

  get step(): Step {
    return this.#owner.steps.api
  }
}
