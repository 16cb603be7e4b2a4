import type {
  AppJobScheduler,
  BullBoardRequest,
  JobCleanStatus,
  JobCounts,
  JobStatus,
  QueueJob,
  Status,
} from '@bull-board/api/typings/app'
import { FeedwireError, type Group, type GroupEntry, type RedisClient } from 'feedwire'
import { BoardQueue, sharedWhilePending } from './base.js'
import { abbreviate } from './display.js'
import type { Place } from './entries.js'
import { type Figures, findJob, listsOn, pages, TABS } from './lists.js'
import { checked, type FeedwireAdapterOptions } from './options.js'
import { joined, lengthOf } from './paging.js'
import { refuse } from './refuse.js'

/** An adapter for each group that exists now, of the given streams or of all. */
export async function groupAdapters(
  client: RedisClient,
  given: Omit<FeedwireAdapterOptions, 'displayName'> & { streams?: readonly string[] } = {},
): Promise<FeedwireAdapter[]> {
  const { streams, ...options } = checked('groupAdapters', given, 'streams')
  if ('streams' in given && !Array.isArray(streams)) {
    throw new FeedwireError('invalid_option', "streams must be an array of streams' names. For all, leave it out.")
  }
  const adaptersOf = async (stream: string) =>
    (await client.streamStats(stream)).groups.map(({ name }) => new FeedwireAdapter(client, stream, name, options))
  return (await Promise.all((streams ?? (await client.streams())).map(adaptersOf))).flat()
}

/** Shows one group of one stream as a queue in bull-board. It needs no consumer in this process. */
export class FeedwireAdapter extends BoardQueue {
  readonly #place: Place
  readonly #group: Group
  readonly #figures = sharedWhilePending(() => this.#readFigures())
  /** As of the last count. The board asks for the description after that, and cannot wait for it. */
  #isLagExact = true

  constructor(client: RedisClient, stream: string, group?: string, options?: FeedwireAdapterOptions) {
    const shown = client.group(stream, group)
    super(client, `${stream} (${shown.name})`, options)
    this.#group = shown
    this.#place = { client, stream, group: this.#group.name }
  }

  /** A group is hidden until it exists, and after it is destroyed. */
  override async isVisible(request: BullBoardRequest): Promise<boolean> {
    return (await super.isVisible(request)) && (await this.#figures()) !== undefined
  }

  getStatuses(): Status[] {
    return ['latest', ...TABS]
  }

  getJobStatuses(): JobStatus[] {
    return [...TABS]
  }

  /** A count must be a number, so this is where a lower bound is marked. */
  override getDescription(): string {
    if (this.#isLagExact) return this.description
    return `More entries are waiting than the server can count: Waiting is a lower bound. ${this.description}`.trim()
  }

  async getJobCounts(): Promise<JobCounts> {
    const figures = await this.#figures()
    const counts = figures ? TABS.map((tab) => [tab, lengthOf(listsOn(tab, this.#place, figures))]) : []
    return Object.fromEntries(counts)
  }

  async getJobs(tabs: JobStatus[], start = 0, end = start + 99): Promise<QueueJob[]> {
    const figures = await this.#figures()
    if (!figures) return []
    return (await Promise.all(tabs.map((tab) => joined(listsOn(tab, this.#place, figures), start, end + 1)))).flat()
  }

  getJob(id: string): Promise<QueueJob | undefined> {
    return findJob(this.#place, id)
  }

  async isPaused(): Promise<boolean> {
    return (await this.#figures())?.isPaused ?? false
  }

  pause(): Promise<void> {
    return this.#group.pause()
  }

  resume(): Promise<void> {
    return this.#group.resume()
  }

  async promoteAll(): Promise<void> {
    if ((await this.#group.retryNow()) === 0) await this.#refuseIfOnlyTimers()
  }

  /** What failed in the last `graceTimeMs` stays, since whoever pressed the button has not seen it. */
  async clean(status: JobCleanStatus, graceTimeMs: number): Promise<void> {
    if (status !== 'failed' && status !== 'delayed') refuse('Only dead letters and waiting retries can be cleaned.')
    if (status === 'delayed' && (await this.#figures())?.retrying === 0) await this.#refuseIfOnlyTimers()
    const { client, stream, group } = this.#place
    const latest = Date.now() - graceTimeMs
    const state = status === 'failed' ? 'dead' : 'retrying'
    for await (const page of pages<GroupEntry>((limit, last) => this.#group.list({ state, limit, after: last?.id }))) {
      const ids = page.filter(({ failedAt = 0 }) => failedAt <= latest).map(({ id }) => id)
      if (ids.length > 0)
        await (status === 'failed' ? client.deadLetters(stream, group).purge(ids) : this.#group.remove(ids))
    }
  }

  async obliterate(): Promise<void> {
    await this.#group.destroy()
  }

  async getJobSchedulers(): Promise<Omit<AppJobScheduler, 'queueName'>[]> {
    const schedules = await this.#place.client.schedules(this.#place.stream).list()
    return schedules.map(({ name, cron, every, timeZone, nextAt, message }) => ({
      id: name,
      name,
      pattern: cron,
      every,
      tz: timeZone,
      next: nextAt,
      template: { data: abbreviate(message) },
    }))
  }

  removeJobScheduler(name: string): Promise<boolean> {
    return this.#place.client.schedules(this.#place.stream).remove(name)
  }

  async setGlobalConcurrency(): Promise<never> {
    refuse("A group's limit is its consumers' option groupConcurrency.")
  }

  async addJob(): Promise<never> {
    refuse('An entry would reach every group of the stream, and not only this one. Add it with a producer.')
  }

  async empty(): Promise<never> {
    refuse("The stream's entries belong to all its groups. To have this one skip them, use feedwire seek.")
  }

  async #readFigures(): Promise<Figures | undefined> {
    const { groups, timers } = await this.#place.client.streamStats(this.#place.stream)
    const stats = groups.find(({ name }) => name === this.#group.name)
    this.#isLagExact = stats?.isLagExact ?? true
    return stats && { ...stats, timers }
  }

  /** The buttons for a whole tab leave timers alone, so with nothing else on it they would do nothing in silence. */
  async #refuseIfOnlyTimers(): Promise<void> {
    if ((await this.#place.client.timers(this.#place.stream).count()) === 0) return
    refuse("No retry is waiting. This button leaves timers alone, since they belong to all the stream's groups.")
  }
}
