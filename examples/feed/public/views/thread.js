// A post, below the one that it answers and above its replies.
import { onePage } from '../lib/list.js'
import { composer } from '../parts/composer.js'
import { unlessGone } from '../parts/post.js'
import { PostList } from '../parts/post-list.js'

export function thread(screen, postId, intent) {
  const form = composer(screen, { replyTo: postId, placeholder: 'Write a reply' })

  async function load() {
    const post = await screen.call('GET /posts/:postId', { postId })
    if (!post.replyTo) return onePage(post)
    const parent = await screen.call('GET /posts/:postId', { postId: post.replyTo }).catch((error) => {
      // Its author may have blocked this user.
      if (error.code !== 'post_not_found') throw error
    })
    return parent ? onePage(parent, post) : onePage(post)
  }
  const head = new PostList(screen, {
    label: 'Post',
    className: 'thread',
    load,
    missing: 'This post was deleted, or is not yours to see.',
  })

  // A new reply belongs at the end, which may be pages away. So those written here come first, below the box.
  const sentIds = []
  const readSent = (id) => screen.call('GET /posts/:postId', { postId: id }).catch(unlessGone)
  async function loadReplies(cursor) {
    const sent = cursor ? [] : (await Promise.all(sentIds.map(readSent))).filter(Boolean)
    const { items, next } = await screen.call('GET /posts/:postId/replies', { postId, cursor })
    return { items: [...sent, ...items.filter(({ id }) => !sent.some((post) => post.id === id))], next }
  }
  screen.on(['sent'], ({ post }) => post.replyTo === postId && sentIds.unshift(post.id))
  const replies = new PostList(screen, {
    label: 'Replies',
    load: loadReplies,
    empty: 'No replies yet.',
    missing: '',
  })
  return {
    title: 'Thread',
    nodes: [head.node, form, replies.node],
    focus: intent === 'reply' ? form.elements[0] : null,
  }
}
