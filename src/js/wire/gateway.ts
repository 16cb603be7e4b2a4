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

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type LogLine = { "type": "failure", kind: string, error: Failure, } | { "type": "warning", kind: string, message: string, };

export interface Asks {
  'gateway.release': { request: number; reply: null }
  'gateway.closeTimeout': { request: JsonValue; reply: number }
}

export interface Calls {
  'gateway.drain': { request: number; reply: null }
}

export interface Notices {
  'gateway.failure': { request: null; reply: Failure }
  'gateway.log': { request: null; reply: LogLine }
}
