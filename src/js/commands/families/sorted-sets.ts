import { type ArrayRule, checkOptions, isKeyword, isRecord, oneForm, restAt } from '../arguments.js'
import { type ScoredMember, toScore, toScoredMembers } from '../replies.js'
import {
  as,
  type Form,
  knownOptionWords,
  type Limit,
  limitWords,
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
  worded,
} from '../row.js'

export type NewMembers = OneOrMany<{ score: number; value: RedisKey }>
export type RangeArgs = [key: RedisKey, from: RedisValue, to: RedisValue]
export type WeightedKeys = OneOrMany<RedisKey> | OneOrMany<{ key: RedisKey; weight: number }>
export type ZRangeOptions = Optional<{ BY: 'SCORE' | 'LEX'; REV: boolean; LIMIT: Limit }>
export type ZStoreOptions = Optional<{ AGGREGATE: 'SUM' | 'MIN' | 'MAX' }>

export type ZAddOptions = Optional<{
  condition: 'NX' | 'XX'
  comparison: 'LT' | 'GT'
  NX: boolean
  XX: boolean
  LT: boolean
  GT: boolean
  CH: boolean
}>

function addWords(options: ZAddOptions | undefined): unknown[] {
  checkOptions(options, 'condition', 'comparison', 'NX', 'XX', 'LT', 'GT', 'CH')
  return [
    ...oneForm(optional(options?.condition), optionWords(options, 'NX', 'XX')),
    ...oneForm(optional(options?.comparison), optionWords(options, 'LT', 'GT')),
    ...optionWords(options, 'CH'),
  ]
}

function add(...flags: string[]) {
  return (key: RedisKey, members: NewMembers, options?: ZAddOptions): unknown[] => {
    const words = ['ZADD', key, ...addWords(options), ...flags]
    for (const member of [members].flat()) {
      checkOptions(member, 'score', 'value')
      words.push(member.score, member.value)
    }
    return words
  }
}

/** One array may hold all of ZADD's scores and members. */
const holdsMembers: ArrayRule = (args, at) =>
  at > 0 && at === args.length - 1 && args.slice(1, at).every((arg) => isKeyword(arg, /^(nx|xx|gt|lt|ch|incr)$/i))

function range(...flags: string[]) {
  return (key: RedisKey, min: RedisValue, max: RedisValue, options?: ZRangeOptions): unknown[] => {
    checkOptions(options, 'BY', 'REV', 'LIMIT')
    const order = [...optional(options?.BY && `BY${options.BY}`), ...optionWords(options, 'REV')]
    return ['ZRANGE', key, min, max, ...order, ...limitWords(options?.LIMIT), ...flags]
  }
}

function rangeBy(name: string, ...flags: string[]) {
  return (key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<{ LIMIT: Limit }>): unknown[] => {
    checkOptions(options, 'LIMIT')
    return [name, key, min, max, ...limitWords(options?.LIMIT), ...flags]
  }
}

function store(name: string) {
  return (destination: RedisKey, keys: WeightedKeys, options?: ZStoreOptions): unknown[] => {
    const sources: unknown[] = [keys].flat()
    for (const source of sources.filter(isRecord)) checkOptions(source, 'key', 'weight')
    const words = sources.every(isRecord)
      ? [...sources.map(({ key }) => key), 'WEIGHTS', ...sources.map(({ weight }) => weight)]
      : sources
    return [name, destination, sources.length, ...words, ...knownOptionWords(options, 'AGGREGATE')]
  }
}

function toScoreOrNull(text: string | null): number | null {
  return text === null ? null : toScore(text)
}

function toFirstMember(flat: string[]): ScoredMember | null {
  return toScoredMembers(flat)[0] ?? null
}

