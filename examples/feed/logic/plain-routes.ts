// Cassandra has no viewer. These routes give the page posts and follows there, in the same shapes, from the store alone.
import { type Cursor, type FeedStore, FeedwireError, type Page, type Post, type User } from 'feedwire'
import { found, type Input, publishOnce, type Routes } from './route-parts.js'
import { idOf, listUsers } from './users.js'

export const PLAIN_ROUTES: Routes<{ store: FeedStore; myId: string }> = {
  'GET /me': async ({ store, myId }) => found('user', await store.getUser(myId)),
  'GET /home': ({ store, myId }, input) =>
    slice(store, input, (page) => store.feed(myId, { ...page, includeOwn: true })),

  'POST /posts': async ({ store, myId }, { id, body, replyTo, audience }) => {
    if (replyTo || audience) throw new FeedwireError('unsupported', 'A store on Cassandra has no replies or audiences.')
    const publishing = store.publish({ id, authorId: myId, body })
    return withAuthor(store, await publishOnce(myId, publishing, () => store.getPost(id ?? '')))
  },
  'DELETE /posts/:postId': async ({ store, myId }, { postId }) => {
    const post = await store.getPost(postId)
    if (post && post.authorId !== myId) throw new FeedwireError('forbidden', 'Only its author may delete a post.')
    if (post) await store.deletePost(postId)
  },

  'GET /people': async ({ store, myId }, { search }) => {
    const others = (await listUsers(store, search)).filter(({ id }) => id !== myId)
    return { items: await Promise.all(others.map((user) => seenBy(store, myId, user))), next: null }
  },
  'GET /profiles/:handle': async ({ store, myId }, { handle }) => {
    const user = found('user', await store.getUserByHandle(handle))
    return { ...(await seenBy(store, myId, user)), counts: await store.followCounts(user.id) }
  },
  'GET /profiles/:handle/posts': async ({ store }, input) => {
    const id = await idOf(store, input.handle)
    return slice(store, input, (page) => store.postsByAuthor(id, page))
  },
  'PUT /following/:userId': ({ store, myId }, { userId }) => store.follow(myId, userId),
  'DELETE /following/:userId': ({ store, myId }, { userId }) => store.unfollow(myId, userId),
}

async function seenBy(store: FeedStore, myId: string, user: User) {
  return { ...user, viewer: { following: await store.isFollowing(myId, user.id) } }
}

async function withAuthor(store: FeedStore, post: Post) {
  return { ...post, author: await store.getUser(post.authorId) }
}

/** A full page may be the last one, so the page after it can be empty. */
async function slice(store: FeedStore, { limit, cursor }: Input, read: (page: Page) => Promise<Post[]>) {
  if (!/^\d*$/.test(`${limit ?? ''}`)) throw new FeedwireError('invalid_option', 'limit must be a whole number.')
  const size = Number(limit) || 20
  const posts = await read({ limit: size, before: cursor ? parseCursor(cursor) : undefined })
  const items = await Promise.all(posts.map((post) => withAuthor(store, post)))
  const last = posts[size - 1]
  return { items: items.filter(({ author }) => author), next: last ? `${last.createdAt}:${last.id}` : null }
}

function parseCursor(text: string): Cursor {
  const [, createdAt, id] = /^(\d+):(.+)$/.exec(text) ?? []
  if (createdAt && id) return { createdAt: Number(createdAt), id }
  throw new FeedwireError('invalid_cursor', 'The cursor must be the "next" of an earlier page.')
}
