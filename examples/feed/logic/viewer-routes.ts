// The social network. Who may see and do what is the viewer's business, so most routes are one call.
import { type Actor, found, page, publishOnce, type Routes } from './route-parts.js'
import { withLinks } from './text.js'
import { idOf, listUsers } from './users.js'

export const VIEWER_ROUTES: Routes<Actor> = {
  'GET /me': async ({ me, myId }) => {
    const [user, unread] = await Promise.all([me.user(myId), me.unreadCount()])
    return { ...found('user', user), unread }
  },
  'PUT /me/private': ({ me }, { isPrivate }) => me.setPrivate(isPrivate),

  'GET /home': ({ me }, input) => me.home(page(input)),
  'GET /top': ({ me }, input) => me.top(page(input)),

  'POST /posts': async ({ me, myId, store }, { id, body, replyTo, audience }) => {
    const publishing = me.publish({ id, replyTo, audience, ...(await withLinks(store, body)) })
    return publishOnce(myId, publishing, () => me.post(id ?? ''))
  },
  'GET /posts/:postId': async ({ me }, { postId }) => found('post', await me.post(postId)),
  'PATCH /posts/:postId': async ({ me, store }, { postId, body }) => me.edit(postId, await withLinks(store, body)),
  'DELETE /posts/:postId': ({ me }, { postId }) => me.delete(postId),
  'GET /posts/:postId/replies': ({ me }, input) => me.replies(input.postId, page(input)),
  'GET /posts/:postId/thread': async ({ me }, input) => found('post', await me.thread(input.postId, page(input))),
  'PUT /posts/:postId/hidden': ({ me }, { postId }) => me.setHidden(postId, true),
  'DELETE /posts/:postId/hidden': ({ me }, { postId }) => me.setHidden(postId, false),
  'PUT /posts/:postId/like': ({ me }, { postId }) => me.react(postId),
  'DELETE /posts/:postId/like': async ({ me }, { postId }) => found('post', await me.unreact(postId)),
  'PUT /posts/:postId/repost': ({ me }, { postId }) => me.repost(postId),
  'DELETE /posts/:postId/repost': async ({ me }, { postId }) => found('post', await me.unrepost(postId)),

  'GET /topics': ({ me }, input) => me.topics(page(input)),
  'GET /topics/:topic/posts': ({ me }, input) => me.topic(input.topic, page(input)),
  'PUT /topics/:topic': ({ me }, { topic }) => me.followTopic(topic),
  'DELETE /topics/:topic': ({ me }, { topic }) => me.unfollowTopic(topic),

  'GET /people': async ({ me, myId, store }, { search }) => {
    const people = await me.getUsers((await listUsers(store, search)).map(({ id }) => id))
    return { items: people.filter((user) => user && user.id !== myId), next: null }
  },
  'GET /profiles/:handle': async ({ me }, { handle }) => found('user', await me.userByHandle(handle)),
  'GET /profiles/:handle/posts': async ({ me, store }, input) => me.posts(await idOf(store, input.handle), page(input)),
  'GET /profiles/:handle/followers': async ({ me, store }, input) =>
    me.followers(await idOf(store, input.handle), page(input)),
  'GET /profiles/:handle/following': async ({ me, store }, input) =>
    me.following(await idOf(store, input.handle), page(input)),
  'PUT /following/:userId': async ({ me }, { userId }) => ({ state: await me.follow(userId) }),
  'DELETE /following/:userId': ({ me }, { userId }) => me.unfollow(userId),
  'DELETE /followers/:userId': ({ me }, { userId }) => me.removeFollower(userId),
  'GET /requests': ({ me }, input) => me.requests(page(input)),
  'PUT /requests/:userId': ({ me }, { userId }) => me.accept(userId),
  'DELETE /requests/:userId': ({ me }, { userId }) => me.reject(userId),
  'PUT /muted/:userId': ({ me }, { userId }) => me.mute(userId),
  'DELETE /muted/:userId': ({ me }, { userId }) => me.unmute(userId),
  'PUT /blocked/:userId': ({ me }, { userId }) => me.block(userId),
  'DELETE /blocked/:userId': ({ me }, { userId }) => me.unblock(userId),

  'GET /notifications': ({ me }, input) => me.notifications(page(input)),
  'PUT /notifications/read': async ({ me }, { upTo }) => ({ unread: await me.markRead(upTo) }),
}
