// Generated from src/api by `npm run types`. Do not edit.

export type Append = { targets: Array<Target>, 
/**
 * True for `addMany`, whose entries are refused together.
 */
whole: boolean, };

export type Appended = string | { repeats: string, } | Failure;

export type Code = "invalid_option" | "invalid_message" | "too_large" | "queue_full" | "connection_failed" | "auth_failed" | "timeout" | "outcome_unknown" | "client_closed" | "unsupported" | "server_error" | "internal_error" | "invalid_id" | "invalid_handle" | "invalid_body" | "user_exists" | "handle_taken" | "post_exists" | "self_follow" | "user_not_found" | "position_lost" | "post_not_found" | "space_not_found" | "space_exists" | "forbidden" | "invalid_cursor" | "cursor_expired" | "group_not_found" | "group_in_use" | "sink_out_of_order" | "key_not_found" | "value_changed" | "invalid_entity" | "invalid_query" | "index_missing";

export type Death = { error: string, attempts: number, failedAt: number, details: string | null, };

export type Definition = { cron?: string, timeZone?: string, 
/**
 * In milliseconds.
 */
every?: number, missed?: Missed, };

export type EntryStatuses = { 
/**
 * Each with its id.
 */
facts: Array<[string, Facts]>, 
/**
 * The id to go on after and how many more are wanted, if the page has stopped early.
 */
rest: [string, number] | null, };

export type Facts = { state: State, reason: Reason | null, behind: string | null, attempts: number | null, consumer: string | null, 
/**
 * Only where the entry's id does not tell it.
 */
addedAt: string | null, startedAt: string | null, dueAt: string | null, failedAt: string | null, 
/**
 * A dead letter's text.
 */
error: string | null, 
/**
 * The last error, as the JSON that its consumer wrote.
 */
details: string | null, };

export type Failure = { code: Code, 
/**
 * Names the cause and the remedy, and never holds a password.
 */
message: string, 
/**
 * Whether the same call is safe to make again, and may then succeed.
 */
retryable: boolean, };

export type GroupOf = { stream: string, group: string, };

export type GroupStats = { name: string, 
/**
 * Entries that the group has not read.
 */
lag: number, 
/**
 * False where they are too many to count, and `lag` is a lower bound.
 */
isLagExact: boolean, 
/**
 * Entries that consumers hold: the pending list, and the leased.
 */
pending: number, 
/**
 * Entries that wait for another delivery.
 */
retrying: number, dead: number, consumers: number, 
/**
 * Entries that were read, and wait for their key, their value's rate limit or a free consumer.
 */
held: number, isPaused: boolean, 
/**
 * In milliseconds, of the oldest entry that is not finished.
 */
oldestAge: number | null, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Letters = { deaths: Array<Death>, 
/**
 * What to ask for next, if the page may have stopped early.
 */
rest: RestOfPage | null, };

export type ListedSchedule = { name: string, definition: Definition, nextAt: number, };

export type ListedTimers = { timers: Array<[string, number]>, 
/**
 * How many more were asked for. A page of large messages stops early.
 */
rest: number, };

export type Marks = { consumer: string, 
/**
 * Each id with the milliseconds for which its handler has run.
 */
running: Array<[string, number]>, ended: Array<string>, 
/**
 * Every slot has a handler that is marked, so what else the consumer holds has not started.
 */
isFull: boolean, };

export type Missed = "skip" | "all";

export type Reason = "paused" | "rate_limit" | "concurrency" | "order" | "no_consumer";

export type Removal = { of: GroupOf, 
/**
 * `None` for all.
 */
ids: Array<string> | null, replays: boolean, };

export type RestOfPage = { after: string, limit: number, };

export type State = "unread" | "running" | "retrying" | "held" | "dead" | "done" | "skipped" | "unknown" | "missing";

export type StreamStats = { length: number, timers: number, 
/**
 * Timers and schedules that are due, and the milliseconds for which the first has been.
 */
overdueTimers: number, overdueAge: number | null, 
/**
 * In milliseconds, of the first entry of a stream that has no group.
 */
oldestAge: number | null, groups: Array<GroupStats>, };

export type Target = { stream: string, maxLen: number | null, options: JsonValue, };

export interface Asks {
  'stream.producerMaxLen': { request: JsonValue; reply: number | null }
  'stream.runTimers': { request: Array<string>; reply: number }
}

export interface Calls {
  'stream.append': { request: Append; reply: Array<Appended> }
  'stream.listEntries': { request: [GroupOf, JsonValue]; reply: EntryStatuses }
  'stream.explain': { request: [GroupOf, string]; reply: EntryStatuses }
  'stream.retryNow': { request: [GroupOf, Array<string> | null]; reply: number }
  'stream.removeEntries': { request: [GroupOf, Array<string>]; reply: number }
  'stream.setPaused': { request: [GroupOf, boolean]; reply: null }
  'stream.seek': { request: [GroupOf, string]; reply: null }
  'stream.seekTime': { request: [GroupOf, number]; reply: null }
  'stream.destroyGroup': { request: GroupOf; reply: boolean }
  'stream.markRunning': { request: [GroupOf, Marks]; reply: boolean }
  'stream.cancelTimer': { request: [string, JsonValue]; reply: boolean }
  'stream.countTimers': { request: string; reply: number }
  'stream.listTimers': { request: [string, JsonValue]; reply: ListedTimers }
  'stream.stopTimers': { request: [number, number]; reply: null }
  'stream.setSchedule': { request: [string, JsonValue, JsonValue]; reply: null }
  'stream.removeSchedule': { request: [string, JsonValue]; reply: boolean }
  'stream.listSchedules': { request: string; reply: Array<ListedSchedule> }
  'stream.stats': { request: string; reply: StreamStats }
  'stream.trimAcknowledged': { request: string; reply: number }
  'stream.countLetters': { request: GroupOf; reply: number }
  'stream.listLetters': { request: [GroupOf, JsonValue]; reply: Letters }
  'stream.removeLetters': { request: Removal; reply: number }
  'stream.exists': { request: string; reply: boolean }
  'stream.groupExists': { request: GroupOf; reply: boolean }
  'stream.createGroup': { request: [GroupOf, string]; reply: null }
}
