// Generated from src/api by `npm run types`. Do not edit.

export type Code = "invalid_option" | "invalid_message" | "too_large" | "queue_full" | "connection_failed" | "auth_failed" | "timeout" | "outcome_unknown" | "client_closed" | "unsupported" | "server_error" | "internal_error" | "invalid_id" | "invalid_handle" | "invalid_body" | "user_exists" | "handle_taken" | "post_exists" | "self_follow" | "user_not_found" | "position_lost" | "post_not_found" | "space_not_found" | "space_exists" | "forbidden" | "invalid_cursor" | "cursor_expired" | "group_not_found" | "group_in_use" | "sink_out_of_order" | "key_not_found" | "value_changed" | "invalid_entity" | "invalid_query" | "index_missing";

export type Create = { options: JsonValue, groupName: string | null, clientName: string | null, listener: number, };

export type Created = { handle: number, group: string, name: string, concurrency: number, retries: number, handlerTimeout: number | null, isRateLimited: boolean, };

export type FailedAttempt = { ticket: number, error: string, 
/**
 * Its name, stack and cause, as JSON.
 */
details?: string, isFatal: boolean, 
/**
 * Its whole batch failed, so the fault may be another entry's.
 */
isShared: boolean, 
/**
 * The milliseconds that a `retryTime` function has asked for.
 */
retryAfter: number | null, 
/**
 * Set for a `RetryLater`, which is no failure.
 */
later: Later | null, };

export type Failure = { code: Code, 
/**
 * Names the cause and the remedy, and never holds a password.
 */
message: string, 
/**
 * Whether the same call is safe to make again, and may then succeed.
 */
retryable: boolean, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Later = { 
/**
 * In milliseconds.
 */
after: number, pausesGroup: boolean, };

export type Notice = { "type": "entries", stream: string, firstTicket: number, again: Array<Redelivery | null>, prefetches: Array<number>, } | { "type": "prefetchesBroken", prefetches: Array<number>, } | { "type": "keyMissing", stream: string, option: string, path: string, } | { "type": "batch", stream: string, firstTicket: number, again: Array<Redelivery | null>, } | { "type": "settled", verdicts: Array<[number, Array<number> | null]>, } | { "type": "revoked", tickets: Array<number>, } | { "type": "recall", waited: number, } | { "type": "ping" } | { "type": "handBack", stream: string, } | { "type": "abort" } | { "type": "entryLost", stream: string, id: string, } | { "type": "groupRecreated", stream: string, } | { "type": "lettersDropped", stream: string, count: number, } | { "type": "fault", error: Failure, } | { "type": "health", isHealthy: boolean, };

export type Outcomes = { handle: number, started: Array<number>, failed: Array<FailedAttempt>, unstarted: Array<number>, };

export type Redelivery = { attempt: number, at: number, 
/**
 * It has stalled too often, and is to be reported as failed without being run.
 */
isGivenUp: boolean, };

export interface Asks {
  'consumer.create': { request: Create; reply: Created }
  'consumer.retryWait': { request: [string, JsonValue]; reply: number }
  'consumer.pong': { request: number; reply: null }
  'consumer.checkId': { request: string; reply: null }
}

export interface Calls {
  'consumer.listen': { request: [number, Array<JsonValue>]; reply: null }
  'consumer.drain': { request: [number, JsonValue]; reply: null }
  'consumer.report': { request: Outcomes; reply: null }
  'consumer.dismiss': { request: [number, string, string]; reply: null }
  'consumer.close': { request: [number, number]; reply: null }
}

export interface Notices {
  'consumer.notice': { request: null; reply: Notice }
}
