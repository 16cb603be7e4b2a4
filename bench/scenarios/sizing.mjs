// The figures of docs/sizing.md: what the server keeps and spends for one of each thing.
import { startKvrocks, startRedis } from '../../__test__/support/redis-server.mjs'
import { openIoredis } from '../lib/clients.mjs'
import { cpuSecondsOf, diskBytesOf, infoOf } from '../lib/servers.mjs'
import { createWriter } from '../lib/texts.mjs'
import { keepInFlight } from '../lib/work.mjs'

/** How many posts, replies, likes or follows each user makes. */
const EACH = 20
/** How many replies or likes a post gets, if it gets any. */
const FOR_A_POST = 5
const TOPICS = 50
const BODY_LENGTH = 140

const userId = (n) => `user${1_000_000 + n}`
const newUser = (store, n) => store.createUser({ id: userId(n), handle: `member_${n}` })
const inTurn = (count, call) => keepInFlight({ count, inFlight: 16 }, call)

const like = ({ actor, target }, n) => actor(n).react(target(n))

/** Each makes the nth of its kind. */
const THINGS = {
  user: ({ store, users }, n) => newUser(store, users + n),
  post: ({ actor, write }, n) => actor(n).publish({ body: write(BODY_LENGTH), topics: [`topic${n % TOPICS}`] }),
  reply: ({ actor, target, write }, n) => actor(n).publish({ body: write(BODY_LENGTH), replyTo: target(n) }),
  like,
  follow: ({ actor, users }, n) => actor(n).follow(userId((n + 1 + Math.floor(n / users)) % users)),
  'like, with its event': like,
}

/** The users who act, and the posts that they act on. */
async function setScene(store, count) {
  const [users, write, posts] = [count / EACH, createWriter(), []]
  await inTurn(users, (n) => newUser(store, n))
  await inTurn(count / FOR_A_POST, async (n) => {
    posts[n] = (await store.as(userId((n * 7 + 11) % users)).publish({ body: write(BODY_LENGTH) })).id
  })
  const [actor, target] = [(n) => store.as(userId(n % users)), (n) => posts[Math.floor(n / FOR_A_POST)]]
  return { store, users, write, actor, target }
}

const making = (name, bytesOf) => async (context) => {
  const { openFeedStore } = await import('feedwire')
  const admin = await openIoredis(context.url, {})
  const call = (...words) => admin.call(...words)

  async function run({ count }) {
    const events = name.endsWith('event') ? 'events' : undefined
    const store = await openFeedStore(context.url, { events })
    const scene = await setScene(store, count)
    // The first loads the script.
    await THINGS[name](scene, 0)
    const [bytes, seconds] = [await bytesOf(call), await cpuSecondsOf(call)]
    await inTurn(count - 1, (n) => THINGS[name](scene, n + 1))
    const micros = ((await cpuSecondsOf(call)) - seconds) * 1e6
    const grown = (await bytesOf(call)) - bytes
    await store.close()
    return { bytes: grown / (count - 1), micros: micros / (count - 1) }
  }
  return { run, close: () => admin.quit() }
}

/** @returns {import('../lib/scenario.mjs').Scenario} */
const scenario = (name, startServer, place, bytesOf) => ({
  title: `${place} that ${name} takes for one of each thing`,
  unit: 'write',
  rounds: 1,
  warmUp: 0,
  startServer,
  workload: ({ quick }) => ({ count: quick ? 500 : 2000 }),
  contenders: Object.fromEntries(Object.keys(THINGS).map((thing) => [thing, making(thing, bytesOf)])),
  metric: { label: 'bytes', better: 'lower', of: ({ outcome }) => outcome.bytes },
  also: [
    {
      title: `processor time that ${name} spends on one of each thing`,
      metric: { label: 'µs', better: 'lower', of: ({ outcome }) => outcome.micros },
    },
  ],
  reset: ({ server }) => server.cli('FLUSHALL'),
  verify({ contender, outcome }) {
    if (outcome.bytes < 10) throw new Error(`A ${contender} added only ${outcome.bytes} bytes.`)
  },
})

export default [
  scenario('Redis', startRedis, 'memory', async (call) => Number((await infoOf(call, 'memory')).used_memory)),
  scenario('Kvrocks', startKvrocks, 'disk', diskBytesOf),
]
