// The lists on each of a group's tabs.
import type { QueueJob, JobStatus as Tab } from '@bull-board/api/typings/app'
import type { GroupPage, GroupStats, Timer } from 'feedwire'
import { unescapeName } from './display.js'
import { entryJob, type Place, TIMER_PREFIX, timerJob } from './entries.js'
import { type List, MAX_PAGE } from './paging.js'

export interface Figures extends GroupStats {
  timers: number
}

export const TABS = ['active', 'waiting', 'delayed', 'failed'] as const satisfies Tab[]

/** A tab's count and its pages both come from here, so that they agree. */
export function listsOn(tab: Tab, place: Place, figures: Figures): List<QueueJob>[] {
  const { pending, held, lag, retrying, dead } = figures
  if (tab === 'active') return [entries(place, 'running', pending)]
  if (tab === 'waiting') return [entries(place, 'held', held), entries(place, 'unread', lag)]
  if (tab === 'delayed') return [entries(place, 'retrying', retrying), timers(place, figures.timers)]
  return tab === 'failed' ? [entries(place, 'dead', dead)] : []
}

function entries(place: Place, state: GroupPage['state'], length: number): List<QueueJob> {
  const group = place.client.group(place.stream, place.group)
  const read = async (offset: number, limit: number) =>
    (await group.list({ state, offset, limit })).map((entry) => entryJob(place, { ...entry, state }))
  return { length, read }
}

function timers(place: Place, length: number): List<QueueJob> {
  const read = async (offset: number, limit: number) =>
    (await place.client.timers(place.stream).list({ offset, limit })).map((timer) => timerJob(place, timer))
  return { length, read }
}

export async function findJob(place: Place, id: string): Promise<QueueJob | undefined> {
  if (id.startsWith(TIMER_PREFIX)) return findTimer(place, unescapeName(id.slice(TIMER_PREFIX.length)))
  if (!/^\d+-\d+$/.test(id)) return undefined
  const entry = await place.client.group(place.stream, place.group).explain(id)
  return entry.state === 'missing' ? undefined : entryJob(place, entry)
}

async function findTimer(place: Place, key: string): Promise<QueueJob | undefined> {
  const waiting = place.client.timers(place.stream)
  for await (const page of pages<Timer>((limit, after) => waiting.list({ limit, after }))) {
    const timer = page.find((timer) => timer.key === key)
    if (timer) return timerJob(place, timer)
  }
  return undefined
}

/** A whole list, in pages that each follow the last item so far. */
export async function* pages<T>(list: (limit: number, last: T | undefined) => Promise<T[]>): AsyncGenerator<T[]> {
  for (let last: T | undefined; ; ) {
    const page = await list(MAX_PAGE, last)
    yield page
    if (page.length < MAX_PAGE) return
    last = page.at(-1)
  }
}
