import {
  type Form,
  listed,
  type Numeric,
  type OneOrMany,
  plain,
  type RedisKey,
  type RedisValue,
  type Words,
} from '../row.js'

export const both = {
  sAdd: listed<Form<[key: RedisKey, ...members: Words], number>>('SADD', 1),
  sRem: listed<Form<[key: RedisKey, ...members: Words], number>>('SREM', 1),
  sMembers: plain<Form<[key: RedisKey], string[]>>('SMEMBERS'),
  sCard: plain<Form<[key: RedisKey], number>>('SCARD'),
  sIsMember: plain<Form<[key: RedisKey, member: RedisValue], number>>('SISMEMBER'),
  smIsMember: listed<Form<[key: RedisKey, ...members: Words], number[]>>('SMISMEMBER', 1),
  sMove: plain<Form<[source: RedisKey, destination: RedisKey, member: RedisValue], number>>('SMOVE'),
  sPop: plain<Form<[key: RedisKey], string | null> | Form<[key: RedisKey, count: Numeric], string[]>>('SPOP'),
  sRandMember: plain<Form<[key: RedisKey], string | null> | Form<[key: RedisKey, count: Numeric], string[]>>(
    'SRANDMEMBER',
  ),
  sInter: listed<Form<OneOrMany<RedisKey>[], string[]>>('SINTER', 0),
  sUnion: listed<Form<OneOrMany<RedisKey>[], string[]>>('SUNION', 0),
  sDiff: listed<Form<OneOrMany<RedisKey>[], string[]>>('SDIFF', 0),
  sInterStore: listed<Form<[destination: RedisKey, ...keys: OneOrMany<RedisKey>[]], number>>('SINTERSTORE', 1),
  sUnionStore: listed<Form<[destination: RedisKey, ...keys: OneOrMany<RedisKey>[]], number>>('SUNIONSTORE', 1),
  sDiffStore: listed<Form<[destination: RedisKey, ...keys: OneOrMany<RedisKey>[]], number>>('SDIFFSTORE', 1),
}

export const nodeRedis = {
  sPopCount: plain<Form<[key: RedisKey, count: number], string[]>>('SPOP'),
  sRandMemberCount: plain<Form<[key: RedisKey, count: number], string[]>>('SRANDMEMBER'),
}
