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

export type Progress = { added: number, existing: number, skipped: number, 
/**
 * Those of the last batch.
 */
skippedRows: Array<SkippedRow>, 
/**
 * That of the row after all those that are counted. It ends the import.
 */
failure: Failure | null, };

export type Rows = unknown[] | null;

export type SkippedRow = { row: number, name: string, reason: string, };

export interface Asks {
  'transfer.import': { request: [number, JsonValue]; reply: number }
}

export interface Calls {
  'transfer.listUsers': { request: number; reply: number }
  'transfer.export': { request: [number, JsonValue]; reply: number }
  'transfer.nextRows': { request: number; reply: Rows }
  'transfer.addRows': { request: [number, Array<JsonValue>]; reply: Progress }
}
