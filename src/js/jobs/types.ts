import type { FeedwireError } from '../core/errors.js'
import type { Duration } from '../core/types.js'
import type { ScheduleTiming, StoredSchedule } from '../stream/schedules.js'
import type { SchemaResult } from '../stream/schema.js'
import type { StoredError } from '../stream/stored-error.js'
import type { RetryTimeFunction } from '../stream/types.js'

export type JobPriority = 'critical' | 'high' | 'normal' | 'low'

/** A validator that follows Standard Schema, version 1, as those of zod, valibot and ArkType do. */
export interface JobSchema<Given = unknown, Parsed = Given> {
  readonly '~standard': {
    readonly version: 1
    readonly validate: (value: unknown) => SchemaResult<Parsed> | Promise<SchemaResult<Parsed>>
    readonly types?: { readonly input: Given; readonly output: Parsed } | undefined
  }
}

/** The types that `defineJob` may be given. Each one that is left out is `unknown`. */
export interface JobTypes {
  input?: unknown
  output?: unknown
  progress?: unknown
  /** Each signal's data, by its name. */
  signals?: object
}

/** The types that a definition carries. Input and output have two each, since a schema may transform its value. */
export interface JobShape {
  /** What `add` takes. */
  input: unknown
  /** What the handler is given. */
  parsedInput: unknown
  /** What the handler returns. */
  returned: unknown
  /** What `result` gives. */
  output: unknown
  progress: unknown
  signals: object
}

/** A job whose types are not known. */
export interface UntypedJob extends JobShape {
  signals: Record<string, unknown>
}

export interface JobOptions {
  /** Names this kind of job. It must be unique in its queue, and may have up to 512 bytes. */
  name: string
  /** Many kinds of job may share a queue. Priorities, limits and pauses apply within one queue. Default `'default'`. */
  queue?: string | undefined
  /** Default `'normal'`. */
  priority?: JobPriority | undefined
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
  /** An attempt that runs longer fails, and its signal aborts. By default there is no limit. */
  timeout?: Duration | undefined
  /**
   * How long an ended job is kept. Cancelled and expired jobs count as failed. Default
   * `{ completed: '1h', failed: '30d' }`.
   */
  keep?: { completed?: Duration | undefined; failed?: Duration | undefined } | undefined
}

/** A kind of job, from `defineJob`. */
export interface JobDefinition<Shape extends JobShape = UntypedJob> extends Readonly<JobOptions> {
  readonly input?: JobSchema | undefined
  readonly output?: JobSchema | undefined
  /** Carries the definition's types for the compiler. It has no value at run time. */
  readonly shape?: Shape
}

export interface AddJobOptions {
  /**
   * Prevents repeats: while a job with this id has not ended, `ifExists` decides what happens. It may have up to 512
   * bytes. By default one is generated.
   */
  id?: string | number | bigint | undefined
  /**
   * What to do if the id is taken. `'skip'`, the default, gives the existing job. `'replace'` also updates that job's
   * input, time, priority, tenant and headers, if it has not started. `'again'` does the same, and if the job has
   * started, queues one more run to follow it.
   */
  ifExists?: 'skip' | 'replace' | 'again' | undefined
  /** Keeps the id taken for this long after the add, even if the job ends sooner. */
  dedupeFor?: Duration | undefined
  /** Whose job it is. Tenants share the workers fairly, and `tenantConcurrency` and `tenantRateLimit` apply to each. */
  tenant?: string | number | bigint | undefined
  /** Overrides the definition's priority. */
  priority?: JobPriority | undefined
  /** How long the job waits before it is due. */
  delay?: Duration | undefined
  /** When the job is due, by the server's clock: a `Date`, epoch milliseconds or ISO text with a zone. */
  at?: Date | number | string | undefined
  /** A job that has not started this long after it was due is `expired`. */
  expiresIn?: Duration | undefined
  /** Strings that the handler gets in its context, up to 8 KiB in all. */
  headers?: Readonly<Record<string, string>> | undefined
}

/** A value and what follows it, where a value that may be `undefined` can be left out. */
export type ValueAnd<Value, Rest extends unknown[]> = undefined extends Value
  ? [value?: Value, ...rest: Rest]
  : [value: Value, ...rest: Rest]

