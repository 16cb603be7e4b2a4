import { FeedwireError } from '../../core/errors.js'
import { isRecord, restAt } from '../arguments.js'
import { WITHIN_PREFIX } from '../codec.js'
import { inPairs, toScoredMembers } from '../replies.js'
import {
  type CommandRow,
  type Form,
  type Keyword,
  knownOptionWords,
  type Numeric,
  type Optional,
  plain,
  type RedisKey,
  shaped,
  type Words,
  worded,
} from '../row.js'

export type ScanOptions = Optional<{ MATCH: RedisKey; COUNT: number }>
export type KeyScanOptions = ScanOptions & Optional<{ TYPE: string }>
/** A page as RESP2 and ioredis have it. */
export type RawPage = [cursor: string, elements: string[]]
export type RawScanForm = Form<[key: RedisKey, cursor: Numeric, ...words: Words], RawPage>

export interface KeyPage {
  cursor: string
  keys: string[]
}

/** A loop written for node-redis 4 waits for the number 0, and would never end. */
function textCursor(cursor: RedisKey): RedisKey {
  if (typeof cursor !== 'number') return cursor
  throw new FeedwireError('invalid_option', "A cursor is a string. Begin with '0', and stop when '0' comes back.")
}

function scanOf(name: string) {
  return (key: RedisKey, cursor: RedisKey, options?: ScanOptions): unknown[] => {
    return [name, key, textCursor(cursor), ...knownOptionWords(options, 'MATCH', 'COUNT')]
  }
}

function withinPrefix<Forms>(row: CommandRow<Forms>): CommandRow<Forms> {
  return { ...row, flags: WITHIN_PREFIX }
}

const scanByWords = withinPrefix(worded('SCAN', restAt(1)))
const scanByOptions = withinPrefix(
  shaped(
    (cursor: RedisKey, options?: KeyScanOptions) => {
      return ['SCAN', textCursor(cursor), ...knownOptionWords(options, 'MATCH', 'COUNT', 'TYPE')]
    },
    ([cursor, keys]: RawPage): KeyPage => ({ cursor, keys }),
  ),
)
/** `scan('0')` is a call of either peer, so its reply is ioredis's array with node-redis's properties. */
const scanByCursor = withinPrefix(
  plain('SCAN', (page: RawPage) =>
    Object.defineProperties(page, { cursor: { value: page[0] }, keys: { value: page[1] } }),
  ),
)

export const both = {
  keys: withinPrefix(plain<Form<[pattern: RedisKey], string[]>>('KEYS')),
}

export const nodeRedis = {
  scan: {
    ...scanByWords,
    choose(args) {
      if (args.length === 1) return typeof args[0] === 'number' ? scanByWords : scanByCursor
      return args[1] === undefined || isRecord(args[1]) ? scanByOptions : scanByWords
    },
  } as CommandRow<
    | Form<[cursor: string], RawPage & KeyPage>
    | Form<[cursor: RedisKey, options: KeyScanOptions | undefined], KeyPage>
    | Form<[cursor: number] | [cursor: Numeric, first: Keyword<'MATCH' | 'COUNT' | 'TYPE'>, ...words: Words], RawPage>
  >,
  hScan: shaped(scanOf('HSCAN'), ([cursor, flat]: RawPage) => {
    return { cursor, entries: inPairs(flat, (field, value) => ({ field, value })) }
  }),
  sScan: shaped(scanOf('SSCAN'), ([cursor, members]: RawPage) => ({ cursor, members })),
  zScan: shaped(scanOf('ZSCAN'), ([cursor, flat]: RawPage) => ({ cursor, members: toScoredMembers(flat) })),
}

export const ioredis = {
  scan: scanByWords as CommandRow<Form<[cursor: Numeric, ...words: Words], RawPage>>,
  hscan: worded<RawScanForm>('HSCAN', restAt(2)),
  sscan: worded<RawScanForm>('SSCAN', restAt(2)),
  zscan: worded<RawScanForm>('ZSCAN', restAt(2)),
}
