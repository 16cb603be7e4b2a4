import { type ArrayRule, checkOptions, isKeyword, restAt } from '../arguments.js'
import { blocking } from '../command-options.js'
import { toRecord } from '../replies.js'
import {
  as,
  type Form,
  flattened,
  type Keyword,
  knownOptionWords,
  listed,
  type Numeric,
  type OneOrMany,
  type Optional,
  optional,
  optionWords,
  plain,
  type RedisKey,
  type RedisValue,
  shaped,
  type Words,
  withFields,
  worded,
} from '../row.js'
import {
  addWords,
  claimWords,
  type DeletionPolicy,
  readWords,
  trimWords,
  type XAddOptions,
  type XClaimOptions,
  type XReadGroupOptions,
  type XReadOptions,
  type XReadStreams,
  type XSetIdOptions,
  type XTrimOptions,
} from './stream-options.js'
import {
  type AutoClaimed,
  type ConsumerInfo,
  type GroupInfo,
  type RawAutoClaimed,
  type RawEntry,
  type RawPendingEntry,
  type RawPendingSummary,
  type RawStreams,
  type StreamEntry,
  toEntries,
  toPendingEntry,
  toPendingSummary,
  toStreamInfo,
  toStreams,
} from './stream-replies.js'

export type RangeForm = Form<
  | [key: RedisKey, from: RedisValue, to: RedisValue]
  | [key: RedisKey, from: RedisValue, to: RedisValue, countWord: Keyword<'COUNT'>, count: Numeric],
  RawEntry[]
>
export type ClaimArgs = [key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: Numeric]

function add(...flags: string[]) {
  return (key: RedisKey, id: RedisKey, message: Readonly<Record<string, RedisValue>>, options?: XAddOptions) =>
    withFields(
      options || flags.length > 0 ? ['XADD', key, ...flags, ...addWords(options ?? {}), id] : ['XADD', key, id],
      message,
    )
}

function range(name: string) {
  return (key: RedisKey, from: RedisKey, to: RedisKey, options?: Optional<{ COUNT: number }>): unknown[] => {
    return [name, key, from, to, ...knownOptionWords(options, 'COUNT')]
  }
}

function claim(...flags: string[]) {
  return (
    key: RedisKey,
    group: RedisKey,
    consumer: RedisKey,
    minIdleTime: number,
    ids: OneOrMany<RedisKey>,
    options?: XClaimOptions,
  ) => flattened(['XCLAIM', key, group, consumer, minIdleTime], [ids, claimWords(options), flags])
}

function autoClaim(...flags: string[]) {
  return (
    key: RedisKey,
    group: RedisKey,
    consumer: RedisKey,
    minIdleTime: number,
    start: RedisKey,
    options?: Optional<{ COUNT: number }>,
  ): unknown[] => [
    'XAUTOCLAIM',
    key,
    group,
    consumer,
    minIdleTime,
    start,
    ...knownOptionWords(options, 'COUNT'),
    ...flags,
  ]
}

function placeGroup<Options extends Optional<{ MKSTREAM: boolean; ENTRIESREAD: number }>>(
  action: string,
  ...names: (keyof Options)[]
) {
  return (key: RedisKey, group: RedisKey, id: RedisKey, options?: Options): unknown[] => {
    return ['XGROUP', action, key, group, id, ...knownOptionWords(options, ...names)]
  }
}

function changeConsumer(action: string) {
  return (key: RedisKey, group: RedisKey, consumer: RedisKey): unknown[] => ['XGROUP', action, key, group, consumer]
}

function removalWords(ids: OneOrMany<RedisKey>, policy: DeletionPolicy | undefined): unknown[] {
  const all = [ids].flat()
  return [...optional(policy), 'IDS', all.length, ...all]
}

