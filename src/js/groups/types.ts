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

export interface GroupStats {
  name: string
  /** Entries that the group has not read. `null` where the server cannot tell, and they are too many to count. */
  lag: number | null
  /** Entries that consumers hold now. */
  pending: number
  /** Entries that wait for another delivery: retries, replays, and those that a consumer let go. */
  retrying: number
  dead: number
  /** How many consumer names the group has. */
  consumers: number
  /** Entries that stand behind an earlier one of their key, or their value's rate limit. */
  held: number
  isPaused: boolean
  /** Milliseconds since the oldest unfinished entry was added. `null` if there is none. */
  oldestAge: number | null
}

export interface StreamStats {
  length: number
  /** Messages that wait to enter the stream. */
  timers: number
  /** In the order of their names. */
  groups: GroupStats[]
}

export interface GroupPage extends DeadLetterPage {
  state: 'running' | 'retrying' | 'held' | 'dead'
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
  startedAt?: number
  /** When a retry may run. */
  dueAt?: number
  failedAt?: number
  /** That of the last attempt that failed. */
  error?: StoredError
  /** What keeps it from starting. A list gives it only for entries that stand in a line. */
  reason?: 'paused' | 'rate_limit' | 'concurrency' | 'order' | 'no_consumer'
}

export interface EntryExplanation<T = Message> extends Partial<GroupEntry<T>> {
  id: string
  state: 'unread' | 'running' | 'retrying' | 'held' | 'dead' | 'done' | 'missing'
  /** The id of the entry that holds its key. */
  behind?: string
}
