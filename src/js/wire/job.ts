// Generated from src/api by `npm run types`. Do not edit.

export type Action = "cancel" | "retry" | "promote" | "retryCleanup";

export type Add = { kinds: Array<Kind>, 
/**
 * Each is the place of a kind, and the options of `add`.
 */
targets: Array<[number, JsonValue]>, 
/**
 * True for `addMany`, where one bad option refuses all.
 */
whole: boolean, };

export type Added = string | Failure;

export type Children = { kind: Kind, options: JsonValue, parent: Parent, prefix: string, };

export type Code = "invalid_option" | "invalid_message" | "too_large" | "queue_full" | "connection_failed" | "auth_failed" | "timeout" | "outcome_unknown" | "client_closed" | "unsupported" | "server_error" | "internal_error" | "invalid_id" | "invalid_handle" | "invalid_body" | "user_exists" | "handle_taken" | "post_exists" | "self_follow" | "user_not_found" | "position_lost" | "post_not_found" | "space_not_found" | "space_exists" | "forbidden" | "invalid_cursor" | "cursor_expired" | "group_not_found" | "group_in_use" | "sink_out_of_order" | "key_not_found" | "value_changed" | "invalid_entity" | "invalid_query" | "index_missing";

export type CreateWorker = { options: JsonValue, 
/**
 * For `consumer.notice`, and for `job.notice`.
 */
consumerListener: number, jobListener: number, };

export type CreatedWorker = { consumer: number, worker: number, concurrency: number, };

export type Defined = { kind: Kind, retries: number, timeout: number | null, };

export type Definition = { cron?: string, timeZone?: string, 
/**
 * In milliseconds.
 */
every?: number, missed?: Missed, };

export type Failure = { code: Code, 
/**
 * Names the cause and the remedy, and never holds a password.
 */
message: string, 
/**
 * Whether the same call is safe to make again, and may then succeed.
 */
retryable: boolean, };

export type Handle = { name: string, id: string, run?: string, };

export type Handler = { hasOnFailure: boolean, };

export type JobNotice = { "type": "cancelled", runs: Array<string>, } | { "type": "settled", runs: Array<[string, boolean]>, } | { "type": "stalled", queue: string, jobs: Array<[string, string, string]>, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Kind = { name: string, queue: string, 
/**
 * Its priority, from 1 for the highest.
 */
level: number, 
/**
 * In milliseconds. `None` leaves it to the scripts, which keeps records small.
 */
keepCompleted: number | null, keepFailed: number | null, };

export type KindStats = { name: string, counts: { [key in string]: number }, deadLetters: number, };

export type ListedSchedule = { job: string, name: string, timing: Definition, nextAt: number, };

export type Lookup = { 
/**
 * With its input, progress and steps.
 */
isWhole: boolean, 
/**
 * From now on its changes are events.
 */
watches: boolean, name: string, id: string, run?: string, };

export type Missed = "skip" | "all";

export type News = "changed" | "gap";

export type Parent = { queue: string, run: string, };

export type QueueStats = { isPaused: boolean, workers: number, kinds: Array<KindStats>, };

export interface Asks {
  'job.createWorker': { request: CreateWorker; reply: CreatedWorker }
  'job.retryWait': { request: [JsonValue, number, number | null]; reply: number | null }
  'job.stepWait': { request: [string, JsonValue]; reply: number }
  'job.stepTime': { request: [string, JsonValue]; reply: number }
  'job.newPrefix': { request: null; reply: string }
  'job.define': { request: JsonValue; reply: Defined }
  'job.checkText': { request: [string, JsonValue]; reply: string }
  'job.queueName': { request: JsonValue; reply: string }
  'job.resultTimeout': { request: JsonValue; reply: number | null }
  'job.follow': { request: [string, boolean, number]; reply: number }
}

export interface Calls {
  'job.start': { request: [number, number, { [key in string]: { [key in string]: Handler } }]; reply: null }
  'job.report': { request: [number, Array<number>, Array<number>]; reply: null }
  'job.write': { request: string; reply: null }
  'job.readSteps': { request: [string, string]; reply: null }
  'job.add': { request: Add; reply: Array<Added> }
  'job.addChildren': { request: Children; reply: null }
  'job.read': { request: [string, Array<Lookup>]; reply: null }
  'job.list': { request: [string, string, JsonValue]; reply: string | null }
  'job.listQueue': { request: [string, JsonValue, boolean]; reply: null }
  'job.stats': { request: string; reply: QueueStats }
  'job.setPaused': { request: [string, boolean]; reply: null }
  'job.act': { request: [string, Handle, Action]; reply: boolean }
  'job.send': { request: [string, Handle, JsonValue]; reply: string }
  'job.schedule': { request: [Kind, JsonValue, JsonValue]; reply: null }
  'job.unschedule': { request: [Kind, JsonValue]; reply: boolean }
  'job.schedules': { request: string; reply: Array<ListedSchedule> }
}

export interface Notices {
  'job.notice': { request: null; reply: JobNotice }
  'job.news': { request: null; reply: News }
}
