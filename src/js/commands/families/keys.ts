import { checkOptions } from '../arguments.js'
import {
  as,
  either,
  type Form,
  type Keyword,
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
  unixTime,
  type Words,
} from '../row.js'

export type ExpireMode = Keyword<'NX' | 'XX' | 'GT' | 'LT'>
export type CopyOptions = Optional<{ DB: number; REPLACE: boolean }>

export type SortOptions = Optional<{
  BY: RedisKey
  LIMIT: Limit
  GET: OneOrMany<RedisKey>
  DIRECTION: 'ASC' | 'DESC'
  ALPHA: boolean
}>

function sortWords(options: SortOptions | undefined): unknown[] {
  checkOptions(options, 'BY', 'LIMIT', 'GET', 'DIRECTION', 'ALPHA')
  const gets = [options?.GET ?? []].flat().flatMap((pattern) => ['GET', pattern])
  const order = [...optional(options?.DIRECTION), ...optionWords(options, 'ALPHA')]
  return [...optionWords(options, 'BY'), ...limitWords(options?.LIMIT), ...gets, ...order]
}

function expireAt(name: string, unit: 's' | 'ms') {
  return (key: RedisKey, time: Numeric | Date, mode?: ExpireMode): unknown[] => {
    return [name, key, unixTime(time, unit), ...optional(mode)]
  }
}

export const both = {
  del: listed<Form<OneOrMany<RedisKey>[], number>>('DEL', 0),
  unlink: listed<Form<OneOrMany<RedisKey>[], number>>('UNLINK', 0),
  exists: listed<Form<OneOrMany<RedisKey>[], number>>('EXISTS', 0),
  touch: listed<Form<OneOrMany<RedisKey>[], number>>('TOUCH', 0),
  type: plain<Form<[key: RedisKey], string>>('TYPE'),
  rename: plain<Form<[key: RedisKey, newKey: RedisKey], 'OK'>>('RENAME'),
  renameNX: plain<Form<[key: RedisKey, newKey: RedisKey], number>>('RENAMENX'),
  copy: either<
    | Form<[source: RedisKey, destination: RedisKey, options?: CopyOptions | undefined], number>
    | Form<[source: RedisKey, destination: RedisKey, first: Keyword<'DB' | 'REPLACE'>, ...words: Words], number>
  >('COPY', 2, (options: CopyOptions) => knownOptionWords(options, 'DB', 'REPLACE')),
  expire: either<Form<[key: RedisKey, seconds: Numeric, mode?: ExpireMode | undefined], number>>('EXPIRE', 2),
  pExpire: either<Form<[key: RedisKey, ms: Numeric, mode?: ExpireMode | undefined], number>>('PEXPIRE', 2),
  expireAt: shaped(expireAt('EXPIREAT', 's'), as<number>()),
  pExpireAt: shaped(expireAt('PEXPIREAT', 'ms'), as<number>()),
  persist: plain<Form<[key: RedisKey], number>>('PERSIST'),
  ttl: plain<Form<[key: RedisKey], number>>('TTL'),
  pTTL: plain<Form<[key: RedisKey], number>>('PTTL'),
  expireTime: plain<Form<[key: RedisKey], number>>('EXPIRETIME'),
  pExpireTime: plain<Form<[key: RedisKey], number>>('PEXPIRETIME'),
  sort: either<
    | Form<[key: RedisKey, options?: SortOptions | undefined], string[]>
    | Form<[key: RedisKey, first: OneOrMany<RedisValue>, ...words: Words], unknown>
  >('SORT', 1, sortWords),
}

export const nodeRedis = {
  sortStore: shaped((key: RedisKey, destination: RedisKey, options?: SortOptions) => {
    return ['SORT', key, ...sortWords(options), 'STORE', destination]
  }, as<number>()),
}
