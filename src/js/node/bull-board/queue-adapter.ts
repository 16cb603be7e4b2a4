import type {
  AppJobScheduler,
  JobCleanStatus,
  JobCounts,
  QueueJob,
  Status,
  JobStatus as Tab,
} from '@bull-board/api/typings/app'
import type { Job, JobQueue, JobState, QueueStats, RedisClient } from 'feedwire'
import { describeSteps } from '../job-words.js'
import { BoardQueue, sharedWhilePending } from './base.js'
import { boardJob, findStatus, KEPT, TABS } from './jobs.js'
import type { FeedwireAdapterOptions } from './options.js'
import { joined, MAX_PAGE } from './paging.js'
import { refuse } from './refuse.js'

const STATES = Object.keys(TABS) as JobState[]
const statesOn = (tab: Tab): JobState[] => STATES.filter((state) => TABS[state] === tab)

/** Shows a queue of jobs in bull-board. It needs no worker, and no job's definition, in this process. */
export class QueueAdapter extends BoardQueue {
  readonly #queue: JobQueue
  readonly #stats: () => Promise<QueueStats>

  constructor(client: RedisClient, queue = 'default', options?: FeedwireAdapterOptions) {
    const shown = client.queue(queue)
    super(client, shown.name, options)
    this.#queue = shown
    this.#stats = sharedWhilePending(() => shown.stats())
  }

  getStatuses(): Status[] {
    return ['latest', ...this.getJobStatuses()]
  }

  getJobStatuses(): Tab[] {
    return [...new Set(Object.values(TABS))]
  }

  async getJobCounts(): Promise<JobCounts> {
    const stats = await this.#stats()
    const countOn = (tab: Tab) => statesOn(tab).reduce((sum, state) => sum + countOf(stats, state), 0)
    return Object.fromEntries(this.getJobStatuses().map((tab) => [tab, countOn(tab)])) as JobCounts
  }

  async getJobs(tabs: Tab[], start = 0, end = start + 99): Promise<QueueJob[]> {
    const stats = await this.#stats()
    const listOf = (state: JobState) => ({
      length: countOf(stats, state),
      read: (offset: number, limit: number) => this.#queue.list({ state, offset, limit }),
    })
    const pages = await Promise.all(tabs.map((tab) => joined(statesOn(tab).map(listOf), start, end + 1)))
    return pages.flat().map((status) => boardJob(this.#queue, status))
  }

  async getJob(id: string): Promise<QueueJob | undefined> {
    const status = await findStatus(this.#queue, id)
    return status && boardJob(this.#queue, status)
  }

  /** The board has no place for steps, so they are the job's log. */
  override async getJobLogs(id: string): Promise<string[]> {
    const status = await findStatus(this.#queue, id)
    return status ? describeSteps(status) : []
  }

  async isPaused(): Promise<boolean> {
    return (await this.#stats()).isPaused
  }

  pause(): Promise<void> {
    return this.#queue.pause()
  }

  resume(): Promise<void> {
    return this.#queue.resume()
  }

  promoteAll(): Promise<void> {
    return this.#clearTab('delayed', (job) => job.promote())
  }

  async clean(tab: JobCleanStatus): Promise<void> {
    if (tab !== 'delayed') refuse(KEPT)
    await this.#clearTab(tab, (job) => job.cancel())
  }

  empty(): Promise<void> {
    return this.#clearTab('waiting', (job) => job.cancel())
  }

  async getJobSchedulers(): Promise<Omit<AppJobScheduler, 'queueName'>[]> {
    return (await this.#queue.schedules()).map(({ job, name, cron, every, timeZone, nextAt }) => ({
      id: `${job}|${name}`,
      name: job,
      pattern: cron,
      every,
      tz: timeZone,
      next: nextAt,
    }))
  }

  async removeJobScheduler(): Promise<never> {
    refuse('Remove a schedule with unschedule, or the code that sets it would bring it back.')
  }

  async setGlobalConcurrency(): Promise<never> {
    refuse("A queue's limit is its workers' option queueConcurrency.")
  }

  async addJob(): Promise<never> {
    refuse("Only a job's definition can check its input. Add it with client.jobs().add.")
  }

  async obliterate(): Promise<never> {
    refuse('A queue cannot be deleted. Empty cancels its waiting jobs.')
  }

  /** Acts on the jobs that the tab has now, each of which then leaves it. */
  async #clearTab(tab: Tab, act: (job: Job) => Promise<boolean>): Promise<void> {
    const stats = await this.#stats()
    for (const state of statesOn(tab)) {
      for (let left = countOf(stats, state); left > 0; left -= MAX_PAGE) {
        const page = await this.#queue.list({ state, limit: Math.min(left, MAX_PAGE) })
        await Promise.all(page.map(({ name, id }) => act(this.#queue.job(name, id))))
      }
    }
  }
}

function countOf({ kinds }: QueueStats, state: JobState): number {
  return kinds.reduce((sum, { counts }) => sum + counts[state], 0)
}