/** One array may hold all of XADD's words, or all of the fields, which follow the id. */
const holdsFields: ArrayRule = (args, at) => {
  if (at === 0 || at !== args.length - 1) return false
  let id = 1
  for (;;) {
    if (isKeyword(args[id], /^(nomkstream|keepref|delref|acked)$/i)) id += 1
    else if (isKeyword(args[id], /^idmp$/i)) id += 3
    else if (isKeyword(args[id], /^(maxlen|minid|limit|idmpauto)$/i)) id += isKeyword(args[id + 1], /^[=~]$/) ? 3 : 2
    else return at <= id + 1
  }
}

/** The keys and the ids of a read, whose options begin at `start`. */
function holdsStreams(start: number): ArrayRule {
  return (args, at) => restAt(start)(args, at) || args.slice(start, at).some((arg) => isKeyword(arg, /^streams$/i))
}

export const both = {
  xLen: plain<Form<[key: RedisKey], number>>('XLEN'),
  xAck: listed<Form<[key: RedisKey, group: RedisKey, ...ids: Words], number>>('XACK', 2),
  xDel: listed<Form<[key: RedisKey, ...ids: Words], number>>('XDEL', 1),
}

export const nodeRedis = {
  xAdd: shaped(add(), as<string>()),
  xAddNoMkStream: shaped(add('NOMKSTREAM'), as<string | null>()),
  xRange: shaped(range('XRANGE'), toEntries),
  xRevRange: shaped(range('XREVRANGE'), toEntries),
  xRead: blocking(
    shaped((streams: XReadStreams, options?: XReadOptions) => ['XREAD', ...readWords(streams, options)], toStreams),
  ),
  xReadGroup: blocking(
    shaped((group: RedisKey, consumer: RedisKey, streams: XReadStreams, options?: XReadGroupOptions) => {
      return ['XREADGROUP', 'GROUP', group, consumer, ...readWords(streams, options, 'CLAIM', 'NOACK')]
    }, toStreams),
  ),
  xPending: shaped((key: RedisKey, group: RedisKey) => ['XPENDING', key, group], toPendingSummary),
  xPendingRange: shaped(
    (
      key: RedisKey,
      group: RedisKey,
      start: RedisKey,
      end: RedisKey,
      count: number,
      options?: Optional<{ IDLE: number; consumer: RedisKey }>,
    ) => {
      checkOptions(options, 'IDLE', 'consumer')
      return [
        'XPENDING',
        key,
        group,
        ...optionWords(options, 'IDLE'),
        start,
        end,
        count,
        ...optional(options?.consumer),
      ]
    },
    (entries: RawPendingEntry[]) => entries.map(toPendingEntry),
  ),
  xClaim: shaped(claim(), toEntries),
  xClaimJustId: shaped(claim('JUSTID'), as<string[]>()),
  xAutoClaim: shaped(
    autoClaim(),
    ([nextId, entries, deletedMessages]: RawAutoClaimed<RawEntry>): AutoClaimed<StreamEntry> => {
      return { nextId, messages: toEntries(entries), deletedMessages }
    },
  ),
  xAutoClaimJustId: shaped(
    autoClaim('JUSTID'),
    ([nextId, messages, deletedMessages]: RawAutoClaimed<string>): AutoClaimed<string> => {
      return { nextId, messages, deletedMessages }
    },
  ),
  xTrim: shaped((key: RedisKey, strategy: 'MAXLEN' | 'MINID', threshold: Numeric, options?: XTrimOptions) => {
    return ['XTRIM', key, strategy, ...trimWords(threshold, options)]
  }, as<number>()),
  xGroupCreate: shaped(
    placeGroup<Optional<{ MKSTREAM: boolean; ENTRIESREAD: number }>>('CREATE', 'MKSTREAM', 'ENTRIESREAD'),
    as<'OK'>(),
  ),
  xGroupSetId: shaped(placeGroup<Optional<{ ENTRIESREAD: number }>>('SETID', 'ENTRIESREAD'), as<'OK'>()),
  xGroupDestroy: shaped((key: RedisKey, group: RedisKey) => ['XGROUP', 'DESTROY', key, group], as<number>()),
  xGroupCreateConsumer: shaped(changeConsumer('CREATECONSUMER'), as<number>()),
  xGroupDelConsumer: shaped(changeConsumer('DELCONSUMER'), as<number>()),
  xInfoStream: shaped((key: RedisKey) => ['XINFO', 'STREAM', key], toStreamInfo),
  xInfoGroups: shaped(
    (key: RedisKey) => ['XINFO', 'GROUPS', key],
    (groups: unknown[][]) => groups.map(toRecord<GroupInfo>),
  ),
  xInfoConsumers: shaped(
    (key: RedisKey, group: RedisKey) => ['XINFO', 'CONSUMERS', key, group],
    (consumers: unknown[][]) => consumers.map(toRecord<ConsumerInfo>),
  ),
  xSetId: shaped((key: RedisKey, lastId: RedisKey, options?: XSetIdOptions) => {
    return ['XSETID', key, lastId, ...knownOptionWords(options, 'ENTRIESADDED', 'MAXDELETEDID')]
  }, as<'OK'>()),
  xAckDel: shaped((key: RedisKey, group: RedisKey, ids: OneOrMany<RedisKey>, policy?: DeletionPolicy) => {
    return ['XACKDEL', key, group, ...removalWords(ids, policy)]
  }, as<number[]>()),
  xDelEx: shaped((key: RedisKey, ids: OneOrMany<RedisKey>, policy?: DeletionPolicy) => {
    return ['XDELEX', key, ...removalWords(ids, policy)]
  }, as<number[]>()),
}

