export type * from './aliases.js'
export { type Batch, type CommandList, MultiErrorReply, type ReplyPairs } from './batch.js'
export { commandOptions } from './command-options.js'
export type { SortOptions } from './families/keys.js'
export type { KeyScanOptions, ScanOptions } from './families/scans.js'
export type { CommandDefinition, EvalOptions } from './families/scripts.js'
export type { ZAddOptions, ZRangeOptions } from './families/sorted-sets.js'
export type {
  XAddOptions,
  XClaimOptions,
  XReadGroupOptions,
  XReadOptions,
  XReadStreams,
  XTrimOptions,
} from './families/stream-options.js'
export type {
  ConsumerInfo,
  GroupInfo,
  PendingEntry,
  PendingSummary,
  StreamEntries,
  StreamEntry,
  StreamInfo,
} from './families/stream-replies.js'
export type { GetExOptions, SetOptions } from './families/strings.js'
export type { ScoredMember } from './replies.js'
export type { RedisKey, RedisValue } from './row.js'
export type { ScanIteratorOptions, ScanStream, ScanStreamOptions } from './scanning.js'
export type { TailOptions } from './tail.js'
