import { type FeedStore, StoreError } from 'feedwire'
import { withLinks } from './text.js'
import { listUsers } from './users.js'

export const SAMPLE_USERS = ['alice', 'bob', 'carol', 'sample_news', 'sample_private']
export const SAMPLE_TOPICS = ['feedwire', 'tips']

const SECOND_TAB = 'Open this page in a second tab, act as another user and post. It shows up here at once. #tips'

const minutesAgo = (minutes: number) => Date.now() - minutes * 60_000

/** Gives sample users and posts to a store that has no users at all. */
export async function addSamples(store: FeedStore, tip = SECOND_TAB): Promise<void> {
  if ((await listUsers(store)).length > 0) return
  try {
    for (const name of SAMPLE_USERS) await store.createUser({ id: name, handle: name })
  } catch (error) {
    // Another replica is adding them.
    if (error instanceof StoreError && (error.code === 'user_exists' || error.code === 'handle_taken')) return
    throw error
  }
  await store.follow('alice', 'bob')
  await store.follow('alice', 'carol')
  await store.follow('bob', 'alice')
  await (store.capabilities.social ? addSocialPosts(store, tip) : addPlainPosts(store))
}

async function addSocialPosts(store: FeedStore, tip: string): Promise<void> {
  async function post(id: string, authorId: string, age: number, body: string): Promise<void> {
    await store.as(authorId).publish({ id, ...(await withLinks(store, body)) }, minutesAgo(age))
  }
  await store.as('sample_private').setPrivate(true)
  await post('sample-private', 'sample_private', 300, 'Only my followers can read this.')
  await post('sample-top', 'sample_news', 180, 'Top ranks your home by likes, reposts and replies. #tips')
  await post('sample-topic', 'sample_news', 50, 'Follow a topic, and its posts join your home. #feedwire')
  await post('sample-1', 'alice', 24, 'Mention someone, such as @carol, and their bell rings.')
  await post('sample-2', 'bob', 9, tip)
  await post('sample-3', 'carol', 3, 'Under Consumer, make the handler fail, post, and watch the retries. #feedwire')

  const [alice, bob, carol] = [store.as('alice'), store.as('bob'), store.as('carol')]
  await alice.followTopic('feedwire')
  await bob.follow('sample_private')
  await bob.repost('sample-top', minutesAgo(15))
  await carol.publish({ id: 'sample-reply', body: 'It did.', replyTo: 'sample-1' }, minutesAgo(20))
  await alice.publish(
    { id: 'sample-answer', body: 'A thread shows replies to replies too.', replyTo: 'sample-reply' },
    minutesAgo(18),
  )
  await bob.publish(
    { id: 'sample-followers', body: 'This one is for my followers only.', audience: 'followers' },
    minutesAgo(200),
  )

  const space = (await store.createSpace({ id: 'sample-club' })).id
  await store.addMember(space, 'alice', { role: 'admin' })
  await store.addMember(space, 'carol')
  await carol.publish(
    { id: 'sample-in-club', body: 'Only this club’s members can read this.', audience: { space } },
    minutesAgo(240),
  )

  for (const fan of [bob, carol]) await fan.react('sample-1', 'like', minutesAgo(12))
  for (const fan of [alice, bob, carol]) await fan.react('sample-top', 'like', minutesAgo(14))
}

async function addPlainPosts(store: FeedStore): Promise<void> {
  const posts = [
    { authorId: 'alice', body: 'A home feed is merged when it is read, so an unfollow shows at once.' },
    { authorId: 'bob', body: 'Act as another user and post, then come back.' },
    { authorId: 'carol', body: 'Start the app without FEED_URL to see the rest of it.' },
  ]
  for (const [n, post] of posts.entries()) {
    await store.publish({ id: `sample-${n + 1}`, ...post }, minutesAgo(posts.length - n))
  }
}
