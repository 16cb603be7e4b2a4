import type { StoredError } from '../stream/stored-error.js'
import type { Message } from '../stream/types.js'

export interface DeadLetter<T = Message> {
  /** The original entry's id. */
  id: string
  message: T
  /** Only if it was added with any. */
  headers?: Readonly<Record<string, string>>
  /** What the last attempt threw, as text. `'stalled'` if the entry kept outliving its consumers. */
  error: string
  /** Where it had them. */
  stack?: string
  cause?: string
  attempts: number
  /** Epoch milliseconds, on the server's clock. */
  failedAt: number
}

export interface DeadLetterPage {
  /** From 1 to 1,000. Default 100. */
  limit?: number | undefined
  /** The id of the last letter of the page before. */
  after?: string | undefined
}

/** Each unfinished entry is in one of the five counts, and `group.list` gives the entries of each. */
export interface GroupStats {
  name: string
  /** Entries that the group has not read. */
  lag: number
  /** False if there are too many to count, and so at least `lag`. */
  isLagExact: boolean
  /** Entries that consumers hold now, running or prefetched. */
  pending: number
  /** Entries that wait for another delivery: retries, replays, and those that a consumer let go. */
  retrying: number
  /** Entries that were read under `orderBy` or a limit, and wait for their key, their rate limit or a free consumer. */
  held: number
  dead: number
  /** How many consumer names the group has. */
  consumers: number
  isPaused: boolean
  /** Milliseconds since the oldest unfinished entry was added. `null` if there is none. */
  oldestAge: number | null
}

export interface StreamStats {
  length: number
  /** Messages that wait to enter the stream. */
  timers: number
  /** How many timers and schedules are due, and have not been moved into the stream. */
  overdueTimers: number
  /** Milliseconds since the first of those was due. `null` if there is none. */
  overdueAge: number | null
  /** For a stream with no group, the milliseconds since its first entry was added. Otherwise `null`. */
  oldestAge: number | null
  /** In the order of their names. */
  groups: GroupStats[]
}

export interface GroupPage extends DeadLetterPage {
  /** `'running'` is all that consumers hold, whether or not a handler has started. */
  state: 'unread' | 'running' | 'retrying' | 'held' | 'dead'
  /** How many entries to pass over first. `after` is quicker, and is not upset by entries that come and go. */
  offset?: number | undefined
}

/** Times are epoch milliseconds, on the server's clock. */
export interface GroupEntry<T = Message> {
  id: string
  /** Absent only if someone has trimmed or deleted the entry. */
  message: T
  headers?: Readonly<Record<string, string>>
  /** How many have begun, a running one included. */
  attempts: number
  /** The name of the consumer that has it. */
  consumer?: string
  /** Only where the id does not tell it, as in a sink's stream. */
  addedAt?: number
  /** Known once its handler has run for a second or two. Without it, a running entry may be only prefetched. */
  startedAt?: number
  /** When a retry may run. */
  dueAt?: number
  failedAt?: number
  /** That of the last attempt that failed. */
  error?: StoredError
  /** What keeps it from starting. A list gives only `'order'` and `'rate_limit'`, for held entries. */
  reason?: 'paused' | 'rate_limit' | 'concurrency' | 'order' | 'no_consumer'
}

export interface EntryExplanation<T = Message> extends Partial<GroupEntry<T>> {
  id: string
  /**
   * Beside the states that can be listed: `'done'` if it has succeeded or was acknowledged, `'skipped'` if it was purged,
   * removed or passed over, `'unknown'` if the group no longer knows which, and `'missing'` if the stream does not have it.
   */
  state: GroupPage['state'] | 'done' | 'skipped' | 'unknown' | 'missing'
  /** The id of the entry that holds its key. */
  behind?: string
}
