import Redis, { type Redis as Named, type RedisOptions } from 'feedwire'
import { typeOf } from './expect.js'

const options: RedisOptions = { host: 'localhost', port: 6379, keyPrefix: 'app:' }
const redis: Named = new Redis(options)
new Redis(6379, 'localhost', { lazyConnect: true, maxRetriesPerRequest: null })
new Redis({ enableOfflineQueue: false, retryStrategy: (times) => (times < 9 ? times * 50 : null) })

typeOf(redis.duplicate()).is<Redis>(true)
typeOf(redis.status === 'ready').is<boolean>(true)
typeOf(await redis.xadd('s', 'MAXLEN', '~', 1000, '*', ...Object.entries({ a: 'b' }).flat())).is<string | null>(true)
await redis.xgroup('CREATE', 's', 'g', '$', 'MKSTREAM')
typeOf(await redis.xgroup('DESTROY', 's', 'g')).is<number>(true)
for (const [key, entries] of (await redis.xread('COUNT', 5, 'BLOCK', 0, 'STREAMS', 's', '$')) ?? []) {
  for (const [id, fields] of entries) await redis.xack(key, 'g', id, ...fields)
}
export const read = (await redis.xreadgroup('GROUP', 'g', 'c', 'STREAMS', 's', '>')) as [string, [string, string[]][]][]
typeOf((await redis.xrange('s', '-', '+', 'COUNT', 1))[0]?.[1]).is<string[] | undefined>(true)
typeOf((await redis.xpending('s', 'g'))[0]).is<number>(true)
typeOf((await redis.xpending('s', 'g', '-', '+', 10))[0]?.[3]).is<number | undefined>(true)
await redis.set('k', 'v', 'EX', 10)
await redis.set('k', 'v', 'PX', '10', 'NX')
await redis.set('k', Buffer.alloc(1), 'XX', 'GET')
await redis.hset('h', { a: 1 })
await redis.hset('h', 'a', 1, 'b', 2)
await redis.zadd('z', 'NX', 1, 'a')
await redis.sort('z', 'BY', 'nosort', 'GET', '#')
typeOf(await redis.del('a', 'b')).is<number>(true)
typeOf((await redis.getBuffer('k'))?.toString('hex')).is<string | undefined>(true)
typeOf((await redis.xrangeBuffer('s', '-', '+'))[0]?.[1][0]?.readUInt8()).is<number | undefined>(true)
typeOf(await redis.call('INCRBY', 'n', 2)).is<unknown>(true)
for (const [error] of await redis.pipeline().set('a', '1').get('a').exec()) typeOf(error).is<Error | null>(true)

// @ts-expect-error: EX needs a time
redis.set('k', 'v', 'EX')
// @ts-expect-error: there is no such unit
redis.set('k', 'v', 'SECONDS', 10)
// @ts-expect-error: an object is node-redis's form, under xAdd
redis.xadd('s', '*', { a: 'b' })
// @ts-expect-error: the group is missing
redis.xreadgroup('STREAMS', 's', '>')
// @ts-expect-error: there is no such action
redis.xgroup('MAKE', 's', 'g', '$')
// @ts-expect-error: there are no callbacks
redis.get('k', () => {})
// @ts-expect-error: this option would have no effect
new Redis({ socketTimeout: 5000 })
