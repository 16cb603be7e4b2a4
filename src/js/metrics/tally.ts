import { isRetryLater } from '../core/errors.js'

/** The upper bounds of the handler-time buckets, in seconds. */
export const BUCKETS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300] as const

/** Programs that write a stream for each user would otherwise grow this, and their Prometheus, without bound. */
const MAX_PRODUCED_STREAMS = 1000
const OTHER_STREAMS = '(other)'

export interface AddTally {
  added: number
  /** Adds whose key or id was taken. */
  repeated: number
}

/** How long attempts took. */
export class Durations {
  seconds = 0
  /** Attempts by the first bucket that holds them. The last is for those above all bounds. */
  readonly buckets = new Float64Array(BUCKETS.length + 1)

  protected noteTime(ms: number): void {
    const seconds = ms / 1000
    let bucket = 0
    while (bucket < BUCKETS.length && seconds > (BUCKETS[bucket] as number)) bucket++
    this.buckets[bucket] = (this.buckets[bucket] as number) + 1
    this.seconds += seconds
  }
}

export type JobOutcome = keyof JobTally['outcomes']

/** What one client has done with one kind of job. */
export class JobTally extends Durations implements AddTally {
  added = 0
  repeated = 0
  /** Whether a worker of this client has a handler for it. */
  isHandled = false
  /** `postponed` is by `RetryLater`, and `interrupted` by a cancel, a lost lease or `close`. */
  readonly outcomes = { completed: 0, failed: 0, postponed: 0, sleeping: 0, interrupted: 0 }

  noteAttempt(ms: number, outcome: JobOutcome): void {
    this.noteTime(ms)
    this.outcomes[outcome]++
  }
}

/** What one client's consumers have done with one stream, in one group. */
export class GroupTally extends Durations {
  readonly stream: string
  readonly group: string
  succeeded = 0
  failed = 0
  /** By `RetryLater`, which is neither a success nor a failure. */
  postponed = 0
  retries = 0
  deadLetters = 0
  droppedLetters = 0
  lost = 0

  constructor(stream: string, group: string) {
    super()
    this.stream = stream
    this.group = group
  }

  noteAttempt(ms: number, failure: { thrown: unknown } | undefined): void {
    this.noteTime(ms)
    if (failure === undefined) this.succeeded++
    else if (isRetryLater(failure.thrown)) this.postponed++
    else this.failed++
  }
}

/** One client's counts. They outlive its producers and consumers, since a counter must never go back. */
export class Tally {
  readonly adds = new Map<string, AddTally>()
  readonly groups = new Map<string, GroupTally>()
  /** By queue, and then by name. */
  readonly jobs = new Map<string, Map<string, JobTally>>()

  noteAdds(stream: string, added: number, repeated: number): void {
    if (added + repeated === 0) return
    const label = this.adds.has(stream) || this.adds.size < MAX_PRODUCED_STREAMS ? stream : OTHER_STREAMS
    const adds = this.adds.get(label) ?? { added: 0, repeated: 0 }
    adds.added += added
    adds.repeated += repeated
    this.adds.set(label, adds)
  }

  ofJobs({ queue, name }: { queue: string; name: string }): JobTally {
    let tally = this.jobs.get(queue)?.get(name)
    if (tally === undefined) {
      tally = new JobTally()
      this.jobs.set(queue, (this.jobs.get(queue) ?? new Map()).set(name, tally))
    }
    return tally
  }

  hasConsumed(stream: string, group: string): boolean {
    return this.groups.has(JSON.stringify([stream, group]))
  }

  of(stream: string, group: string): GroupTally {
    const key = JSON.stringify([stream, group])
    const tally = this.groups.get(key) ?? new GroupTally(stream, group)
    this.groups.set(key, tally)
    return tally
  }
}
