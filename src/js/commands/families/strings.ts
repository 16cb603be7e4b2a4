import { checkOptions, isRecord, oneForm } from '../arguments.js'
import {
  as,
  either,
  type Form,
  type Keyword,
  knownOptionWords,
  listed,
  type Numeric,
  type OneOrMany,
  type Optional,
  optional,
  optionWords,
  type Pairs,
  plain,
  type RedisKey,
  type RedisValue,
  shaped,
  unixTime,
  variadic,
  withPairs,
} from '../row.js'

export type SetFlag = Keyword<'NX' | 'XX' | 'GET' | 'KEEPTTL'>
export type SetExpiry = [unit: Keyword<'EX' | 'PX' | 'EXAT' | 'PXAT'>, time: Numeric]
export type SetWords = SetFlag[] | [...SetExpiry, ...SetFlag[]] | [SetFlag, ...SetExpiry, ...SetFlag[]]

export type SetOptions = Optional<{
  expiration: { type: 'EX' | 'PX' | 'EXAT' | 'PXAT'; value: number } | { type: 'KEEPTTL' } | 'KEEPTTL'
  condition: 'NX' | 'XX' | 'IFEQ' | 'IFNE' | 'IFDEQ' | 'IFDNE'
  matchValue: RedisKey
  EX: number
  PX: number
  EXAT: number
  PXAT: number
  KEEPTTL: boolean
  NX: boolean
  XX: boolean
  GET: boolean
}>

function setWords(options: SetOptions): unknown[] {
  checkOptions(
    options,
    'expiration',
    'condition',
    'matchValue',
    'EX',
    'PX',
    'EXAT',
    'PXAT',
    'KEEPTTL',
    'NX',
    'XX',
    'GET',
  )
  const { expiration, condition, matchValue } = options
  const expiry: { type: unknown; value?: number } = isRecord(expiration) ? expiration : { type: expiration }
  checkOptions(expiry, 'type', 'value')
  if (matchValue != null && !condition) throw new TypeError("matchValue needs a condition, such as 'IFEQ'.")
  return [
    ...oneForm(
      [expiry.type, expiry.value].flatMap(optional),
      optionWords(options, 'EX', 'PX', 'EXAT', 'PXAT', 'KEEPTTL'),
    ),
    ...oneForm([condition, matchValue].flatMap(optional), optionWords(options, 'NX', 'XX')),
    ...optionWords(options, 'GET'),
  ]
}

export type GetExOptions =
  | { type: 'EX' | 'PX'; value: number }
  | { type: 'EXAT' | 'PXAT'; value: number | Date }
  | { type: 'PERSIST' }
  | { EX: number }
  | { PX: number }
  | { EXAT: number | Date }
  | { PXAT: number | Date }
  | { PERSIST: true }

function getExWords(options: GetExOptions): unknown[] {
  if ('type' in options) checkOptions<Record<string, unknown>>(options, 'type', 'value')
  const named: Record<string, number | Date | boolean | undefined> =
    'type' in options ? { [options.type]: 'value' in options ? options.value : true } : options
  const times = { ...named, EXAT: unixTime(named.EXAT, 's'), PXAT: unixTime(named.PXAT, 'ms') }
  return knownOptionWords<Record<string, unknown>>(times, 'EX', 'PX', 'EXAT', 'PXAT', 'PERSIST')
}

function setMany(name: string) {
  return (...pairs: [pairs: Pairs] | [pairs: object] | RedisValue[]) => withPairs([name], pairs)
}

export const both = {
  get: plain<Form<[key: RedisKey], string | null>>('GET'),
  set: either<
    | Form<[key: RedisKey, value: RedisValue, options?: SetOptions | undefined], string | null>
    | Form<[key: RedisKey, value: RedisValue, ...words: SetWords], string | null>
  >('SET', 2, setWords),
  setEx: plain<Form<[key: RedisKey, seconds: Numeric, value: RedisValue], 'OK'>>('SETEX'),
  pSetEx: plain<Form<[key: RedisKey, ms: Numeric, value: RedisValue], 'OK'>>('PSETEX'),
  setNX: plain<Form<[key: RedisKey, value: RedisValue], number>>('SETNX'),
  getSet: plain<Form<[key: RedisKey, value: RedisValue], string | null>>('GETSET'),
  getDel: plain<Form<[key: RedisKey], string | null>>('GETDEL'),
  mGet: listed<Form<OneOrMany<RedisKey>[], (string | null)[]>>('MGET', 0),
  mSet: variadic(setMany('MSET'), as<'OK'>()),
  mSetNX: variadic(setMany('MSETNX'), as<number>()),
  incr: plain<Form<[key: RedisKey], number>>('INCR'),
  incrBy: plain<Form<[key: RedisKey, increment: Numeric], number>>('INCRBY'),
  incrByFloat: plain<Form<[key: RedisKey, increment: Numeric], string>>('INCRBYFLOAT'),
  decr: plain<Form<[key: RedisKey], number>>('DECR'),
  decrBy: plain<Form<[key: RedisKey, decrement: Numeric], number>>('DECRBY'),
  append: plain<Form<[key: RedisKey, value: RedisValue], number>>('APPEND'),
  strLen: plain<Form<[key: RedisKey], number>>('STRLEN'),
  getRange: plain<Form<[key: RedisKey, start: Numeric, end: Numeric], string>>('GETRANGE'),
  setRange: plain<Form<[key: RedisKey, offset: Numeric, value: RedisValue], number>>('SETRANGE'),
}

export const nodeRedis = {
  getEx: shaped((key: RedisKey, options: GetExOptions) => ['GETEX', key, ...getExWords(options)], as<string | null>()),
}

export const ioredis = {
  getex: plain<Form<[key: RedisKey, ...expiry: [] | SetExpiry | [Keyword<'PERSIST'>]], string | null>>('GETEX'),
}