export type WithInput<Input> = undefined extends Input ? { input?: Input } : { input: Input }

export type JobScheduleOptions<Input = unknown> = WithInput<Input> & Pick<AddJobOptions, 'tenant'> & ScheduleTiming

export interface JobSchedule extends StoredSchedule {
  /** The name of the job's definition. */
  job: string
}

export type ActiveJobState = 'delayed' | 'waiting' | 'running' | 'retrying' | 'sleeping'
export type FailedJobState = 'failed' | 'cancelled' | 'expired'
export type JobState = ActiveJobState | 'completed' | FailedJobState

/** Why a job that is due is not running. A run that waits behind another run of its id has no reason. */
export type WaitReason = 'paused' | 'no_worker' | 'no_handler' | 'concurrency' | 'tenant_concurrency' | 'rate_limit'

export interface JobError extends StoredError {
  /** The thrown error's `code`, if that was text. */
  code?: string
}

export interface StepStatus {
  name: string
  kind: 'run' | 'sleep' | 'waitFor' | 'call'
  /**
   * A `run` is listed once it has finished, and is `'failed'` if the handler caught its error and went on. A `call` is
   * `'failed'` if its child was.
   */
  state: 'waiting' | 'completed' | 'failed' | 'undone'
  startedAt: number
  endedAt?: number
  /** When a sleep ends, or a wait times out. */
  dueAt?: number
  /** The signals that it waits for. */
  signals?: string[]
}

/** All times are epoch milliseconds, on the server's clock. */
export type JobStatus<Shape extends JobShape = UntypedJob> = {
  id: string
  name: string
  input: Shape['input']
  tenant?: string
  priority: JobPriority
  /** How many attempts have started. Waking from a sleep or a `RetryLater` does not count as one. */
  attempts: number
  addedAt: number
  /** When its first attempt started. */
  startedAt?: number
  endedAt?: number
  /** When a delay, a retry or a sleep ends. It may remain after that, so go by `state`. */
  dueAt?: number
  progress?: Shape['progress']
  /** The steps so far, in the order in which they finished. */
  steps?: StepStatus[]
} & (
  | { state: ActiveJobState; reason?: WaitReason; error?: JobError }
  | { state: 'completed'; output: Shape['output'] }
  | { state: FailedJobState; error?: JobError }
)

export interface JobPage {
  state: JobState
  /** Default 100, and up to 1,000. */
  limit?: number | undefined
  /** The `next` of the page before. */
  cursor?: string | null | undefined
}

export interface QueuePage {
  /** Default 100, and up to 1,000. */
  limit?: number | undefined
  offset?: number | undefined
}

export type JobCounts = Record<JobState, number>

export interface QueueStats {
  isPaused: boolean
  /** How many workers are alive. */
  workers: number
  /** In the order of their names. */
  kinds: { name: string; counts: JobCounts; deadLetters: number }[]
}

/** At most `max` jobs start in any period of length `per`. Retries and wakings count as starts. */
export interface JobRateLimit {
  max: number
  per: Duration
}

export interface WorkerOptions {
  /** How many handlers run at once in this worker. Default 10. */
  concurrency?: number | undefined
  /**
   * How many jobs run at once in each queue, over all workers. Give all workers the same limits, since the last to
   * start sets them.
   */
  queueConcurrency?: number | undefined
  /** How many of one tenant's jobs run at once in each queue, over all workers, kinds and priorities. */
  tenantConcurrency?: number | undefined
  /** How often handlers start in each queue, over all workers. */
  rateLimit?: JobRateLimit | undefined
  /** How often one tenant's jobs start in each queue, over all workers. */
  tenantRateLimit?: JobRateLimit | undefined
  /**
   * How long after a worker dies or loses its connection others take its jobs over. It does not limit how long a
   * handler may run. Default `'30s'`.
   */
  claimAfter?: Duration | undefined
  /** How often a job can be taken over from a dead worker. The next time it fails as `stalled`. Default 2. */
  maxStalls?: number | undefined
  /** Makes `start` wait for a server that is down, instead of rejecting. */
  waitForServer?: boolean | undefined
}

