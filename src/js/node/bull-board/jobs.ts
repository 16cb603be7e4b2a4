// A job, in the shape that bull-board shows.
import type { QueueJob, QueueJobJson, JobStatus as Tab } from '@bull-board/api/typings/app'
import type { JobQueue, JobState } from 'feedwire'
import type { AnyStatus } from '../job-words.js'
import { abbreviate, escapeName, failureOf, unescapeName } from './display.js'
import { refuse } from './refuse.js'

/** The tab of each state, in the order of the tabs and of the states on each. */
export const TABS: Record<JobState, Tab> = {
  running: 'active',
  waiting: 'waiting',
  sleeping: 'waiting-children',
  completed: 'completed',
  failed: 'failed',
  cancelled: 'failed',
  expired: 'failed',
  retrying: 'delayed',
  delayed: 'delayed',
}

/**
 * The board knows a job by one text, so that has its name too. Once a job has ended, a later one may take its id, and
 * a button on the old job's card must not reach the new one. So an ended job's text also has the time of its end.
 */
function boardIdOf({ name, id, endedAt }: AnyStatus): string {
  return [escapeName(name), escapeName(id), endedAt ?? []].flat().join('|')
}

export async function findStatus(queue: JobQueue, boardId: string): Promise<AnyStatus | undefined> {
  const [name, id, endedAt] = boardId.split('|').map(unescapeName)
  const status = name && id ? await queue.job(name, id).status() : null
  return status && (endedAt === undefined || boardIdOf(status) === boardId) ? status : undefined
}

export function boardJob(queue: JobQueue, status: AnyStatus): QueueJob {
  const { name, id, state } = status
  const job = queue.job(name, id)
  return {
    opts: {},
    toJSON: () => describe(status),
    getState: async () => TABS[state],
    updateData: async () => refuse("A job's input cannot be changed here. Add it again with ifExists: 'replace'."),
    async retry() {
      if (!(await job.retry())) refuse(`The job ${id} is no longer ${state}.`)
    },
    async promote() {
      if (!(await job.promote())) refuse('Only a delayed or retrying job can be run early.')
    },
    async remove() {
      if (!(await job.cancel())) refuse(KEPT)
    },
  }
}

export const KEPT = 'A job that has ended stays until its keep has passed, and then goes by itself.'

function describe(status: AnyStatus): QueueJobJson {
  const { name, state, reason, priority, tenant, addedAt, dueAt, startedAt, endedAt } = status
  const isToldByTab = state === 'running' || state === 'waiting' || state === 'completed'
  const notes = [!isToldByTab && state, reason, priority !== 'normal' && `${priority} priority`].filter(Boolean)
  const delay = TABS[state] === 'delayed' && dueAt !== undefined ? dueAt - addedAt : undefined
  return {
    id: boardIdOf(status),
    name: notes.length > 0 ? `${name} (${notes.join(', ')})` : name,
    data: abbreviate(status.input),
    // The board shows a group's id as a badge.
    opts: { state, reason, priority, delay, group: tenant === undefined ? undefined : { id: tenant } },
    progress: abbreviate(status.progress) ?? 0,
    returnvalue: abbreviate(status.output),
    timestamp: addedAt,
    delay,
    processedOn: startedAt,
    // With no start, the board would measure a duration from 1970.
    finishedOn: startedAt === undefined ? undefined : endedAt,
    attemptsMade: status.attempts,
    ...failureOf(status.error),
  }
}
