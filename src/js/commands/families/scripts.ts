import { FeedwireError } from '../../core/errors.js'
import { judgeable } from '../../core/json.js'
import { checkCount, checkOptions, isKeyword, isRecord, restAt, withArguments } from '../arguments.js'
import {
  as,
  type CommandRow,
  type Form,
  flattened,
  type Keyword,
  type Numeric,
  type OneOrMany,
  type Optional,
  optional,
  plain,
  type RedisKey,
  type RedisValue,
  shaped,
  variadic,
  type Words,
  worded,
} from '../row.js'
import type { FlushMode } from './server.js'

export type EvalOptions = Optional<{ keys: readonly RedisKey[]; arguments: readonly RedisValue[] }>
export type EvalForms =
  | Form<[script: RedisKey, options?: EvalOptions | undefined], unknown>
  | Form<[script: RedisKey, keyCount: Numeric, ...keysAndArguments: Words], unknown>

/** What `defineCommand` takes. */
export interface CommandDefinition {
  lua: string
  /** How many of the method's arguments are keys. Without it, its first argument says so. */
  numberOfKeys?: number | undefined
  /** Accepted as in ioredis. The script still runs on the primary. */
  readOnly?: boolean | undefined
}

/** Of a script's keys and arguments, one array may hold all, or the keys, or the arguments. */
function keysAndArguments(words: unknown[], keyCount: unknown, given: unknown[]): unknown[] {
  const count = Number(keyCount)
  const hasKeyList = Array.isArray(given[0]) && given[0].length === count
  const holdsArguments = restAt(hasKeyList ? 1 : count)
  words.push(keyCount)
  return withArguments(
    words,
    given,
    (args, at) => (at === 0 && (hasKeyList || args.length === 1)) || holdsArguments(args, at),
  )
}

function evaluate(name: string): CommandRow<EvalForms> {
  const encode = (script: unknown, ...rest: unknown[]) => {
    if (rest[0] !== undefined && !isRecord(rest[0])) return keysAndArguments([name, script], rest[0], rest.slice(1))
    checkCount(name, [script, ...rest], 2)
    const options = rest[0] as EvalOptions | undefined
    checkOptions(options, 'keys', 'arguments')
    const keys = [options?.keys ?? []].flat()
    return flattened([name, script, keys.length], [keys, options?.arguments ?? []])
  }
  return { ...plain<EvalForms>(name), encode }
}

/**
 * The row of a defined command. It sends the whole script each time: with EVALSHA, a call that met NOSCRIPT would be
 * passed by later ones while it was sent again, and in a transaction it could not be sent again at all.
 */
export function scriptRow(definition: CommandDefinition): CommandRow {
  checkOptions(definition, 'lua', 'numberOfKeys', 'readOnly')
  const { lua, numberOfKeys }: Partial<CommandDefinition> = definition ?? {}
  if (typeof lua !== 'string' || !/^\d+$/.test(String(judgeable(numberOfKeys ?? 0)))) {
    const message = 'defineCommand takes a name and { lua: the script, numberOfKeys: a whole number, if it is fixed }.'
    throw new FeedwireError('invalid_option', message)
  }
  return variadic((...args: unknown[]) => keysAndArguments(['EVAL', lua], numberOfKeys ?? args.shift(), args))
}

export const both = {
  eval: evaluate('EVAL'),
  evalSha: evaluate('EVALSHA'),
}

export const nodeRedis = {
  scriptLoad: shaped((script: RedisKey) => ['SCRIPT', 'LOAD', script], as<string>()),
  scriptExists: shaped((hashes: OneOrMany<RedisKey>) => flattened(['SCRIPT', 'EXISTS'], [hashes]), as<number[]>()),
  scriptFlush: shaped((mode?: FlushMode) => ['SCRIPT', 'FLUSH', ...optional(mode)], as<'OK'>()),
}

export const ioredis = {
  script: worded<
    | Form<[action: Keyword<'LOAD'>, script: RedisKey], string>
    | Form<[action: Keyword<'EXISTS'>, ...hashes: Words], number[]>
    | Form<[action: Keyword<'FLUSH'>, mode?: FlushMode] | [action: Keyword<'KILL'>], 'OK'>
  >('SCRIPT', (args, at) => at > 0 && isKeyword(args[0], /^exists$/i)),
}
