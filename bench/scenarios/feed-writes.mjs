// What a feed's writes cost the server, in time and in memory, and how long the largest of them hold it.
import { keepInFlight } from '../lib/work.mjs'

const ROOT = 'feed:{0}:'
const USERS = 1000
const BODY = 'x'.repeat(140)
const userId = (n) => `user${n % USERS}`
const each = (count, call) => keepInFlight({ count, inFlight: 64 }, call)

/** Gives a contender whose `run` is `work({ store, client, info }, workload)`. `info` reads a number from the server's INFO. */
const onStore = (work) => async (context) => {
  const { createClient, openFeedStore } = await import('feedwire')
  const client = createClient(context.url)
  const store = await openFeedStore(client)
  const info = async (pattern) => Number((await client.sendCommand(['INFO', 'everything'])).match(pattern)[1])
  return { run: (workload) => work({ store, client, info }, workload), close: () => client.close() }
}

const addUsers = (store) => each(USERS, (n) => store.createUser({ id: userId(n), handle: userId(n) }))

async function addPosts(store, count) {
  const ids = []
  await each(count, async (n) => {
    ids[n] = (await store.as(userId(n)).publish({ body: BODY, topics: [`topic${n % 50}`] })).id
  })
  return ids
}

/** How much a figure of the server's grows for each of `count` calls. */
async function growth(read, count, call) {
  const before = await read()
  await call()
  return { count, each: ((await read()) - before) / count }
}

/** Ten users act on each post, and never its author. */
const actor = (store, n, posts) => store.as(userId((n % posts) + 1 + Math.floor(n / posts)))

const likes = onStore(async ({ store, info }, { count }) => {
  const ids = await addUsers(store).then(() => addPosts(store, count / 10))
  const like = (n) => actor(store, n, ids.length).react(ids[n % ids.length])
  return growth(
    () => info(/cmdstat_evalsha:calls=\d+,usec=(\d+)/),
    count,
    () => each(count, like),
  )
})

const posts = onStore(async ({ store, info }, { count }) => {
  await addUsers(store)
  return growth(
    () => info(/used_memory:(\d+)/),
    count,
    () => addPosts(store, count),
  )
})

const replies = onStore(async ({ store, info }, { count }) => {
  const ids = await addUsers(store).then(() => addPosts(store, count / 10))
  const reply = (n) => actor(store, n, ids.length).publish({ body: BODY, replyTo: ids[n % ids.length] })
  return growth(
    () => info(/used_memory:(\d+)/),
    count,
    () => each(count, reply),
  )
})

/** ARGV: from, to. The members are written straight into the keys, since the API would take minutes. */
const JOIN = `
local space = 'club\\t' .. redis.call('HGET', '${ROOT}space:club', 'generation')
for n = tonumber(ARGV[1]), ARGV[2] - 1 do
  redis.call('ZADD', '${ROOT}members:' .. space, n, 'm' .. n)
  redis.call('ZADD', '${ROOT}memberships:m' .. n, 0, space)
end`

const largest = onStore(async ({ store, client }, { count }) => {
  await store.createUser({ id: 'star', handle: 'star' })
  await store.import(
    Array.from({ length: count / 10 }, (_, n) => ({ type: 'post', id: n, authorId: 'star', body: 'Hi' })),
  )
  await store.createSpace({ id: 'club' })
  for (let from = 0; from < count; from += 20_000) {
    await client.sendCommand(['EVAL', JOIN, '0', `${from}`, `${Math.min(from + 20_000, count)}`])
  }
  await client.sendCommand(['CONFIG', 'SET', 'slowlog-log-slower-than', '10', 'slowlog-max-len', '100000'])
  await client.sendCommand(['SLOWLOG', 'RESET'])
  await store.setSuspended('star', true)
  await store.deleteSpace('club')
  const slow = await client.sendCommand(['SLOWLOG', 'GET', '-1'])
  if ((await store.as(null).post(0)) || (await client.exists(`${ROOT}memberships:m0`)))
    throw new Error('It did not hold.')
  return { count, each: slow.reduce((longest, entry) => Math.max(longest, Number(entry[2])), 0) / 1000 }
})

/** @returns {import('../lib/scenario.mjs').Scenario} */
const scenario = ({ label, feedwire, count, ...rest }) => ({
  workload: ({ quick }) => ({ count: quick ? 200 : count }),
  metric: { label, better: 'lower', of: ({ outcome }) => outcome.each },
  contenders: { feedwire },
  rounds: 1,
  warmUp: 0,
  reset: ({ server }) => server.cli('FLUSHALL'),
  verify: ({ outcome }) => outcome.count,
  ...rest,
})

export default [
  scenario({
    title: "a like, with its notification and the post's view",
    unit: 'like',
    label: 'µs of the server',
    feedwire: likes,
    count: 20_000,
    limit: 65,
    rounds: 3,
  }),
  scenario({
    title: 'the memory of a post of 140 characters with a topic',
    unit: 'post',
    label: 'bytes',
    feedwire: posts,
    count: 50_000,
    limit: 700,
  }),
  scenario({
    title: 'the memory of a reply of 140 characters, with its notification, at ten to a post',
    unit: 'reply',
    label: 'bytes',
    feedwire: replies,
    count: 50_000,
    limit: 900,
  }),
  scenario({
    title: 'the longest script in suspending a user with 100,000 posts, and deleting a space of 1,000,000',
    unit: 'member',
    label: 'ms',
    feedwire: largest,
    count: 1_000_000,
    limit: 50,
  }),
]
