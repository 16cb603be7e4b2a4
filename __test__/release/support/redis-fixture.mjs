// A Redis fixture is the commands that make its keys again, each a JSON array on a line. A word is a string,
// `{ hex }` if it is not UTF-8, or `{ repeat, times }` if it is long and repeats itself.
import { isUtf8 } from 'node:buffer'
import { readFileSync } from 'node:fs'
import { Redis } from 'ioredis'

const YEAR_MS = 365 * 86_400_000
const LONG_WORD = 1000

export const redisFixturePath = (commit, name) => new URL(`../fixtures/${commit}/${name}.jsonl`, import.meta.url)

export const readRedisFixture = (commit, name) =>
  readFileSync(redisFixturePath(commit, name), 'utf8').trimEnd().split('\n')

/** Runs a fixture's lines through `send(key, words)`. */
export async function loadLines(lines, send) {
  for (const line of lines) {
    const words = JSON.parse(line).map(fromWord)
    await send(words[words[0] === 'XGROUP' ? 2 : 1], words)
  }
}

/** The lines for all that the servers hold, in the order of the keys, but for leases and the like that soon expire. */
export async function dumpLines(servers) {
  const commandsByKey = new Map()
  for (const server of servers) {
    const redis = new Redis(server.url, { protocol: 2 })
    try {
      for (const key of await redis.keys('*')) commandsByKey.set(key, await dumpKey(redis, key))
    } finally {
      redis.disconnect()
    }
  }
  const commands = [...commandsByKey.keys()].sort().flatMap((key) => commandsByKey.get(key))
  return commands.map((words) => JSON.stringify(words.map(toWord)))
}

async function dumpKey(redis, key) {
  const [[, type], [, expiresAt]] = await redis.multi().type(key).pexpiretime(key).exec()
  if (expiresAt === -1) return DUMPERS[type](redis, key)
  if (expiresAt < Date.now() + YEAR_MS) return []
  return [...(await DUMPERS[type](redis, key)), ['PEXPIREAT', key, expiresAt]]
}

const pairs = (flat) => flat.flatMap((first, at) => (at % 2 === 0 ? [[first, flat[at + 1]]] : []))
const named = (flat) => Object.fromEntries(pairs(flat))

const DUMPERS = {
  string: async (redis, key) => [['SET', key, await redis.getBuffer(key)]],

  async hash(redis, key) {
    const fields = await redis.hgetallBuffer(key)
    return Object.keys(fields)
      .sort()
      .map((field) => ['HSET', key, field, fields[field]])
  },

  list: async (redis, key) => (await redis.lrangeBuffer(key, 0, -1)).map((item) => ['RPUSH', key, item]),

  set: async (redis, key) => (await redis.smembers(key)).sort().map((member) => ['SADD', key, member]),

  async zset(redis, key) {
    const members = pairs(await redis.zrangeBuffer(key, 0, -1, 'WITHSCORES'))
    // Servers differ in how they write a score.
    return members.map(([member, score]) => ['ZADD', key, /inf/.test(score) ? score : Number(score), member])
  },

  async stream(redis, key) {
    const info = named(await redis.xinfo('STREAM', key, 'FULL', 'COUNT', 0))
    const entries = (await redis.xrangeBuffer(key, '-', '+')).map(([id, fields]) => ['XADD', key, id, ...fields])
    const isWhole = entries.length > 0 && entries.length === info['entries-added']
    const counts = ['ENTRIESADDED', info['entries-added'], 'MAXDELETEDID', info['max-deleted-entry-id']]
    return [
      ...(entries.length > 0 ? entries : [['XADD', key, 'MAXLEN', 0, '0-1', 'makes', 'an empty stream']]),
      ...(isWhole ? [] : [['XSETID', key, info['last-generated-id'], ...counts]]),
      ...info.groups.flatMap((group) => dumpGroup(key, named(group))),
    ]
  },
}

function dumpGroup(key, group) {
  const claim = ([id, owner, time, deliveries]) => [
    ...['XCLAIM', key, group.name, owner, 0, id],
    ...['TIME', time, 'RETRYCOUNT', deliveries, 'FORCE', 'JUSTID'],
  ]
  return [
    ['XGROUP', 'CREATE', key, group.name, group['last-delivered-id'], 'ENTRIESREAD', group['entries-read'] ?? -1],
    ...group.consumers.map((consumer) => ['XGROUP', 'CREATECONSUMER', key, group.name, named(consumer).name]),
    ...group.pending.map(claim),
  ]
}

function toWord(value) {
  if (Buffer.isBuffer(value) && !isUtf8(value)) return { hex: value.toString('hex') }
  const text = String(value)
  const period = text.length > LONG_WORD ? (text + text).indexOf(text, 1) : text.length
  return period < text.length ? { repeat: text.slice(0, period), times: text.length / period } : text
}

function fromWord(word) {
  if (typeof word === 'string') return word
  return 'hex' in word ? Buffer.from(word.hex, 'hex') : word.repeat.repeat(word.times)
}
