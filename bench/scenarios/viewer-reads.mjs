import assert from 'node:assert/strict'
import { createRandom } from '../../__test__/support/random.mjs'
import {
  clusterNodes,
  communityRows,
  costing,
  filling,
  followRow,
  READERS,
  readerId,
  SERVER_CPU,
  single,
  startBoth,
  times,
  userRow,
} from '../lib/community.mjs'

const idsOf = (posts) => posts.map(({ id }) => id)
const home = async (store, n) => idsOf((await store.as(readerId(n)).home()).items)
const community = (count) => (settings) => ({
  ...(settings.quick ? { count: READERS, authors: 50, followees: 20 } : { count, authors: 1000, followees: 200 }),
  now: Math.floor(Date.now() / 3_600_000) * 3_600_000,
})

function assertFullPages({ outcome }) {
  for (const page of outcome.results) assert.equal(page.length, 20)
}

/** Each reader joins 20 spaces that have a post from an hour ago, and one in 40 of the authors is suspended. */
async function addSpaces(store, { authors, now }) {
  for (const id of times(20, (n) => `space${n}`)) {
    await store.createSpace({ id })
    for (const member of ['a1', ...times(READERS, readerId)]) await store.addMember(id, member)
    await store.as('a1').publish({ body: 'Hello', audience: { space: id } }, now - 3_600_000)
  }
  for (let n = 0; n < authors; n += 40) await store.setSuspended(`a${n}`, true)
}

const WITH_SPACES = { prefix: 'spaces:' }

const homeCost = {
  title: 'a page of `home`, against a plain `feed` page',
  unit: 'page',
  rounds: 3,
  workload: community(100),
  metric: SERVER_CPU,
  contenders: {
    top: ({ url }) => costing([url], async (store, n) => (await store.as(readerId(n)).top()).items),
    'with spaces': ({ url }) => costing([url], home, WITH_SPACES),
    home: ({ url }) => costing([url], home),
    feed: ({ url }) => costing([url], (store, n) => store.feed(readerId(n))),
  },
  among: ['home', 'feed'],
  baseline: 'feed',
  target: 1 / 2.5,
  also: [
    { title: 'a first page of `top`, against `home`', among: ['top', 'home'], baseline: 'home', target: 1 / 10 },
    {
      title: '`home` with 20 spaces and some suspended followees, against one without',
      among: ['with spaces', 'home'],
      baseline: 'home',
      target: 1 / 1.2,
    },
  ],
  async prepare({ server, workload }) {
    const rows = communityRows(workload)
    await filling([server.url], (store) => store.import(rows))
    await filling([server.url], (store) => store.import(rows).then(() => addSpaces(store, workload)), WITH_SPACES)
  },
  verify: assertFullPages,
}

const homeOnCluster = {
  title: '`home` on three masters, by the busiest, against one server',
  unit: 'page',
  rounds: 3,
  workload: community(400),
  metric: SERVER_CPU,
  startServer: startBoth,
  contenders: {
    'three masters': ({ url }) => costing(clusterNodes(url), home),
    'one server': ({ url }) => costing(single(url), home),
  },
  baseline: 'one server',
  target: 1.5,
  async prepare({ server: { url }, workload }) {
    const rows = communityRows(workload)
    await Promise.all([single(url), clusterNodes(url)].map((urls) => filling(urls, (store) => store.import(rows))))
  },
  verify: ({ outcome }) => outcome.results,
}

const homeOnReplicas = {
  title: '`home` on three masters with two replicas each and `readFromReplicas`, by the busiest, against one server',
  unit: 'page',
  rounds: 3,
  workload: community(400),
  metric: SERVER_CPU,
  startServer: () => startBoth({ replicas: 2 }),
  contenders: {
    'nine nodes': ({ url }) => costing(clusterNodes(url), home, { readFromReplicas: true }),
    'one server': ({ url }) => costing(single(url), home),
  },
  baseline: 'one server',
  target: 1.5,
  async prepare(context) {
    await homeOnCluster.prepare(context)
    await context.server.cluster.untilReplicated()
  },
  verify: homeOnCluster.verify,
}

/** Each followee has reposted 10 of 200 posts, within ten minutes of each. */
function stormRows(followees) {
  const [random, start] = [createRandom(1), Date.now() - 86_400_000]
  const posts = times(200, (n) => ({
    type: 'post',
    id: `p${n}`,
    authorId: `a${n}`,
    body: 'Hi',
    createdAt: start + n * 1000,
  }))
  const reposts = times(followees * 10, (n) => {
    const { id, createdAt } = random.pick(posts)
    return { type: 'repost', userId: `u${n % followees}`, postId: id, createdAt: createdAt + random.int(600_000) }
  })
  const users = ['me', ...times(followees, (n) => `u${n}`), ...times(200, (n) => `a${n}`)]
  return [...users.map(userRow), ...times(followees, (n) => followRow('me', `u${n}`)), ...posts, ...reposts]
}

const stormPage = (prefix) => (context) =>
  costing([context.url], async (store) => (await store.as('me').home()).items, { prefix })

const repostStorm = {
  title: '`home` with 5,000 followees who repost the same 200 posts',
  unit: 'page',
  rounds: 2,
  workload: ({ quick }) => ({ count: 5, followees: quick ? 100 : 5000 }),
  metric: SERVER_CPU,
  contenders: { '5,000 followees': stormPage('many:'), '500 followees': stormPage('few:') },
  among: ['5,000 followees'],
  limit: 100,
  also: [
    {
      title: 'the same, against a tenth of the followees',
      among: ['5,000 followees', '500 followees'],
      baseline: '500 followees',
      target: 1 / 10,
    },
  ],
  async prepare({ server, workload: { followees } }) {
    await filling([server.url], (store) => store.import(stormRows(followees)), { prefix: 'many:' })
    await filling([server.url], (store) => store.import(stormRows(followees / 10)), { prefix: 'few:' })
  },
  verify: assertFullPages,
}

const countReplies = (replies) => replies.reduce((count, reply) => count + 1 + countReplies(reply.replies), 0)

const wholeThread = {
  title: 'the scripts of a thread of 500 replies',
  unit: 'thread',
  rounds: 2,
  workload: () => ({ count: 10 }),
  metric: { label: 'scripts', better: 'lower', of: ({ outcome }) => Math.round(outcome.scripts) },
  limit: 2,
  also: [{ title: 'the same thread', metric: SERVER_CPU, limit: 50 }],
  contenders: {
    feedwire: ({ url }) => costing([url], async (store) => countReplies((await store.as('u0').thread('p')).items)),
  },
  async prepare({ server }) {
    const post = (id, n, replyTo) => ({ type: 'post', id, authorId: `u${n % 200}`, body: 'Hi', createdAt: n, replyTo })
    // There are 100 direct replies, and each has two with one of their own.
    const parentOf = (n) => (n < 100 ? 'p' : `r${n < 300 ? n % 100 : n - 200}`)
    const rows = [
      ...times(200, (n) => userRow(`u${n}`)),
      post('p', 0),
      ...times(500, (n) => post(`r${n}`, n, parentOf(n))),
    ]
    await filling([server.url], (store) => store.import(rows))
  },
  verify: ({ outcome }) => assert.equal(outcome.results[0], 500),
}

/** @type {import('../lib/scenario.mjs').Scenario[]} */
export default [homeCost, homeOnCluster, repostStorm, wholeThread, homeOnReplicas]
