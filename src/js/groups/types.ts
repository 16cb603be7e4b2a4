import type { StoredError } from '../stream/stored-error.js'
import type { Message } from '../stream/types.js'

export interface DeadLetter<T = Message> {
  /** The original entry's id. */
  id: string
  message: T
  /** The entry's headers, if it had any. */
  headers?: Readonly<Record<string, string>>
  /**
   * The message of the last attempt's error, up to 4,096 characters. It is `'stalled'` if the entry was taken over too
   * often.
   */
  error: string
  /** The error's stack, if it had one. */
  stack?: string
  /** The error's causes as text, if it had any. */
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
  /** False if the backlog is too long to count, in which case `lag` is a lower bound. */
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
  /** `'running'` covers every entry that a consumer has, whether or not its handler has started. */
  state: 'unread' | 'running' | 'retrying' | 'held' | 'dead'
  /** How many entries to skip. Prefer `after`, which is faster, and stays right while entries come and go. */
  offset?: number | undefined
}

/** Times are epoch milliseconds, on the server's clock. */
export interface GroupEntry<T = Message> {
  id: string
  /** Absent only if someone has trimmed or deleted the entry. */
  message: T
  headers?: Readonly<Record<string, string>>
  /** How many attempts have begun, including one that is running. */
  attempts: number
  /** The name of the consumer that has it. */
  consumer?: string
  /** When it was added. It is present only if the id is not a time, as in a sink's stream. */
  addedAt?: number
  /**
   * When its handler started, which is known a second or two later. A running entry without it may only have been read
   * ahead.
   */
  startedAt?: number
  /** When a retry may run. */
  dueAt?: number
  failedAt?: number
  /** The error of the last attempt that failed. */
  error?: StoredError
  /** What keeps it from starting. A list gives only `'order'` and `'rate_limit'`, for held entries. */
  reason?: 'paused' | 'rate_limit' | 'concurrency' | 'order' | 'no_consumer'
}

export interface EntryExplanation<T = Message> extends Partial<GroupEntry<T>> {
  id: string
  /**
   * An unfinished entry has one of the states of `list`. A finished one is `'done'` if it succeeded, `'skipped'` if it
   * was purged, removed or passed by a `seek`, and `'unknown'` if the group no longer knows which. It is `'missing'` if
   * the stream does not have it.
   */
  state: GroupPage['state'] | 'done' | 'skipped' | 'unknown' | 'missing'
  /** Under `orderBy`, the id of the earlier entry that this one waits for. */
  behind?: string
}
