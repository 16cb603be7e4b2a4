import { toRecord } from '../replies.js'
import {
  as,
  type Form,
  listed,
  type Numeric,
  type Pairs,
  plain,
  type RedisKey,
  type RedisValue,
  variadic,
  type Words,
  withPairs,
} from '../row.js'

function set(name: string) {
  return (key: RedisKey, ...fields: [fields: object] | RedisValue[]) => withPairs([name, key], fields)
}

export const both = {
  hSetNX: plain<Form<[key: RedisKey, field: RedisKey, value: RedisValue], number>>('HSETNX'),
  hGet: plain<Form<[key: RedisKey, field: RedisKey], string | null>>('HGET'),
  hmGet: listed<Form<[key: RedisKey, ...fields: Words], (string | null)[]>>('HMGET', 1),
  hGetAll: plain<Form<[key: RedisKey], Record<string, string>>>('HGETALL', toRecord),
  hDel: listed<Form<[key: RedisKey, ...fields: Words], number>>('HDEL', 1),
  hExists: plain<Form<[key: RedisKey, field: RedisKey], number>>('HEXISTS'),
  hLen: plain<Form<[key: RedisKey], number>>('HLEN'),
  hKeys: plain<Form<[key: RedisKey], string[]>>('HKEYS'),
  hVals: plain<Form<[key: RedisKey], string[]>>('HVALS'),
  hStrLen: plain<Form<[key: RedisKey, field: RedisKey], number>>('HSTRLEN'),
  hIncrBy: plain<Form<[key: RedisKey, field: RedisKey, increment: Numeric], number>>('HINCRBY'),
  hIncrByFloat: plain<Form<[key: RedisKey, field: RedisKey, increment: Numeric], string>>('HINCRBYFLOAT'),
}

export const nodeRedis = {
  hSet: variadic<[key: RedisKey, ...fields: [fields: Pairs] | [field: RedisValue, value: RedisValue]], number>(
    set('HSET'),
  ),
}

export const ioredis = {
  hset: variadic(set('HSET'), as<number>()),
  hmset: variadic(set('HMSET'), as<'OK'>()),
}
