// Generated from src/api by `npm run types`. Do not edit.

export type Code = "invalid_option" | "invalid_message" | "too_large" | "queue_full" | "connection_failed" | "auth_failed" | "timeout" | "outcome_unknown" | "client_closed" | "unsupported" | "server_error" | "internal_error" | "invalid_id" | "invalid_handle" | "invalid_body" | "user_exists" | "handle_taken" | "post_exists" | "self_follow" | "user_not_found" | "position_lost" | "post_not_found" | "space_not_found" | "space_exists" | "forbidden" | "invalid_cursor" | "cursor_expired" | "group_not_found" | "group_in_use" | "sink_out_of_order" | "key_not_found" | "value_changed" | "invalid_entity" | "invalid_query" | "index_missing";

export type Failure = { code: Code, 
/**
 * Names the cause and the remedy, and never holds a password.
 */
message: string, 
/**
 * Whether the same call is safe to make again, and may then succeed.
 */
retryable: boolean, };

export type InvalidMessage = { offset: string, reason: string, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Outcome = { tally: Tally, failure: Failure | null, 
/**
 * The source takes no writes until `sink.reopen`.
 */
hasClosedSource: boolean, };

export type Tally = { written: number, duplicates: number, invalid: Array<InvalidMessage>, retries: number, };

export interface Asks {
  'sink.open': { request: JsonValue; reply: number }
  'sink.keyFor': { request: [number, JsonValue]; reply: string }
  'sink.invalidKeyFor': { request: [number, JsonValue]; reply: string }
  'sink.reopen': { request: [number, JsonValue]; reply: null }
}

export interface Calls {
  'sink.write': { request: [number, JsonValue, string | null]; reply: Outcome }
}
