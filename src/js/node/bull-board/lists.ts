// bull-board asks for jobs by their positions, and feedwire lists by cursor. So a page is reached by walking to it.
import type { JobStatus, QueueJob } from '@bull-board/api/typings/app'
import type { GroupEntry, GroupPage, GroupStats, Timer } from 'feedwire'
import { unescapeName } from './display.js'
import { entryJob, type Place, TIMER_PREFIX, timerJob } from './entries.js'
import { refuse } from './refuse.js'

const LONGEST_STEP = 1000
/** The board asks again every few seconds, so a walk must stay short. */
const DEEPEST = 10_000

export interface Figures extends GroupStats {
  timers: number
}

/** Gives the jobs from `start` up to, and without, `end`. */
type List = (start: number, end: number) => Promise<QueueJob[]>

export async function listJobs(
  place: Place,
  figures: Figures,
  status: JobStatus,
  start: number,
  end: number,
): Promise<QueueJob[]> {
  const entries = (state: GroupPage['state']): List => entriesIn(place, state)
  if (status === 'active') return entries('running')(start, end)
  if (status === 'failed') return entries('dead')(start, end)
  if (status === 'waiting') return joined(entries('held'), figures.held, unread(place))(start, end)
  if (status === 'delayed') return joined(entries('retrying'), figures.retrying, timers(place))(start, end)
  return []
}

export async function findJob(place: Place, id: string): Promise<QueueJob | undefined> {
  if (id.startsWith(TIMER_PREFIX)) {
    for await (const page of timerPages(place, DEEPEST)) {
      const timer = page.find(({ key }) => TIMER_PREFIX + key === unescapeName(id))
      if (timer) return timerJob(place, timer)
    }
  } else if (/^\d+-\d+$/.test(id)) {
    const entry = await place.client.group(place.stream, place.group).explain(id)
    if (entry.state !== 'missing') return entryJob(place, entry)
  }
  return undefined
}

export function entryPages(
  { client, stream, group }: Place,
  state: GroupPage['state'],
  most: number,
): AsyncGenerator<GroupEntry[]> {
  return pages<GroupEntry>(most, (limit, last) => client.group(stream, group).list({ state, limit, after: last?.id }))
}

function timerPages({ client, stream }: Place, most: number): AsyncGenerator<Timer[]> {
  return pages<Timer>(most, (limit, after) => client.timers(stream).list({ limit, after }))
}

function entriesIn(place: Place, state: GroupPage['state']): List {
  return async (start, end) =>
    (await from(start, entryPages(place, state, end))).map((entry) => entryJob(place, { ...entry, state }))
}

function timers(place: Place): List {
  return async (start, end) => (await from(start, timerPages(place, end))).map((timer) => timerJob(place, timer))
}

/** XRANGE gives the ids, and `explain` each one's typed message and why it waits. */
function unread(place: Place): List {
  const { client, stream, group } = place
  return async (start, end) => {
    const read = (await client.xInfoGroups(stream)).find(({ name }) => name === group)?.['last-delivered-id']
    if (read === undefined) return []
    const ids = pages<{ id: string }>(end, (COUNT, last) =>
      client.xRange(stream, `(${last?.id ?? read}`, '+', { COUNT }),
    )
    const entries = await Promise.all((await from(start, ids)).map(({ id }) => client.group(stream, group).explain(id)))
    return entries.filter(({ state }) => state === 'unread').map((entry) => entryJob(place, entry))
  }
}

/** The `length` jobs of one list, and then those of another. */
function joined(first: List, length: number, second: List): List {
  return async (start, end) => [
    ...(start < length ? await first(start, Math.min(end, length)) : []),
    ...(end > length ? await second(Math.max(0, start - length), end - length) : []),
  ]
}

async function* pages<T>(
  most: number,
  list: (limit: number, last: T | undefined) => Promise<T[]>,
): AsyncGenerator<T[]> {
  let last: T | undefined
  for (let left = most; left > 0; left -= LONGEST_STEP) {
    const page = await list(Math.min(left, LONGEST_STEP), last)
    yield page
    if (page.length < LONGEST_STEP) return
    last = page.at(-1)
  }
}

async function from<T>(start: number, all: AsyncIterable<T[]>): Promise<T[]> {
  if (start >= DEEPEST) refuse('The board shows the first 10,000 of a list. For the rest, use the feedwire command.')
  const kept: T[] = []
  let passed = 0
  for await (const page of all) {
    kept.push(...page.slice(Math.max(0, start - passed)))
    passed += page.length
  }
  return kept
}
