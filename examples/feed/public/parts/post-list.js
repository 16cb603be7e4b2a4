import { List } from '../lib/list.js'
import { postRow } from './post.js'

export class PostList extends List {
  /** Takes the options of a `List`, and `route` with `input` in place of `load`. */
  constructor(screen, { route, input, ...options }) {
    super(screen, {
      label: 'Posts',
      load: (cursor) => screen.call(route, { ...input, cursor }),
      createRow: (post, list) => postRow(screen, list, post),
      staleOn: ['posts', 'counts', 'people', 'sent'],
      ...options,
    })
  }

  add(post) {
    this.change((posts) => (posts.some(({ id }) => id === post.id) ? replaced(posts, post) : [post, ...posts]))
  }

  replace(post) {
    this.change((posts) => replaced(posts, post))
  }

  remove(postId) {
    this.change((posts) => posts.filter(({ id }) => id !== postId))
  }
}

/** A post that was read alone does not say whose repost brought it here, or where it stands in a thread. */
const replaced = (posts, post) =>
  posts.map((old) => (old.id === post.id ? { repostedBy: old.repostedBy, place: old.place, ...post } : old))
