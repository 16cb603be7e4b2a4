import { restAt, withArguments } from '../arguments.js'
import { either, type Form, type Keyword, plain, type RedisKey, type RedisValue, variadic, type Words } from '../row.js'

export type FlushMode = Keyword<'ASYNC' | 'SYNC'>

export const both = {
  ping: either<Form<[message?: RedisKey | undefined], string>>('PING', 0),
  echo: plain<Form<[message: RedisValue], string>>('ECHO'),
  time: plain<Form<[], [seconds: string, microseconds: string]>>('TIME'),
  info: either<Form<[section?: string | undefined] | string[], string>>('INFO', 0),
  dbSize: plain<Form<[], number>>('DBSIZE'),
  flushDb: either<Form<[mode?: FlushMode | undefined], 'OK'>>('FLUSHDB', 0),
  flushAll: either<Form<[mode?: FlushMode | undefined], 'OK'>>('FLUSHALL', 0),
  publish: plain<Form<[channel: RedisKey, message: RedisValue], number>>('PUBLISH'),
  /** Any command, by its name. */
  call: variadic((...words: [name: string, ...words: Words]) => withArguments([], words, restAt(1))),
}
