import { FeedwireError } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import { type Caught, caughtOf } from './caught.js'
import { type JobRecord, pairsOf, type StepRecord, unpackLists } from './records.js'
import { splitAt } from './values.js'
import type { Verdict } from './verdicts.js'
import type { Write } from './writer.js'

/** What steps need of their attempt. */
export interface StepHost {
  readonly gateway: Gateway
  readonly queue: string
  readonly run: string
  readonly record: JobRecord
  readonly signal: AbortSignal
  readonly hasEnded: boolean
  failures: number
  write(request: object, value: string): Promise<Write>
  conclude(verdict: Verdict): void
  fail(thrown: unknown): void
  interrupt(reason: Error): void
}

export interface StoredStep extends StepRecord {
  value: string
}

/** While other steps run, those that wait are asked about this often. */
const ASK_AGAIN_MS = 250

/** The microtasks that one replayed step is given before the next ends. */
const REPLAY_TURNS = 32

const LIMITS: Record<string, string> = {
  steps: 'a job may have 10,000 steps',
  children: 'a job may have 10,000 children',
  bytes: "a job's steps and signals may hold 32 MiB",
}

/** For a step that must not go on, and that no `catch` or `finally` may see. Each is new, so that it can be collected. */
export function never(): Promise<never> {
  return new Promise(() => {})
}

export function stepName(key: string): string {
  return `The step ${JSON.stringify(splitAt(key, ':')[1].slice(0, 80))}`
}

/** An attempt's stored steps, and those that are under way. It puts the job to sleep when all of those only wait. */
export class Journal {
  /** By key, which is the step's kind, a colon and its name. */
  readonly stored = new Map<string, StoredStep>()
  isClosed = false
  readonly #host: StepHost
  readonly #waiting = new Map<() => void, StepRecord>()
  #replays: { order: number; resolve(): void }[] = []
  /** Steps that have thrown, and are stored only if the handler goes on past them. */
  readonly #unstored = new Map<string, Caught>()
  /** The step that each error came from. */
  readonly #sources = new Map<unknown, [key: string, caught: Caught]>()
  #busy = 0
  #quiet: { promise: Promise<void>; resolve(): void } | undefined
  #timer: ReturnType<typeof setTimeout> | undefined
  #askAt = 0

  constructor(host: StepHost) {
    this.#host = host
  }

  async load(): Promise<void> {
    const { gateway, queue, run, record } = this.#host
    const [, packed] = await this.persist(() => gateway.callPacked('job.readSteps', [queue, record.of ?? run]))
    const [steps = [], texts = []] = unpackLists(packed)
    const values = new Map(pairsOf(texts))
    for (const [key, json] of pairsOf(steps))
      this.stored.set(key, { ...JSON.parse(json), value: values.get(key) ?? '' })
  }

