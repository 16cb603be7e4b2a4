import { platform } from '#platform'
import { FeedwireError } from '../core/errors.js'
import { isIndexAndArray, refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { classOf, judgeable } from '../core/json.js'
import { Packer } from '../core/packed.js'
import { keyOf } from '../stream/add-options.js'
import { type NewJob, newJob, newJobs } from './adder.js'
import { type Judged, judge } from './definition.js'
import { Hub } from './hub.js'
import { Job } from './job.js'
import { statusOf, unpackLists, type View } from './records.js'
import { traceAdd } from './tracing.js'
import type {
  AddJobOptions,
  JobDefinition,
  JobPage,
  JobScheduleOptions,
  JobShape,
  JobStatus,
  UntypedJob,
  ValueAnd,
  WithInput,
} from './types.js'

/** The jobs of one definition. Get them from `client.jobs()`. */
export class Jobs<Shape extends JobShape = UntypedJob> {
  readonly #hub: Hub
  readonly #judged: Judged

  /** @internal */
  constructor(gateway: Gateway, definition: JobDefinition<Shape>) {
    this.#hub = Hub.of(gateway)
    this.#judged = judge(gateway, definition)
  }

  /** Resolves once the job is stored. A bad input or option stores nothing. */
  add(...args: ValueAnd<Shape['input'], [options?: AddJobOptions]>): Promise<Job<Shape>>
  async add(input?: unknown, ...rest: unknown[]): Promise<Job<Shape>> {
    const [options, ...extra] = isIndexAndArray(rest) ? [] : rest
    refuseExtra('add(input, options)', extra)
    const job = newJob(this.#judged, input, options as AddJobOptions | undefined)
    return await (platform.observing.addJob.isWatched
      ? traceAdd(job.kind, [job], () => this.#add(job))
      : this.#add(job))
  }

  /** Adds the jobs in order, and none of them if any is invalid. */
  addMany(jobs: readonly (WithInput<Shape['input']> & AddJobOptions)[]): Promise<Job<Shape>[]>
  async addMany(given: readonly (WithInput<unknown> & AddJobOptions)[], ...extra: unknown[]): Promise<Job<Shape>[]> {
    const usage = 'addMany([{ input, ...options }])'
    refuseExtra(usage, extra)
    if (!Array.isArray(given)) throw new FeedwireError('invalid_option', `The call is ${usage}, with an array.`)
    const jobs = newJobs(given, (item) => {
      if (classOf(item) !== 'Object') throw new FeedwireError('invalid_option', `The call is ${usage}.`)
      const { input, ...options } = item
      return newJob(this.#judged, input, Object.keys(options).length > 0 ? options : undefined)
    })
    const add = async () => {
      const replies = await this.#hub.adder.addMany(jobs)
      return jobs.map((job, at) => Job.added<Shape>(this.#hub, job, replies[at] as string))
    }
    return platform.observing.addJob.isWatched ? traceAdd(this.#judged.kind, jobs, add) : add()
  }

  /** Gives a handle on the latest run of this id, without a request to the server. */
  get(id: string | number | bigint): Job<Shape> {
    const { queue, name } = this.#judged.kind
    return Job.latest(this.#hub, queue, name, id)
  }

  /**
   * Gives a page of the jobs in one state, and in `next` the cursor of the following page. Waiting jobs come by
   * priority, tenant and age, delayed and retrying jobs soonest first, and ended jobs latest first.
   */
  list(page: JobPage): Promise<{ items: JobStatus<Shape>[]; next: string | null }>
  async list(page: JobPage, ...extra: unknown[]): Promise<{ items: JobStatus<Shape>[]; next: string | null }> {
    refuseExtra('list({ state, limit, cursor })', extra)
    const { queue, name } = this.#judged.kind
    const [next, packed] = await this.#hub.gateway.callPacked('job.list', [queue, name, judgeable(page)])
    return { items: unpackLists(packed).map((view) => statusOf(view as View) as JobStatus<Shape>), next }
  }

  /** Adds a job at set times. Its next tick stays as it is unless the timing has changed, so every replica can call this at boot. */
  schedule(name: string, schedule: JobScheduleOptions<Shape['input']>): Promise<void>
  async schedule(name: string, schedule: JobScheduleOptions, ...extra: unknown[]): Promise<void> {
    refuseExtra('schedule(name, { cron or every, input })', extra)
    if (classOf(schedule) !== 'Object') {
      throw new FeedwireError('invalid_option', "A schedule is an object, such as { every: '5m', input }.")
    }
    const { input, tenant, ...timing } = schedule
    const job = newJob(this.#judged, input)
    if (job.check) await job.check
    const packer = new Packer()
    packer.text(job.input)
    const options = judgeable({ ...timing, tenant: keyOf(tenant, 'tenant') })
    await this.#hub.gateway.callPacked('job.schedule', [job.kind, scheduleName(name), options], packer.take())
  }

  /** Removes a schedule, but not the jobs that it has added. Gives false if there was none of that name. */
  unschedule(name: string): Promise<boolean>
  async unschedule(name: string, ...extra: unknown[]): Promise<boolean> {
    refuseExtra('unschedule(name)', extra)
    return this.#hub.gateway.call('job.unschedule', [this.#judged.kind, scheduleName(name)])
  }

  #add(job: NewJob): Promise<Job<Shape>> {
    return this.#hub.adder.add(job).then((reply) => Job.added<Shape>(this.#hub, job, reply))
  }
}

const scheduleName = (name: unknown) => keyOf(name, "A schedule's name")