export const ioredis = {
  xadd: worded<Form<[key: RedisKey, ...words: Words], string | null>>('XADD', holdsFields),
  xrange: plain<RangeForm>('XRANGE'),
  xrevrange: plain<RangeForm>('XREVRANGE'),
  xread: worded<Form<[first: Keyword<'COUNT' | 'BLOCK' | 'STREAMS'>, ...words: Words], RawStreams | null>>(
    'XREAD',
    holdsStreams(0),
  ),
  xreadgroup: worded<
    Form<
      [groupWord: Keyword<'GROUP'>, group: RedisKey, consumer: RedisKey, ...words: Words],
      RawStreams<string[] | null> | null
    >
  >('XREADGROUP', holdsStreams(3)),
  xpending: worded<
    | Form<[key: RedisKey, group: RedisKey], RawPendingSummary>
    | Form<[key: RedisKey, group: RedisKey, first: RedisValue, ...words: Words], RawPendingEntry[]>
  >('XPENDING', restAt(2)),
  xclaim: listed<Form<[...ClaimArgs, ...words: Words], unknown[]>>('XCLAIM', 4),
  xautoclaim: worded<Form<[...ClaimArgs, start: RedisValue, ...words: Words], RawAutoClaimed<unknown>>>(
    'XAUTOCLAIM',
    restAt(5),
  ),
  xtrim: worded<Form<[key: RedisKey, strategy: Keyword<'MAXLEN' | 'MINID'>, ...words: Words], number>>(
    'XTRIM',
    restAt(2),
  ),
  xgroup: worded<
    | Form<[action: Keyword<'CREATE' | 'SETID'>, key: RedisKey, group: RedisKey, id: RedisValue, ...words: Words], 'OK'>
    | Form<[action: Keyword<'DESTROY'>, key: RedisKey, group: RedisKey], number>
    | Form<[action: Keyword<'CREATECONSUMER' | 'DELCONSUMER'>, key: RedisKey, group: RedisKey, name: RedisKey], number>
  >('XGROUP', restAt(4)),
  xinfo: worded<Form<[subject: Keyword<'STREAM' | 'GROUPS' | 'CONSUMERS'>, key: RedisKey, ...words: Words], unknown[]>>(
    'XINFO',
    restAt(2),
  ),
  xsetid: worded<Form<[key: RedisKey, lastId: RedisValue, ...words: Words], 'OK'>>('XSETID', restAt(2)),
  xackdel: listed<Form<[key: RedisKey, group: RedisKey, ...words: Words], number[]>>('XACKDEL', 2),
  xdelex: listed<Form<[key: RedisKey, ...words: Words], number[]>>('XDELEX', 1),
}