export const both = {
  zRem: listed<Form<[key: RedisKey, ...members: Words], number>>('ZREM', 1),
  zCard: plain<Form<[key: RedisKey], number>>('ZCARD'),
  zCount: plain<Form<RangeArgs, number>>('ZCOUNT'),
  zLexCount: plain<Form<RangeArgs, number>>('ZLEXCOUNT'),
  zRank: plain<Form<[key: RedisKey, member: RedisValue], number | null>>('ZRANK'),
  zRevRank: plain<Form<[key: RedisKey, member: RedisValue], number | null>>('ZREVRANK'),
  zRevRange: worded<Form<[...RangeArgs, ...words: Words], string[]>>('ZREVRANGE', restAt(3)),
  zRemRangeByRank: plain<Form<RangeArgs, number>>('ZREMRANGEBYRANK'),
  zRemRangeByScore: plain<Form<RangeArgs, number>>('ZREMRANGEBYSCORE'),
  zRemRangeByLex: plain<Form<RangeArgs, number>>('ZREMRANGEBYLEX'),
}

export const nodeRedis = {
  zAdd: shaped(add(), as<number>()),
  zAddIncr: shaped(add('INCR'), toScoreOrNull),
  zIncrBy: plain<Form<[key: RedisKey, increment: number, member: RedisKey], number>>('ZINCRBY', toScore),
  zScore: plain<Form<[key: RedisKey, member: RedisKey], number | null>>('ZSCORE', toScoreOrNull),
  zmScore: listed<Form<[key: RedisKey, members: OneOrMany<RedisKey>], (number | null)[]>>(
    'ZMSCORE',
    1,
    (scores: (string | null)[]) => scores.map(toScoreOrNull),
  ),
  zRange: shaped(range(), as<string[]>()),
  zRangeWithScores: shaped(range('WITHSCORES'), toScoredMembers),
  zRangeByScore: shaped(rangeBy('ZRANGEBYSCORE'), as<string[]>()),
  zRangeByScoreWithScores: shaped(rangeBy('ZRANGEBYSCORE', 'WITHSCORES'), toScoredMembers),
  zRangeByLex: shaped(rangeBy('ZRANGEBYLEX'), as<string[]>()),
  zPopMin: shaped((key: RedisKey) => ['ZPOPMIN', key], toFirstMember),
  zPopMax: shaped((key: RedisKey) => ['ZPOPMAX', key], toFirstMember),
  zPopMinCount: plain<Form<[key: RedisKey, count: number], ScoredMember[]>>('ZPOPMIN', toScoredMembers),
  zPopMaxCount: plain<Form<[key: RedisKey, count: number], ScoredMember[]>>('ZPOPMAX', toScoredMembers),
  zUnionStore: shaped(store('ZUNIONSTORE'), as<number>()),
  zInterStore: shaped(store('ZINTERSTORE'), as<number>()),
}

export const ioredis = {
  zadd: worded<Form<[key: RedisKey, ...words: Words], number>>('ZADD', holdsMembers),
  zincrby: plain<Form<[key: RedisKey, increment: Numeric, member: RedisValue], string>>('ZINCRBY'),
  zscore: plain<Form<[key: RedisKey, member: RedisValue], string | null>>('ZSCORE'),
  zmscore: listed<Form<[key: RedisKey, ...members: Words], (string | null)[]>>('ZMSCORE', 1),
  zrange: worded<Form<[...RangeArgs, ...words: Words], string[]>>('ZRANGE', restAt(3)),
  zrangebyscore: worded<Form<[...RangeArgs, ...words: Words], string[]>>('ZRANGEBYSCORE', restAt(3)),
  zrevrangebyscore: worded<Form<[...RangeArgs, ...words: Words], string[]>>('ZREVRANGEBYSCORE', restAt(3)),
  zrangebylex: worded<Form<[...RangeArgs, ...words: Words], string[]>>('ZRANGEBYLEX', restAt(3)),
  zrevrangebylex: worded<Form<[...RangeArgs, ...words: Words], string[]>>('ZREVRANGEBYLEX', restAt(3)),
  zpopmin: plain<Form<[key: RedisKey, count?: Numeric], string[]>>('ZPOPMIN'),
  zpopmax: plain<Form<[key: RedisKey, count?: Numeric], string[]>>('ZPOPMAX'),
  zunionstore: listed<Form<[destination: RedisKey, keyCount: Numeric, ...words: Words], number>>('ZUNIONSTORE', 2),
  zinterstore: listed<Form<[destination: RedisKey, keyCount: Numeric, ...words: Words], number>>('ZINTERSTORE', 2),
}
