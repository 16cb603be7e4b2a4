// Generated from src/api by `npm run types`. Do not edit.
import type { Failure, JsonValue } from './sink.js'

export type Kind = { name: string, queue: string, level: number, keepCompleted: number | null, keepFailed: number | null, };
export type Defined = { kind: Kind, retries: number, timeout: number | null, };
export type Handle = { name: string, id: string, run?: string, };
export type Lookup = { isWhole: boolean, watches: boolean, } & Handle;
export type Action = "cancel" | "retry" | "promote" | "retryCleanup";
export type News = "changed" | "gap";
export type Handler = { hasOnFailure: boolean, };
export type CreatedWorker = { consumer: number, worker: number, concurrency: number, };
export type JobNotice = { "type": "cancelled", runs: Array<string>, } | { "type": "settled", runs: Array<[string, boolean]>, } | { "type": "stalled", queue: string, jobs: Array<[string, string, string]>, };
export type QueueStats = { isPaused: boolean, workers: number, kinds: Array<{ name: string, counts: { [key in string]: number }, deadLetters: number, }>, };
export type ListedSchedule = { job: string, name: string, timing: { cron?: string, timeZone?: string, every?: number, missed?: "skip" | "all", }, nextAt: number, };

export interface Asks {
  'job.createWorker': { request: { options: JsonValue, consumerListener: number, jobListener: number }; reply: CreatedWorker }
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
  'job.add': { request: { kinds: Array<Kind>, targets: Array<[number, JsonValue]>, whole: boolean }; reply: Array<string | Failure> }
  'job.addChildren': { request: { kind: Kind, options: JsonValue, parent: { queue: string, run: string }, prefix: string }; reply: null }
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
