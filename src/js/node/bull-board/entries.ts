// Entries and timers, in the shape of bull-board's jobs.
import type { JobState, QueueJob, QueueJobJson } from '@bull-board/api/typings/app'
import type { EntryExplanation, RedisClient, Timer } from 'feedwire'
import { abbreviate, escapeName, failureOf } from './display.js'
import { refuse } from './refuse.js'

/** The group that a queue shows. */
export interface Place {
  readonly client: RedisClient
  readonly stream: string
  readonly group: string
}

/** Keeps a timer's key apart from an entry's id. */
export const TIMER_PREFIX = 'timer:'

/** There is no tab of finished entries, so none is `completed`. */
const STATES: Record<EntryExplanation['state'], JobState> = {
  unread: 'waiting',
  held: 'waiting',
  running: 'active',
  retrying: 'delayed',
  dead: 'failed',
  done: 'unknown',
  skipped: 'unknown',
  unknown: 'unknown',
  missing: 'unknown',
}

const NO_RESULT = { progress: 0, returnvalue: undefined }

const refuseEdit = async (): Promise<never> => refuse('A message cannot be changed once it is added.')

export function entryJob({ client, stream, group: name }: Place, entry: EntryExplanation): QueueJob {
  const { id, state } = entry
  const [group, letters] = [client.group(stream, name), client.deadLetters(stream, name)]
  const expectOne = (count: number): void => {
    if (count === 0) refuse(`The entry ${id} is no longer ${state}.`)
  }
  return {
    opts: {},
    toJSON: () => describe(entry),
    getState: async () => STATES[state],
    updateData: refuseEdit,
    retry: async () => expectOne(await letters.replay(id)),
    async promote() {
      if (state !== 'retrying') refuse(`Only a waiting retry can be run early, and the entry ${id} is ${state}.`)
      expectOne(await group.retryNow(id))
    },
    async remove() {
      if (state === 'dead') expectOne(await letters.purge(id))
      else if (state === 'retrying' || state === 'held') expectOne(await group.remove(id))
      else refuse(`Only a retrying, held or dead entry can be removed, and the entry ${id} is ${state}.`)
    },
  }
}

export function timerJob({ client, stream }: Place, { key, dueAt, message, headers }: Timer): QueueJob {
  const refuseEarly = async (): Promise<never> => refuse('A timer moves only by an add with its key and replace: true.')
  return {
    opts: {},
    toJSON: () => ({
      ...NO_RESULT,
      id: TIMER_PREFIX + escapeName(key),
      name: 'timer',
      data: abbreviate(message),
      opts: { key, headers },
      // The board calls this "added", and it is when the entry will be.
      timestamp: dueAt,
      delay: 0,
      attemptsMade: 0,
      ...failureOf(undefined),
    }),
    getState: async () => 'delayed',
    updateData: refuseEdit,
    retry: refuseEarly,
    promote: refuseEarly,
    async remove() {
      if (!(await client.createProducer().cancel(stream, key))) refuse('The timer is no longer waiting.')
    },
  }
}

function describe(entry: EntryExplanation): QueueJobJson {
  const { id, state, reason, behind, headers, dueAt, failedAt, error } = entry
  const timestamp = entry.addedAt ?? Number.parseInt(id, 10)
  const delay = dueAt === undefined ? undefined : dueAt - timestamp
  return {
    ...NO_RESULT,
    id,
    name: reason ? `${state} (${reason})` : state,
    data: abbreviate(entry.message),
    // Not as `finishedOn`, from which the board works out a duration: a failed attempt's start is not kept.
    opts: { failedAt: failedAt && new Date(failedAt), reason, behind, headers, delay },
    timestamp,
    delay,
    processedOn: entry.startedAt,
    processedBy: entry.consumer,
    attemptsMade: entry.attempts ?? 0,
    ...failureOf(error),
  }
}
