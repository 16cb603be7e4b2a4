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

export type LinkEvent = { "type": "connect" } | { "type": "ready" } | { "type": "reconnecting" } | { "type": "error", error: Failure, };

export type LoginAnswer = { 
/**
 * The number that came with the question.
 */
handle: number, username: string | null, password: string | null, 
/**
 * What went wrong, if the function gave no login.
 */
failure: string | null, };

export type Open = { options: JsonValue, listener: number, 
/**
 * Asked for a login on each connect, if the user gave a function for it.
 */
loginListener: number | null, 
/**
 * Asked when to try again after each failure to connect, if the user gave a strategy.
 */
retryListener: number | null, 
/**
 * Shared by a client and its duplicates, so that they find the same private memory engine.
 */
family: string | null, };

export type Opened = { family: string, 
/**
 * Where the client connects, without credentials.
 */
address: string, keyPrefix: string, groupName: string | null, clientName: string | null, lazyConnect: boolean | null, };

export type RetryAnswer = "asUsual" | { "afterMs": number } | "never";

export type RetryQuestion = { handle: number, failures: number, cause: Failure, };

export interface Asks {
  'client.tookTurn': { request: number; reply: null }
  'client.login': { request: LoginAnswer; reply: null }
  'client.retry': { request: [number, RetryAnswer]; reply: null }
  'client.open': { request: Open; reply: Opened }
  'client.trust': { request: string; reply: null }
}

export interface Calls {
  'client.advanceTime': { request: [JsonValue, number]; reply: null }
  'client.connect': { request: null; reply: null }
}

export interface Notices {
  'client.turnWanted': { request: null; reply: number }
  'client.loginWanted': { request: null; reply: number }
  'client.retryWanted': { request: null; reply: RetryQuestion }
  'client.event': { request: null; reply: LinkEvent }
}
