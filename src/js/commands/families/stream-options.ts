// node-redis's option objects for the stream commands, and the words that they stand for.

import { checkOptions, oneForm } from '../arguments.js'
import {
  knownOptionWords,
  type Numeric,
  type OneOrMany,
  type Optional,
  optional,
  optionWords,
  type RedisKey,
  unixTime,
} from '../row.js'

/** What becomes of the pending lists' references to a removed entry. From Redis 8.2. */
export type DeletionPolicy = 'KEEPREF' | 'DELREF' | 'ACKED'

export type XAddOptions = Optional<{
  TRIM: { threshold: Numeric } & Optional<{
    strategy: 'MAXLEN' | 'MINID'
    strategyModifier: '=' | '~'
    limit: number
    policy: DeletionPolicy
  }>
  policy: DeletionPolicy
  IDMP: { pid: RedisKey; iid: RedisKey }
  IDMPAUTO: { pid: RedisKey }
}>

export function addWords(options: XAddOptions): unknown[] {
  checkOptions(options, 'TRIM', 'policy', 'IDMP', 'IDMPAUTO')
  const { TRIM, policy, IDMP, IDMPAUTO } = options
  checkOptions(IDMP, 'pid', 'iid')
  checkOptions(IDMPAUTO, 'pid')
  const words = optional(policy)
  words.push(...oneForm(IDMP ? ['IDMP', IDMP.pid, IDMP.iid] : [], IDMPAUTO ? ['IDMPAUTO', IDMPAUTO.pid] : []))
  if (TRIM) {
    checkOptions(TRIM, 'strategy', 'strategyModifier', 'threshold', 'limit', 'policy')
    words.push(TRIM.strategy ?? 'MAXLEN', ...optional(TRIM.strategyModifier), TRIM.threshold)
    words.push(...optionWords(TRIM, 'limit'), ...optional(TRIM.policy))
  }
  return words
}

export type XTrimOptions = Optional<{ strategyModifier: '=' | '~'; LIMIT: number; policy: DeletionPolicy }>

export function trimWords(threshold: Numeric, options: XTrimOptions | undefined): unknown[] {
  checkOptions(options, 'strategyModifier', 'LIMIT', 'policy')
  const limit = optionWords(options, 'LIMIT')
  return [...optional(options?.strategyModifier), threshold, ...limit, ...optional(options?.policy)]
}

export type XReadStreams = OneOrMany<{ key: RedisKey; id: RedisKey }>
export type XReadOptions = Optional<{ COUNT: number; BLOCK: number; MAXCOUNT: number; MAXSIZE: number }>
export type XReadGroupOptions = XReadOptions & Optional<{ NOACK: boolean; CLAIM: number }>

export function readWords(
  streams: XReadStreams,
  options: XReadGroupOptions | undefined,
  ...more: (keyof XReadGroupOptions)[]
): unknown[] {
  const all = [streams].flat()
  for (const stream of all) checkOptions(stream, 'key', 'id')
  const words = knownOptionWords(options, 'COUNT', 'MAXCOUNT', 'MAXSIZE', 'BLOCK', ...more)
  return [...words, 'STREAMS', ...all.map(({ key }) => key), ...all.map(({ id }) => id)]
}

export type XClaimOptions = Optional<{
  IDLE: number
  TIME: number | Date
  RETRYCOUNT: number
  FORCE: boolean
  LASTID: RedisKey
}>

export function claimWords(options: XClaimOptions | undefined): unknown[] {
  const words = knownOptionWords(options, 'IDLE', 'TIME', 'RETRYCOUNT', 'FORCE', 'LASTID')
  return words.map((word) => unixTime(word, 'ms'))
}

export type XSetIdOptions = Optional<{ ENTRIESADDED: number; MAXDELETEDID: RedisKey }>
