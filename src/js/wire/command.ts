// Generated from src/api by `npm run types`. Do not edit.

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type TailOf = { runner: number, stream: string, };

export interface Asks {
  'command.open': { request: null; reply: number }
  'command.interrupt': { request: number; reply: null }
  'command.scanEpoch': { request: [number, Array<number> | null]; reply: string }
  'command.tailOpen': { request: [TailOf, string]; reply: number }
  'command.tailStop': { request: number; reply: null }
}

export interface Calls {
  'command.run': { request: number; reply: null }
  'command.transact': { request: number; reply: null }
  'command.streams': { request: null; reply: Array<string> }
  'command.tailStart': { request: [TailOf, JsonValue]; reply: string }
  'command.tailNext': { request: number; reply: null }
}
