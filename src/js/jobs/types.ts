import type { FeedwireError } from '../core/errors.js'
import type { Duration } from '../core/types.js'
import type { MissedTicks } from '../stream/schedules.js'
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

/** The types that follow a definition. A schema may give another type than it takes, so those have two each. */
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
  /** Unique in its queue. Any text up to 512 bytes. */
  name: string
  /** Many kinds of job may share one. Default `'default'`. */
  queue?: string | undefined
  /** Default `'normal'`. */
  priority?: JobPriority | undefined
  /** Default 3, or as many as `retryTime` lists if that is more. */
  retries?: number | undefined
  /** The wait before each retry, of which the last repeats, or a function. Default `['15s', '1m', '15m']`. */
  retryTime?: readonly Duration[] | Duration | RetryTimeFunction | undefined
  /** Each wait is longer or shorter by up to this share of it, from 0 to 1. Default 0. */
  retryJitter?: number | undefined
  /** After this, an attempt has failed and its slot is free. By default there is no limit. */
  timeout?: Duration | undefined
  /** How long a job is kept after its end. Cancelled and expired jobs count as failed. Defaults `'1h'` and `'30d'`. */
  keep?: { completed?: Duration | undefined; failed?: Duration | undefined } | undefined
}

/** A kind of job, from `defineJob`. */
export interface JobDefinition<Shape extends JobShape = UntypedJob> extends Readonly<JobOptions> {
  readonly input?: JobSchema | undefined
  readonly output?: JobSchema | undefined
  /** Only ever a type. */
  readonly shape?: Shape
}

export interface AddJobOptions {
  /** Taken until its job ends. Any text up to 512 bytes. Without it, one is generated. */
  id?: string | number | bigint | undefined
  /**
   * When the id is taken, `'skip'` (the default) gives the existing job. `'replace'` and `'again'` give one that has
   * not started this input, time and priority. If it has started, `'again'` queues one run to follow it.
   */
  ifExists?: 'skip' | 'replace' | 'again' | undefined
  /** Keeps the id taken for this long from the add, even after the job has ended. */
  dedupeFor?: Duration | undefined
  /** Whose job it is. Tenants take turns, and each has the worker's tenant limits. */
  tenant?: string | number | bigint | undefined
  /** Default: the definition's. */
  priority?: JobPriority | undefined
  delay?: Duration | undefined
  /** A `Date`, epoch milliseconds or ISO text with a zone, on the server's clock. */
  at?: Date | number | string | undefined
  /** A job that has not started this long after it was due is `expired`. */
  expiresIn?: Duration | undefined
  /** For the handler's context, apart from the input. Up to 8 KiB. */
  headers?: Readonly<Record<string, string>> | undefined
}

/** A value and what follows it, where a value that may be `undefined` can be left out. */
export type ValueAnd<Value, Rest extends unknown[]> = undefined extends Value
  ? [value?: Value, ...rest: Rest]
  : [value: Value, ...rest: Rest]

export type WithInput<Input> = undefined extends Input ? { input?: Input } : { input: Input }

export type JobScheduleOptions<Input = unknown> = WithInput<Input> & {
  tenant?: AddJobOptions['tenant']
  /** Default `'once'`. */
  missed?: MissedTicks | undefined
} & (
    | { cron: string; timeZone?: string | undefined; every?: undefined }
    | { every: Duration; cron?: undefined; timeZone?: undefined }
  )

export interface JobSchedule {
  /** The name of its definition. */
  job: string
  name: string
  cron?: string
  timeZone?: string
  /** In milliseconds. */
  every?: number
  /** Absent for `'once'`. */
  missed?: MissedTicks
  nextAt: number
}

export type ActiveJobState = 'delayed' | 'waiting' | 'running' | 'retrying' | 'sleeping'
export type FailedJobState = 'failed' | 'cancelled' | 'expired'
export type JobState = ActiveJobState | 'completed' | FailedJobState

/** Why a job that is due is not running. */
export type WaitReason = 'paused' | 'no_worker' | 'no_handler' | 'concurrency' | 'tenant_concurrency' | 'rate_limit'

export interface JobError extends StoredError {
  /** The thrown error's `code`, if that was text. */
  code?: string
}

export interface StepStatus {
  name: string
  kind: 'run' | 'sleep' | 'waitFor' | 'call'
  /** Only a `call` is ever `'failed'`. A `run` is listed once it has finished. */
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
  /** How many attempts have started. Waking from a sleep or a `RetryLater` is no new attempt. */
  attempts: number
  addedAt: number
  /** When its first attempt started. */
  startedAt?: number
  endedAt?: number
  dueAt?: number
  progress?: Shape['progress']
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
  /** How many are alive. */
  workers: number
  /** In the order of their names. */
  kinds: { name: string; counts: JobCounts; deadLetters: number }[]
}

export interface JobRateLimit {
  max: number
  per: Duration
}

export interface WorkerOptions {
  /** How many handlers run at once in this worker. Default 10. */
  concurrency?: number | undefined
  /** How many run at once in each queue, over all workers. */
  queueConcurrency?: number | undefined
  /** How many of one tenant's run at once in each queue, over all workers, kinds and priorities. */
  tenantConcurrency?: number | undefined
  /** How often handlers start in each queue, over all workers. */
  rateLimit?: JobRateLimit | undefined
  /** The same for each tenant. */
  tenantRateLimit?: JobRateLimit | undefined
  /** A lease that is not renewed for this long is taken over. Default `'30s'`. */
  claimAfter?: Duration | undefined
  /** How many take-overs run a job again. The next fails it. Default 2. */
  maxStalls?: number | undefined
  /** `start` waits for a server that is down, and does not reject. */
  waitForServer?: boolean | undefined
}

export interface JobContext<Shape extends JobShape = UntypedJob> {
  readonly id: string
  readonly tenant: string | undefined
  /** 1 at first, and one more after each failure. */
  readonly attempt: number
  /** True if a failure now would be the job's last. */
  readonly isLastAttempt: boolean
  /** Aborts when the job is cancelled, at its `timeout`, when the lease is lost, and when `close` stops waiting. */
  readonly signal: AbortSignal
  readonly headers: Readonly<Record<string, string>>
  /** Returns at once, and may be called in a tight loop. The latest value is stored within 100 ms. */
  readonly progress: (value: Shape['progress']) => void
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
  /** The job has failed for good. An attempt that will be retried is no event. */
  failed: [job: EndedJob & { error: Error }]
  /** A step on the server has failed, and will be tried again. */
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
  /** The job holds no slot and no memory while it sleeps. */
  sleep(name: string, time: Duration | Date): Promise<void>
  /** Takes the oldest unread signal of these names, or gives `null` at the timeout. */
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
