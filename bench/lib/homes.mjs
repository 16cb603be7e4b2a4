// What viewers add to the graph of feeds.mjs, and their home page as an ioredis user writes it.
import { createRandom } from '../../__test__/support/random.mjs'
import { READERS, readerId } from './feeds.mjs'
import { keepInFlight } from './work.mjs'

const HOUR = 3_600_000
/** The kinds of reaction in the graph. The empty one is a repost. */
const KINDS = ['', 'like', '🎉']

/**
 * Gives the newest posts of each reader's feed reactions, replies and reposts. Each reader also follows two topics,
 * mutes a followee and blocks a stranger. About a quarter of a first page then comes by a repost or a topic.
 */
export async function addViewers(store, { authors }) {
  const random = createRandom(11)
  const anyone = () => store.as(`a${random.int(authors)}`)
  const acts = []
  for (let index = 0; index < READERS; index++) {
    const reader = store.as(readerId(index))
    const [followees, posts] = [await store.following(reader.id), await store.feed(reader.id, { limit: 30 })]
    const recently = () => posts[0].createdAt - random.int(posts[0].createdAt - posts.at(-1).createdAt + HOUR)
    for (const { id } of posts) {
      for (let n = random.int(6); n > 0; n--) acts.push(['react', anyone(), id, random.pick(['like', 'like', '🎉'])])
      if (random.int(3) === 0) acts.push(['publish', anyone(), { body: 'A reply', replyTo: id }])
      if (random.int(4) === 0) acts.push(['react', reader, id])
    }
    for (const [n, id] of followees.slice(0, followees.length / 10).entries()) {
      const time = n < 4 ? recently() : posts.at(-1).createdAt - (1 + random.int(2000)) * HOUR
      acts.push(['repost', store.as(id), `a${random.int(authors)}-0`, time])
    }
    for (const topic of [`t${index}`, `u${index}`]) {
      acts.push(['followTopic', reader, topic])
      for (const n of [1, 2]) {
        acts.push(['publish', anyone(), { id: `${topic}-${n}`, body: 'On a topic', topics: [topic] }, recently()])
      }
    }
    await store.createUser({ id: `pest${index}`, handle: `pest${index}` })
    acts.push(['mute', reader, followees.at(-1)], ['block', reader, `pest${index}`])
  }
  await keepInFlight({ count: acts.length, inFlight: 64 }, (n) => {
    const [verb, viewer, ...args] = acts[n]
    return viewer[verb](...args)
  })
}

const inPairs = (reply) => reply.flat().flatMap((id, at, all) => (at % 2 ? [] : [[id, Number(all[at + 1])]]))

/**
 * Reads a first page from feedwire's own keys on one server, in five pipelined steps: the relations, a page of ids from each
 * timeline, the best candidates, their authors and counts, and the reposters. It takes half a page more than it needs, and
 * so is short if more than that are hidden, which the graph does not have.
 */
export async function pipelinedHome(client, user, limit = 20) {
  const root = 'feed:{0}:'
  const run = async (commands) => (await client.pipeline(commands).exec()).map(([, reply]) => reply)
  const profile = (id) => ['hmget', `${root}account:${id}`, 'handle', 'createdAt', 'private']
  const toUser = (id, [handle, createdAt]) => ({ id, handle, createdAt: Number(createdAt) })

  const own = ['following', 'topics', 'muting', 'blocking', 'blockers']
  const [followees, topics, ...others] = await run(own.map((kind) => ['zrange', `${root}${kind}:${user}`, 0, -1]))
  const [direct, hidden] = [new Set([user, ...followees]), new Set(others.flat())]

  const heard = followees.filter((id) => !hidden.has(id))
  const timelines = [
    ...[user, ...heard].map((id) => `posts:${id}`),
    ...topics.map((topic) => `topic:${topic.split('\t')[0]}`),
    ...heard.map((id) => `reposts:${id}`),
  ]
  const lists = await run(timelines.map((name) => ['zrevrange', root + name, 0, limit - 1, 'WITHSCORES']))
  const candidates = lists
    .flatMap((list, at) => inPairs(list).map(([id, time]) => ({ id, time, isRepost: timelines[at][0] === 'r' })))
    .sort((a, b) => b.time - a.time)
    .slice(0, limit * 1.5)

  const records = (await client.mget(candidates.map(({ id }) => `${root}post:${id}`))).map((text) => text.split('\x01'))
  const details = await run(
    candidates.flatMap(({ isRepost }, at) => {
      const [authorId, , generation] = records[at]
      const reposters = `${root}reactors:${generation}\t`
      return [
        profile(authorId),
        ['hmget', `${root}counts:${generation}`, 'reactions', 'replies', 'reposts', 'thread'],
        ['zmscore', `${root}reacted:${user}`, ...KINDS.map((kind) => `${generation}\t${kind}`)],
        ...(isRepost ? [['zinter', 2, reposters, `${root}following:${user}`, 'WITHSCORES']] : []),
      ]
    }),
  )

  const page = new Map()
  for (const [at, { id, time, isRepost }] of candidates.entries()) {
    const [[authorId, createdAt], body] = [records[at], records[at].at(-1)]
    const [author, [reactions, replies, reposts, thread], held, via = []] = details.splice(0, isRepost ? 4 : 3)
    const reposters = inPairs(via).filter(([reposter]) => !hidden.has(reposter))
    if (page.size === limit || hidden.has(authorId) || (author[2] && !direct.has(authorId))) continue
    if (isRepost && (direct.has(authorId) || reposters[0][1] !== time)) continue
    const kinds = KINDS.filter((_, n) => held[n] !== null)
    page.set(id, {
      id,
      body,
      createdAt: Number(createdAt),
      author: toUser(authorId, author),
      repostedBy: isRepost ? reposters.slice(0, 3).map(([reposter]) => reposter) : undefined,
      counts: {
        reactions: JSON.parse(reactions ?? '{}'),
        replies: Number(replies),
        reposts: Number(reposts),
        thread: Number(thread),
      },
      viewer: { reactions: kinds.filter(Boolean), reposted: kinds.includes('') },
    })
  }

  const reposted = [...page.values()].filter((post) => post.repostedBy)
  const profiles = await run(reposted.flatMap((post) => post.repostedBy.map(profile)))
  for (const post of reposted) post.repostedBy = post.repostedBy.map((id) => toUser(id, profiles.shift()))
  return [...page.values()]
}
