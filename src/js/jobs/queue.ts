import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import { Hub } from './hub.js'
import { Job } from './job.js'
import { statusOf, unpackLists, type View } from './records.js'
import type { JobCounts, JobSchedule, JobState, JobStatus, QueuePage, QueueStats } from './types.js'

const STREAM_PREFIX = 'feedwire:jobs:'
/** For SCAN: the key that each queue in use has. */
export const SUMMARY_PATTERN = `*${STREAM_PREFIX}*:jobs`

export function isQueueStream(stream: string): boolean {
  return stream.startsWith(STREAM_PREFIX)
}

export function queueOf(stream: string): string {
  return stream.slice(STREAM_PREFIX.length)
}

/** A queue's name, from the value of a key that fits `SUMMARY_PATTERN`. */
export function queueNameIn(summary: string, keyPrefix: string): string {
  return queueOf(JSON.parse(summary).stream.slice(keyPrefix.length))
}

/** Inspects and controls one queue, with all its kinds of job. Get it from `client.queue()`. */
export class JobQueue {
  readonly name: string
  readonly #gateway: Gateway

  /** @internal */
  constructor(gateway: Gateway, name: string) {
    this.#gateway = gateway
    this.name = gateway.ask('job.queueName', judgeable(name))
  }

  /** No more jobs start until `resume`. Those that are running finish, and jobs can still be added. */
  async pause(...none: []): Promise<void> {
    refuseExtra('pause()', none)
    await this.#gateway.call('job.setPaused', [this.name, true])
  }

  /** Ends a pause. */
  async resume(...none: []): Promise<void> {
    refuseExtra('resume()', none)
    await this.#gateway.call('job.setPaused', [this.name, false])
  }

  /** How many jobs are in each state. */
  async counts(...none: []): Promise<JobCounts> {
    refuseExtra('counts()', none)
    const total: JobCounts = {
      delayed: 0,
      waiting: 0,
      running: 0,
      retrying: 0,
      sleeping: 0,
      completed: 0,
      failed: 0,
      cancelled: 0,
      expired: 0,
    }
    for (const { counts } of (await this.stats()).kinds) {
      for (const state of Object.keys(total) as JobState[]) total[state] += counts[state]
    }
    return total
  }

  /** The counts of each kind of job, the number of workers, and whether the queue is paused. */
  async stats(...none: []): Promise<QueueStats> {
    refuseExtra('stats()', none)
    return (await this.#gateway.call('job.stats', this.name)) as QueueStats
  }

  /** A page of the jobs in one state, grouped by kind. */
  list(page: QueuePage & { state: JobState }): Promise<JobStatus[]> {
    return this.#list(page, false)
  }

  /** The jobs whose `onFailure` or `undo` has run out of retries. Each one's `error` is what that last threw. */
  deadLetters(page?: QueuePage): Promise<JobStatus[]> {
    return this.#list(page, true)
  }

  /** Gives a dead letter's `undo` and `onFailure` fresh retries. False if the job has none. */
  async retryDeadLetter(name: string, id: string): Promise<boolean> {
    const handle = { name: this.#jobName(name), id: this.job(name, id).id }
    return this.#gateway.call('job.act', [this.name, handle, 'retryCleanup'])
  }

  /** Gives a handle on the latest run of an id. `name` is the name of the job's definition. */
  job(name: string, id: string): Job {
    return Job.latest(Hub.of(this.#gateway), this.name, this.#jobName(name), id)
  }

  /** Lists the schedules of every kind of job in the queue. */
  async schedules(...none: []): Promise<JobSchedule[]> {
    refuseExtra('schedules()', none)
    const schedules = await this.#gateway.call('job.schedules', this.name)
    return schedules.map(({ job, name, timing, nextAt }) => ({ job, name, ...timing, nextAt }))
  }

  #jobName(name: string): string {
    return this.#gateway.ask('job.checkText', ["A job's name", judgeable(name)])
  }

  async #list(page: QueuePage | undefined, isDead: boolean): Promise<JobStatus[]> {
    const [, packed] = await this.#gateway.callPacked('job.listQueue', [this.name, judgeable(page), isDead])
    return unpackLists(packed).map((view) => statusOf(view as View))
  }
}