export interface JobContext<Shape extends JobShape = UntypedJob> {
  readonly id: string
  readonly tenant: string | undefined
  /** 1 at first, and one more after each failure. */
  readonly attempt: number
  /** True if a failure now would end the job. */
  readonly isLastAttempt: boolean
  /** Aborts when the job is cancelled, at its `timeout`, when the lease is lost, and when `close` stops waiting. */
  readonly signal: AbortSignal
  readonly headers: Readonly<Record<string, string>>
  /** Reports progress to `status` and `watch`. It returns at once, and is cheap enough for a tight loop. */
  readonly progress: (value: Shape['progress']) => void
  /** Runs durable steps, whose results survive retries, crashes and deploys. */
  readonly step: Step<Shape['signals']>
}

/** A handler whose output may be `undefined` need have no `return`. */
// biome-ignore lint/suspicious/noConfusingVoidType: that is the type of such a handler's result
export type Returned<Output> = undefined extends Output ? Output | void : Output

export type JobHandler<Shape extends JobShape = UntypedJob> = (
  input: Shape['parsedInput'],
  context: JobContext<Shape>,
) => Returned<Shape['returned']> | PromiseLike<Returned<Shape['returned']>>

export interface FailureContext {
  readonly id: string
  readonly tenant: string | undefined
  readonly state: FailedJobState
}

export interface HandleOptions<Shape extends JobShape = UntypedJob> {
  /** Runs at least once, on some worker, when a job ends as failed, cancelled or expired. It has retries of its own. */
  onFailure?: ((input: Shape['parsedInput'], error: Error, context: FailureContext) => unknown) | undefined
}

export interface EndedJob {
  queue: string
  name: string
  id: string
  tenant: string | undefined
}

export interface WorkerEvents {
  completed: [job: EndedJob & { output: unknown }]
  /** The job has failed for good. An attempt that will be retried fires no event. */
  failed: [job: EndedJob & { error: Error }]
  /** A call to the server has failed. The worker retries it by itself. */
  error: [error: FeedwireError]
}

export interface StepContext {
  /** The same for each attempt of this step, and unique to it and to this run of the job. Use it for idempotency. */
  readonly key: string
  readonly signal: AbortSignal
}

export interface StepOptions<Result> {
  /** Runs if the job later fails for good or is cancelled. Its `key` differs from the step's. */
  undo?: ((result: Result, context: StepContext) => unknown) | undefined
}

export type ReceivedSignal<Signals, Name extends keyof Signals> = {
  [One in Name]: { name: One; data: Signals[One] }
}[Name]

/** Durable steps. A handler runs again from the top after each sleep or failure, and finished steps return at once. */
export interface Step<Signals extends object = Record<string, unknown>> {
  /** Runs `work` and stores its result. It runs at least once, and never again after its result is stored. */
  run<Result>(
    name: string,
    work: (context: StepContext) => Result | PromiseLike<Result>,
    options?: StepOptions<Result>,
  ): Promise<Result>
  /** Waits for a duration, or until a date. The job holds no slot and no memory meanwhile. */
  sleep(name: string, time: Duration | Date): Promise<void>
  /**
   * Waits for `job.send`. It takes the oldest unread signal with one of these names, or gives `null` at the timeout.
   */
  waitFor<Name extends keyof Signals & string>(
    signals: Name | readonly Name[],
    options: { timeout: Duration },
  ): Promise<ReceivedSignal<Signals, Name> | null>
  /** Runs a child job and gives its output. It throws if the child fails, is cancelled or expires. */
  call<Child extends JobShape>(
    name: string,
    definition: JobDefinition<Child>,
    ...input: ValueAnd<NoInfer<Child>['input'], []>
  ): Promise<Child['output']>
  /** Runs a child job for each input, and gives their outcomes in order, as `Promise.allSettled` does. */
  callMany<Child extends JobShape>(
    name: string,
    definition: JobDefinition<Child>,
    inputs: readonly NoInfer<Child>['input'][],
  ): Promise<PromiseSettledResult<Child['output']>[]>
}
