import { blocking } from '../command-options.js'
import {
  as,
  type Form,
  type Keyword,
  knownOptionWords,
  listed,
  type Numeric,
  type OneOrMany,
  type Optional,
  plain,
  type RedisKey,
  type RedisValue,
  shaped,
  type Words,
} from '../row.js'

export type ListSide = Keyword<'LEFT' | 'RIGHT'>
export type MoveArgs = [source: RedisKey, destination: RedisKey, from: ListSide, to: ListSide]
export type PopForms = Form<[key: RedisKey], string | null> | Form<[key: RedisKey, count: Numeric], string[] | null>
export type LPosOptions = Optional<{ RANK: number; MAXLEN: number }>
export type BlockingPopForm = Form<
  [...keys: OneOrMany<RedisKey>[], seconds: Numeric],
  [key: string, element: string] | null
>

function blockingPop(name: string) {
  return blocking(
    shaped(
      (keys: OneOrMany<RedisKey>, seconds: number) => [name, ...[keys].flat(), seconds],
      (popped: [string, string] | null) => popped && { key: popped[0], element: popped[1] },
    ),
  )
}

export const both = {
  lPush: listed<Form<[key: RedisKey, ...elements: Words], number>>('LPUSH', 1),
  rPush: listed<Form<[key: RedisKey, ...elements: Words], number>>('RPUSH', 1),
  lPushX: listed<Form<[key: RedisKey, ...elements: Words], number>>('LPUSHX', 1),
  rPushX: listed<Form<[key: RedisKey, ...elements: Words], number>>('RPUSHX', 1),
  lPop: plain<PopForms>('LPOP'),
  rPop: plain<PopForms>('RPOP'),
  lRange: plain<Form<[key: RedisKey, start: Numeric, stop: Numeric], string[]>>('LRANGE'),
  lLen: plain<Form<[key: RedisKey], number>>('LLEN'),
  lIndex: plain<Form<[key: RedisKey, index: Numeric], string | null>>('LINDEX'),
  lSet: plain<Form<[key: RedisKey, index: Numeric, element: RedisValue], 'OK'>>('LSET'),
  lRem: plain<Form<[key: RedisKey, count: Numeric, element: RedisValue], number>>('LREM'),
  lTrim: plain<Form<[key: RedisKey, start: Numeric, stop: Numeric], 'OK'>>('LTRIM'),
  lInsert:
    plain<Form<[key: RedisKey, where: Keyword<'BEFORE' | 'AFTER'>, pivot: RedisValue, element: RedisValue], number>>(
      'LINSERT',
    ),
  lMove: plain<Form<MoveArgs, string | null>>('LMOVE'),
  rPopLPush: plain<Form<[source: RedisKey, destination: RedisKey], string | null>>('RPOPLPUSH'),
  blMove: blocking(plain<Form<[...MoveArgs, seconds: Numeric], string | null>>('BLMOVE')),
}

export const nodeRedis = {
  lPopCount: plain<Form<[key: RedisKey, count: number], string[] | null>>('LPOP'),
  rPopCount: plain<Form<[key: RedisKey, count: number], string[] | null>>('RPOP'),
  lPos: shaped((key: RedisKey, element: RedisKey, options?: LPosOptions) => {
    return ['LPOS', key, element, ...knownOptionWords(options, 'RANK', 'MAXLEN')]
  }, as<number | null>()),
  lPosCount: shaped((key: RedisKey, element: RedisKey, count: number, options?: LPosOptions) => {
    return ['LPOS', key, element, ...knownOptionWords(options, 'RANK', 'MAXLEN'), 'COUNT', count]
  }, as<number[]>()),
  blPop: blockingPop('BLPOP'),
  brPop: blockingPop('BRPOP'),
}

export type RankWords = [] | [rankWord: Keyword<'RANK'>, rank: Numeric]
export type MaxLenWords = [] | [maxLenWord: Keyword<'MAXLEN'>, maxLen: Numeric]

export const ioredis = {
  lpos: plain<
    | Form<[key: RedisKey, element: RedisValue, ...RankWords, ...MaxLenWords], number | null>
    | Form<
        [key: RedisKey, element: RedisValue, ...RankWords, countWord: Keyword<'COUNT'>, count: Numeric, ...MaxLenWords],
        number[]
      >
  >('LPOS'),
  blpop: listed<BlockingPopForm>('BLPOP', 0),
  brpop: listed<BlockingPopForm>('BRPOP', 0),
}
