// The feed store's contract in its plainest form, for well-formed input. A refusal is thrown as its code.
import { byBytes } from './feed-names.mjs'

const newestFirst = (a, b) => b.createdAt - a.createdAt || byBytes(b.id, a.id)
const folded = (handle) => handle.normalize('NFKC').toUpperCase()

/** Stands for whichever time a post was edited at. */
export const EDITED = 'edited'

/** `item` with `changes`, of which a null removes its field. */
const changed = (item, changes) =>
  Object.fromEntries(Object.entries({ ...item, ...changes }).filter(([, value]) => value !== null))

function refuse(code) {
  throw Object.assign(new Error(code), { code })
}

export class FeedModel {
  #users = new Map()
  #posts = new Map()
  #edges = []

  createUser({ id, handle = '', ...rest }, createdAt) {
    if (this.#users.has(id)) refuse('user_exists')
    if (this.getUserByHandle(handle)) refuse('handle_taken')
    this.#users.set(id, { id, handle, createdAt, ...rest })
    return this.getUser(id)
  }

  getUser(id) {
    return this.#users.get(id) ?? null
  }

  getUserByHandle(handle) {
    return [...this.#users.values()].find((user) => handle !== '' && folded(user.handle) === folded(handle)) ?? null
  }

  getUsers(ids) {
    return ids.map((id) => this.getUser(id))
  }

  users() {
    return [...this.#users.values()].sort((a, b) => byBytes(a.id, b.id))
  }

  updateUser(id, changes) {
    this.#require(id)
    const holder = this.getUserByHandle(changes.handle ?? '')
    if (holder && holder.id !== id) refuse('handle_taken')
    this.#users.set(id, changed(this.getUser(id), changes))
    return this.getUser(id)
  }

  deleteUser(id) {
    this.#edges = this.#edges.filter((edge) => !edge.includes(id))
    for (const post of this.#posts.values()) if (post.authorId === id) this.#posts.delete(post.id)
    return this.#users.delete(id)
  }

  follow(follower, followee) {
    if (this.isFollowing(follower, followee)) return
    if (follower === followee) refuse('self_follow')
    this.#edges.push([follower, followee])
  }

  unfollow(follower, followee) {
    this.#require(follower, followee)
    this.#edges = this.#edges.filter(([from, to]) => from !== follower || to !== followee)
  }

  isFollowing(follower, followee) {
    this.#require(followee)
    return this.following(follower).includes(followee)
  }

  following(id, page) {
    return this.#neighbours(id, 0, page)
  }

  followers(id, page) {
    return this.#neighbours(id, 1, page)
  }

  followCounts(id) {
    return { following: this.following(id).length, followers: this.followers(id).length }
  }

  publish({ ttl: _ttl, ...post }, createdAt) {
    this.#require(post.authorId)
    if (this.#posts.has(post.id)) refuse('post_exists')
    this.#posts.set(post.id, { body: '', ...post, createdAt })
    return this.getPost(post.id)
  }

  getPost(id) {
    return this.#posts.get(id) ?? null
  }

  getPosts(ids) {
    return ids.map((id) => this.getPost(id))
  }

  updatePost(id, changes) {
    const old = this.getPost(id)
    if (!old) return null
    const post = changed(old, changes)
    if (post.body === '' && !('data' in post)) refuse('invalid_body')
    if (JSON.stringify(post) !== JSON.stringify(old)) this.#posts.set(id, { ...post, editedAt: EDITED })
    return this.getPost(id)
  }

  deletePost(id) {
    return this.#posts.delete(id)
  }

  postsByAuthor(id, page) {
    this.#require(id)
    return this.#page([id], page)
  }

  feed(id, page) {
    return this.#page([...this.following(id), ...(page?.includeOwn ? [id] : [])], page)
  }

  /** Without `expiresAt`, and without the dates of follows. */
  export() {
    const ids = this.users().map(({ id }) => id)
    const follows = (followeeId) => this.followers(followeeId).map((followerId) => ({ followerId, followeeId }))
    const posts = (id) => this.postsByAuthor(id, { limit: Infinity }).reverse()
    const rowsOf = (type, items) => items.map((item) => ({ type, ...item }))
    return [
      ...rowsOf('user', this.users()),
      ...rowsOf('follow', ids.flatMap(follows)),
      ...rowsOf('post', ids.flatMap(posts)),
    ]
  }

  #require(...ids) {
    if (!ids.every((id) => this.#users.has(id))) refuse('user_not_found')
  }

  #neighbours(id, end, { limit, after = '' } = {}) {
    this.#require(id)
    const others = this.#edges.filter((edge) => edge[end] === id).map((edge) => edge[1 - end])
    return others
      .filter((other) => byBytes(other, after) > 0)
      .sort(byBytes)
      .slice(0, limit)
  }

  #page(authors, { limit = 20, before, after } = {}) {
    const posts = [...this.#posts.values()]
      .filter((post) => authors.includes(post.authorId))
      .filter((post) => (!before || newestFirst(before, post) < 0) && (!after || newestFirst(post, after) < 0))
      .sort(newestFirst)
    return after ? posts.slice(-limit) : posts.slice(0, limit)
  }
}
