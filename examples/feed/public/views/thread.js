// A post, below all that it answers and above the tree of its replies.
import { onePage } from '../lib/list.js'
import { composer } from '../parts/composer.js'
import { unlessGone } from '../parts/post.js'
import { PostList } from '../parts/post-list.js'

export function thread(screen, postId, intent) {
  const form = composer(screen, { replyTo: postId, placeholder: 'Write a reply' })
  const read = (input) => screen.call('GET /posts/:postId/thread', { postId, ...input })

  async function loadHead() {
    const { ancestors, post } = await read({ limit: 1 })
    const chain = [...ancestors, post]
    const isAdmin = await isAdminOf(screen, chain[0])
    const mayHide = (at) => isAdmin || isHostOf(screen.myId, chain.slice(0, at))
    return onePage(...chain.map((post, at) => ({ ...post, place: { mayHide: mayHide(at) } })))
  }
  const head = new PostList(screen, {
    label: 'Post',
    className: 'thread',
    load: loadHead,
    missing: 'This post was deleted, or is not yours to see.',
  })

  // A new reply belongs at the end, which may be pages away. So those written here come first, below the box.
  const sentIds = []
  screen.on(['sent'], ({ post }) => post.replyTo === postId && sentIds.unshift(post.id))
  async function readSent(id) {
    const found = await read({ postId: id }).catch(unlessGone)
    return found ? [{ ...found.post, replies: found.items, hasMore: found.next !== null }] : []
  }

  async function loadReplies(cursor) {
    const sent = cursor ? [] : (await Promise.all(sentIds.map(readSent))).flat()
    const { ancestors, post, items, next } = await read({ cursor })
    const chain = [...ancestors, post]
    const isAdmin = await isAdminOf(screen, chain[0])
    const rows = (replies, above) =>
      replies.flatMap(({ replies: below, hasMore, ...reply }) => {
        const place = { depth: above.length - chain.length, hasMore, mayHide: isAdmin || isHostOf(screen.myId, above) }
        return [{ ...reply, place }, ...rows(below, [...above, reply])]
      })
    const others = items.filter(({ id }) => !sent.some((reply) => reply.id === id))
    return { items: rows([...sent, ...others], chain), next }
  }
  const replies = new PostList(screen, { label: 'Replies', load: loadReplies, empty: 'No replies yet.', missing: '' })

  return {
    title: 'Thread',
    nodes: [head.node, form, replies.node],
    focus: intent === 'reply' ? form.elements[0] : null,
  }
}

/** A user may hide a reply to a post of theirs, and any reply in a thread that they began. */
const isHostOf = (userId, above) => [above[0], above.at(-1)].some((post) => post?.authorId === userId)

/** So may the admin of the club that it is in. An author who has left still sees their post, and is no admin. */
async function isAdminOf(screen, { audience }) {
  if (!audience.space) return false
  const club = await screen.call('GET /clubs/:clubId', { clubId: audience.space }).catch(unlessGone)
  return club?.role === 'admin'
}
