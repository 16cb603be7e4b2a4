// A post with a million likes, and a user with 100,000. Both are written straight into the store's keys
// (docs/internals/storage-feeds.md), which takes seconds where the API would take minutes.
const ROOT = 'feed:{0}:'
const PER_SCRIPT = 20_000

/** ARGV: from, to, then the user and the post, in each of which `#` stands for the number. The author is `star`. */
const LIKE = `
local root = '${ROOT}'
for n = tonumber(ARGV[1]), ARGV[2] - 1 do
  local user, id = ARGV[3]:gsub('#', n), (ARGV[4]:gsub('#', n))
  local generation = id == ARGV[4] and redis.call('GET', root .. 'post:' .. id):match('(%d+%-0)')
    or string.format('%.0f-0', 1e15 + n)
  local name, group = generation .. '\\tlike', 'reaction:' .. generation
  if id ~= ARGV[4] then
    redis.call('SET', root .. 'post:' .. id, 'star\\1' .. n .. '\\1' .. generation .. string.rep('\\1', 13) .. 'Hi')
    redis.call('ZADD', root .. 'generations', string.format('%.0f', 1e15 + n), id)
  else
    redis.call('HSET', root .. 'account:' .. user, 'handle', '', 'createdAt', n, 'life', n)
    redis.call('ZADD', root .. 'actors:star\\t' .. group, n + 1, user)
    redis.call('ZADD', root .. 'alerted:' .. user, 0, 'star\\t' .. group)
  end
  redis.call('ZADD', root .. 'reactors:' .. name, n, user)
  redis.call('ZADD', root .. 'reacted:' .. user, n, name)
  local likes = redis.call('ZCARD', root .. 'reactors:' .. name)
  redis.call('HSET', root .. 'counts:' .. generation, 'reactions', '{"like":' .. likes .. '}')
end`

const open = async (url) => (await import('feedwire')).openFeedStore(url)

async function like(server, count, user, post) {
  for (let from = 0; from < count; from += PER_SCRIPT) {
    await server.cli('EVAL', LIKE, 0, from, Math.min(from + PER_SCRIPT, count), user, post)
  }
}

/** `star` has the posts `viral` and `quiet`, which `busy` and `idle` have liked. */
async function fill({ server, workload: { likes } }) {
  await server.cli('FLUSHALL')
  const store = await open(server.url)
  for (const id of ['star', 'busy', 'idle']) await store.createUser({ id, handle: id })
  for (const id of ['viral', 'quiet']) {
    await store.as('star').publish({ id, body: 'Hello' })
    for (const fan of ['busy', 'idle']) await store.as(fan).react(id)
  }
  await store.close()
  await like(server, likes, 'fan#', 'viral')
  await like(server, likes / 10, 'busy', 'post#')
}

const reading = (user, post) => async (context) => {
  const store = await open(context.url)
  async function run({ count }) {
    for (let n = 1; n < count; n++) await store.as(user).post(post)
    return (await store.as(user).post(post)).viewer
  }
  return { run, close: () => store.close() }
}

/** Deletes the post and the user, and waits until nothing of either is left. */
async function deleting({ url }) {
  const { createClient, openFeedStore } = await import('feedwire')
  const client = createClient(url)
  const store = await openFeedStore(client)
  async function run() {
    await client.sendCommand(['SLOWLOG', 'RESET'])
    await store.as('star').delete('viral')
    await store.deleteUser('busy')
    const slow = await client.sendCommand(['SLOWLOG', 'GET', '-1'])
    return { ms: Math.max(...slow.map((entry) => Number(entry[2]))) / 1000 }
  }
  return { run, close: () => client.close() }
}

/** @type {import('../lib/scenario.mjs').Scenario[]} */
export default [
  {
    title: 'read a post with 1,000,000 likes, as a user with 100,000',
    unit: 'read',
    workload: ({ quick }) => (quick ? { count: 10, likes: 1000 } : { count: 5000, likes: 1_000_000 }),
    contenders: { 'so many': reading('busy', 'viral'), 'two likes each': reading('idle', 'quiet') },
    baseline: 'two likes each',
    target: 0.9,
    prepare: fill,
    verify: ({ outcome }) => outcome,
  },
  {
    title: 'the longest script in deleting a post with 1,000,000 likes, and a user with 100,000',
    unit: 'like',
    workload: ({ quick }) => ({ count: quick ? 1000 : 1_000_000 }),
    metric: { label: 'ms', better: 'lower', of: ({ outcome }) => outcome.ms },
    contenders: { feedwire: deleting },
    limit: 50,
    rounds: 1,
    warmUp: 0,
    async reset({ server, workload }) {
      await fill({ server, workload: { likes: workload.count } })
      await server.cli('CONFIG', 'SET', 'slowlog-log-slower-than', 100, 'slowlog-max-len', 100_000)
    },
    async verify({ server }) {
      const left = await server.cli('EXISTS', ...['cleanup', 'reacted:busy', 'reacted:fan0'].map((name) => ROOT + name))
      if (Number(left) > 0) throw new Error('The deletions left keys.')
    },
  },
]
