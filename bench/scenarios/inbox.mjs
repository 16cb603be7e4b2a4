import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { createRandom } from '../../__test__/support/random.mjs'
import { startCluster } from '../../__test__/support/redis-cluster.mjs'
import {
  clusterNodes,
  costing,
  filling,
  followRow,
  SERVER_CPU,
  single,
  startBoth,
  times,
  userRow,
} from '../lib/community.mjs'
import { keepInFlight } from '../lib/work.mjs'

const each = (count, call) => keepInFlight({ count, inFlight: 32 }, call)
const EVENTS = { events: 'events' }

/** Ids that only count up would crowd into some of the shards. */
const scattered = (n) => createHash('sha1').update(String(n)).digest('hex').slice(0, 12)

/** Each user has posted twelve times. Others have liked, reposted and answered those posts, and mentioned the user. */
async function fillInboxes(store, { users }) {
  const random = createRandom(3)
  const other = (n) => store.as(scattered((n + 1 + random.int(users - 1)) % users))
  await store.import(times(users, (n) => ({ ...userRow(scattered(n)), handle: `u${n}` })))
  await each(users * 12, async (n) => {
    const [author, id, fans] = [scattered(n % users), `p${n}`, times(5, () => other(n))]
    await store.as(author).publish({ id, body: `Sample post ${n}, about as long as people write them` })
    for (const fan of fans.slice(0, 1 + (n % 3))) await fan.react(id)
    if (n % 7 === 0) await fans[3].repost(id)
    await fans[4].publish({ body: 'A sample answer', ...(n % 11 < 8 ? { replyTo: id } : { mentions: [author] }) })
  })
}

const firstPages = (urls) => (context) =>
  costing(
    urls(context.url),
    async (store, n) => (await store.as(scattered(n % context.workload.users)).notifications()).items,
  )

const pagesOnCluster = {
  title: 'a page of notifications on three masters, by the busiest, against one server',
  unit: 'page',
  rounds: 3,
  workload: ({ quick }) => (quick ? { count: 10, users: 6 } : { count: 800, users: 200 }),
  metric: SERVER_CPU,
  startServer: startBoth,
  contenders: { 'three masters': firstPages(clusterNodes), 'one server': firstPages(single) },
  baseline: 'one server',
  target: 1.5,
  async prepare({ server: { url }, workload }) {
    await Promise.all(
      [single(url), clusterNodes(url)].map((urls) => filling(urls, (store) => fillInboxes(store, workload))),
    )
  },
  verify: ({ outcome }) => outcome.results.map((page) => assert.equal(page.length, 20)).length,
}

/** Gives `user` a reply at the foot of a thread of 30, and `count` unread answers to it. */
async function answerDeeply(store, user, count) {
  let replyTo
  for (const author of [...times(29, (n) => `u${n}`), user]) {
    replyTo = (await store.as(author).publish({ body: 'Hello', replyTo })).id
  }
  await each(count, (n) => store.as(`u${n}`).publish({ body: 'Hello', replyTo }))
}

const badgeOf = (user) => (context) => costing([context.url], (store) => store.as(user).unreadCount())

const badge = {
  title: 'the badge at 1,000 unread replies in a deep thread, against one',
  unit: 'badge',
  rounds: 3,
  workload: ({ quick }) => (quick ? { count: 10, unread: 40 } : { count: 5000, unread: 1000 }),
  metric: SERVER_CPU,
  contenders: { '1,000 unread': badgeOf('busy'), 'one unread': badgeOf('quiet') },
  baseline: 'one unread',
  target: 0.9,
  prepare: ({ server, workload: { unread } }) =>
    filling([server.url], async (store) => {
      await store.import(['busy', 'quiet', ...times(unread, (n) => `u${n}`)].map(userRow))
      await Promise.all([answerDeeply(store, 'busy', unread), answerDeeply(store, 'quiet', 1)])
    }),
  verify: ({ contender, workload, outcome }) =>
    assert.equal(outcome.results[0], contender === 'one unread' ? 1 : workload.unread),
}

const LIKES = 100

/** A hundred likes, one after another. With `live` open, it lasts until the author has heard of the last. */
const liking = (isLive) => (context) => {
  let live
  async function like(store) {
    const { id } = await store.publish({ authorId: 'star', body: 'Hello' })
    async function listen() {
      for (let heard = 0; heard < LIKES; ) if ((await live.next()).value.type === 'notification') heard++
    }
    const listening = isLive && listen()
    for (let n = 0; n < LIKES; n++) await store.as(`u${n}`).react(id)
    await listening
    return (await store.as('star').post(id)).counts.reactions.like
  }
  return costing([context.url], like, EVENTS, async (store) => {
    live = isLive && store.as('star').live()
    await live?.ready?.()
  })
}

const likesWhileLive = {
  title: '100 likes for an author with 900 unread and `live` open, against the same without',
  unit: 'hundred',
  rounds: 7,
  workload: ({ quick }) => ({ count: 1, unread: quick ? LIKES : 900 }),
  metric: SERVER_CPU,
  contenders: { 'with live': liking(true), without: liking(false) },
  baseline: 'without',
  target: 0.5,
  prepare: ({ server, workload: { unread } }) =>
    filling([server.url], async (store) => {
      await store.import(['star', ...times(unread, (n) => `u${n}`)].map(userRow))
      await answerDeeply(store, 'star', unread)
    }),
  verify: ({ outcome }) => assert.equal(outcome.results[0], LIKES),
}

/** `star` publishes a post and reposts another. It lasts until each follower has both. */
function reaching(context) {
  let subscriptions
  async function reach(store) {
    const [star, { id }] = [store.as('star'), await store.as('other').publish({ body: 'Hello' })]
    let reached = 0
    for (const act of [() => star.publish({ body: 'Hello' }), () => star.repost(id)]) {
      const items = Promise.all(subscriptions.map((subscription) => subscription.next()))
      const post = await act()
      reached += (await items).filter(({ value }) => value.post.id === post.id).length
    }
    return reached
  }
  return costing(context.url.split(' '), reach, EVENTS, async (store) => {
    subscriptions = times(context.workload.followers, (n) => store.as(`u${n}`).live())
    await Promise.all(subscriptions.map((subscription) => subscription.ready()))
  })
}

const fanOut = {
  title: 'the scripts that bring a post and a repost to 10,000 `live` followers, on three masters',
  unit: 'post',
  rounds: 1,
  warmUp: 0,
  workload: ({ quick }) => ({ count: 1, followers: quick ? 50 : 10_000 }),
  metric: { label: 'scripts', better: 'lower', of: ({ outcome }) => outcome.scripts },
  limit: 500,
  async startServer() {
    const cluster = await startCluster()
    return { url: cluster.urls.join(' '), stop: () => cluster.stop() }
  },
  contenders: { feedwire: reaching },
  prepare({ server, workload: { followers } }) {
    const ids = times(followers, (n) => `u${n}`)
    const rows = [...['star', 'other', ...ids].map(userRow), ...ids.map((id) => followRow(id, 'star'))]
    return filling(server.url.split(' '), (store) => store.import(rows))
  },
  verify: ({ workload, outcome }) => assert.equal(outcome.results[0], workload.followers * 2),
}

/** @type {import('../lib/scenario.mjs').Scenario[]} */
export default [pagesOnCluster, badge, likesWhileLive, fanOut]