  /** Steps that are asked for together end in the order in which they first did, so a race has the same winner in each pass. */
  replay({ order = 0 }: StoredStep): Promise<void> {
    return new Promise((resolve) => {
      if (this.#replays.push({ order, resolve }) > 1) return
      Promise.resolve().then(async () => {
        for (const [place, replay] of this.#replays
          .splice(0)
          .sort((a, b) => a.order - b.order)
          .entries()) {
          // Some kinds of step take more awaits than others to reach the handler.
          if (place > 0) for (let turn = 0; turn < REPLAY_TURNS; turn++) await undefined
          replay.resolve()
        }
      })
    })
  }

  /** The job does not sleep, nor fail, until the work has ended. It gives undefined if the attempt cannot go on. */
  async busy<Result>(work: () => Promise<Result | undefined>): Promise<Result> {
    this.#busy++
    let result: Result | undefined
    try {
      result = await work()
    } catch (thrown) {
      if (!this.isClosed) throw thrown
    } finally {
      if (--this.#busy === 0) this.#quiet?.resolve()
      this.#review()
    }
    return result === undefined || this.isClosed ? never() : result
  }

  noteThrown(key: string, thrown: unknown): void {
    const caught = caughtOf(thrown)
    this.#unstored.set(key, caught)
    this.#sources.set(thrown, [key, caught])
  }

  /** The error that a stored step threw. */
  revive(key: string, step: StoredStep): Error {
    const caught: Caught = JSON.parse(step.value)
    const error = Object.assign(new Error(), caught.error)
    this.#sources.set(error, [key, caught])
    return error
  }

  /** Whether a failure stands. After `job.retry()`, that of a `run` does only if a later step, which may rest on it, is kept. */
  hasFailed({ state, kind, round, order = 0, value }: StoredStep): boolean {
    if (state !== 'failed' || (kind === 'run' && JSON.parse(value).isRetried)) return false
    if (round === (this.#host.record.round ?? 0)) return true
    const isLater = (step: StoredStep) => step.state === 'completed' && (step.order ?? 0) > order
    return kind === 'run' && [...this.stored.values()].some(isLater)
  }

  /** An error that ends the attempt is retried, even if the handler did other steps before it threw that on. */
  noteUncaught(thrown: unknown): void {
    const source = this.#sources.get(thrown) ?? this.#sources.get(thrown instanceof Error ? thrown.cause : thrown)
    if (source === undefined || this.isClosed || this.#unstored.has(source[0])) return
    this.#storeFailure(source[0], { ...source[1], isRetried: true })
  }

  #storeCaught(): void {
    if (this.isClosed || this.#unstored.size === 0) return
    const steps = [...this.#unstored]
    this.#unstored.clear()
    for (const [key, caught] of steps) this.#storeFailure(key, caught)
  }

  #storeFailure(key: string, caught: Caught): void {
    this.busy(() => this.request(key, { kind: 'run', hasFailed: true, took: 0 }, JSON.stringify(caught)))
  }

  /** Gives the step as it is stored after the request, or ends the attempt and gives undefined. */
  async request(key: string, request: object, value = ''): Promise<StoredStep | undefined> {
    const host = this.#host
    this.#storeCaught()
    const written = await this.persist(() => host.write({ name: key, ...request }, value)).catch((error) =>
      host.fail(error),
    )
    if (!written) return undefined
    const { refusal, ...step } = JSON.parse(written[0])
    if (refusal === undefined) {
      if (step.state !== 'waiting' && !('hasFailed' in request)) host.failures = 0
      return { ...step, value: written[1] }
    }
    if (refusal === 'lease') host.interrupt(leaseLost())
    const thrown = new FeedwireError('too_large', `${stepName(key)} passes a limit: ${LIMITS[refusal]}.`)
    host.conclude({ is: 'fail', thrown })
    return undefined
  }

  /** An outage is no failure of the job, so a call is made again for as long as the attempt lasts. */
  async persist<Result>(call: () => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await call()
      } catch (error) {
        if (!(error as FeedwireError).retryable || this.#host.hasEnded || this.#host.signal.aborted) throw error
      }
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS))
    }
  }

  /** Resolves when the step should be asked about again, which is never if the job goes to sleep first. */
  wait(step: StepRecord): Promise<void> {
    return new Promise((resolve) => {
      if (this.#waiting.size === 0) this.#askAt = performance.now() + ASK_AGAIN_MS
      this.#waiting.set(resolve, step)
      this.#review()
    })
  }

  /** No step starts or returns from now on. If any is under way, it gives a promise of the end of the last. */
  close(): Promise<void> | undefined {
    this.isClosed = true
    clearTimeout(this.#timer)
    if (this.#busy === 0) return undefined
    if (this.#quiet === undefined) {
      let resolve!: () => void
      const promise = new Promise<void>((resolveIt) => {
        resolve = resolveIt
      })
      this.#quiet = { promise, resolve }
    }
    return this.#quiet.promise
  }

  /** By a timer, so that the handler first has its turn to start other steps. */
  #review(): void {
    if (this.isClosed || this.#waiting.size === 0) return
    clearTimeout(this.#timer)
    this.#timer = setTimeout(this.#sleepOrAsk, this.#busy === 0 ? 0 : Math.max(this.#askAt - performance.now(), 0))
  }

  readonly #sleepOrAsk = (): void => {
    this.#storeCaught()
    if (this.#busy === 0) {
      const steps = [...this.#waiting.values()]
      const times = steps.flatMap(({ dueAt }) => dueAt ?? [])
      const signals = [...new Set(steps.flatMap((step) => step.signals ?? []))]
      this.#host.conclude({ is: 'sleep', dueAt: times.length > 0 ? Math.min(...times) : undefined, signals })
    } else if (performance.now() < this.#askAt) {
      this.#review()
    } else {
      for (const resolve of this.#waiting.keys()) resolve()
      this.#waiting.clear()
    }
  }
}

export function leaseLost(): FeedwireError {
  return new FeedwireError(
    'lease_lost',
    "The job is no longer this worker's, and this attempt's result will be ignored.",
  )
}
