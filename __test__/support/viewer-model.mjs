// The viewer's contract in its plainest form, for well-formed input. It keeps only facts, and works out each answer
// from them. A list comes whole, and a refusal is thrown as its code.
import { isDeepStrictEqual } from 'node:util'
import { InboxModel } from './viewer-model-inbox.mjs'

const DAY = 86_400_000

const byId = (a, b) => (a.id < b.id ? -1 : a.id > b.id ? 1 : 0)
const newestFirst = (a, b) => b.at - a.at || byId(b, a)
const fold = (topic) => topic.normalize('NFKC').toLowerCase()
const firstOf = (post) => (post.parent ? firstOf(post.parent) : post)

function refuse(code) {
  throw Object.assign(new Error(code), { code })
}

/** The store's side: what exists, and who may see it. */
export class SocialModel {
  users = new Map()
  posts = new Map()
  spaces = new Map()
  inbox = new InboxModel(this)

  as(id) {
    return new ViewerModel(this, id)
  }

  createUser({ id, handle }, createdAt) {
    if (this.users.has(id)) refuse('user_exists')
    const relations = { follows: new Set(), asked: new Set(), blocks: new Set(), mutes: new Set() }
    this.users.set(id, { id, profile: { id, handle, createdAt }, isPrivate: false, topics: new Map(), ...relations })
    return this.users.get(id).profile
  }

  deleteUser(id) {
    const user = this.users.get(id)
    if (!user) return false
    for (const post of this.posts.values()) {
      if (post.author === user) this.deletePost(post.id)
      post.reactions = post.reactions.filter((reaction) => reaction.user !== user)
      post.reposts.delete(user)
    }
    for (const other of this.users.values()) {
      for (const relation of [other.follows, other.asked, other.blocks, other.mutes]) relation.delete(user)
      this.inbox.withdrawAll(other, user)
    }
    for (const space of this.spaces.values()) space.members.delete(user)
    return this.users.delete(id)
  }

  deletePost(id) {
    for (const reply of this.repliesTo(this.posts.get(id))) this.deletePost(reply.id)
    return this.posts.delete(id)
  }

  follow(followerId, followeeId) {
    const [follower, followee] = [this.user(followerId), this.user(followeeId)]
    if (this.areApart(follower, followee)) refuse('forbidden')
    this.endRequest(follower, followee)
    follower.follows.add(followee)
  }

  unfollow(followerId, followeeId) {
    this.endFollow(this.user(followerId), this.user(followeeId))
  }

  createSpace({ id, isPrivate = true }) {
    if (this.spaces.has(id)) refuse('space_exists')
    this.spaces.set(id, { id, isPrivate, members: new Map() })
    return { id, isPrivate }
  }

  deleteSpace(id) {
    const space = this.spaces.get(id)
    for (const post of this.posts.values()) if (space && post.space === space) this.deletePost(post.id)
    return this.spaces.delete(id)
  }

  addMember(spaceId, userId, { role = 'member' } = {}) {
    this.space(spaceId).members.set(this.user(userId), role)
  }

  removeMember(spaceId, userId) {
    this.space(spaceId).members.delete(this.user(userId))
  }

  setHidden(id, isHidden) {
    const post = this.posts.get(id) ?? refuse('post_not_found')
    post.hiddenBy = isHidden ? 'store' : undefined
  }

  setSuspended(id, isSuspended) {
    this.user(id).isSuspended = isSuspended
  }

  notify(userId, { type, actorId, postId }) {
    const [owner, actor] = [this.user(userId), this.user(actorId)]
    this.inbox.notify(owner, actor, type, this.posts.get(postId) ?? refuse('post_not_found'), Date.now())
  }

  /** The ids of the store's own feed, which knows nothing of replies, reposts, topics or mutes. */
  feedIds(id) {
    const user = this.user(id)
    const posts = [...this.posts.values()].filter((post) => !post.parent && user.follows.has(post.author))
    return posts
      .filter((post) => this.sees(user, post))
      .sort(newestFirst)
      .map((post) => post.id)
  }

  space(id) {
    return this.spaces.get(id) ?? refuse('space_not_found')
  }

  user(id) {
    return this.users.get(id) ?? refuse('user_not_found')
  }

  repliesTo(post) {
    return [...this.posts.values()].filter((reply) => post && reply.parent === post)
  }

  /** `a` is undefined for a visitor. */
  areApart(a, b) {
    return Boolean(a?.blocks.has(b) || b.blocks.has(a))
  }

  /** Whether `other` does not exist for `user`. */
  hides(user, other) {
    return Boolean(other.isSuspended) || this.areApart(user, other)
  }

  mayRead(user, author) {
    return !author.isPrivate || author === user || Boolean(user?.follows.has(author))
  }

  mayModerate(user, post) {
    const { author, space } = firstOf(post)
    if (post.author === user && (space ? space.members.get(user) !== 'admin' : author !== user)) return false
    return (post.parent && [author, post.parent.author].includes(user)) || space?.members.get(user) === 'admin'
  }

  sees(user, post) {
    if (!post || this.posts.get(post.id) !== post || this.hides(user, post.author)) return false
    const [{ author, parent }, first] = [post, firstOf(post)]
    if (parent && (this.areApart(author, parent.author) || this.areApart(author, first.author))) return false
    if (parent && !this.sees(user, parent)) return false
    if (author === user) return true
    if (post.hiddenBy === 'store' || (post.hiddenBy && !this.mayModerate(user, post))) return false
    if (first.space?.members.has(user)) return true
    if (first.space?.isPrivate || (post.isForFollowers && !user?.follows.has(author))) return false
    return this.mayRead(user, author) || (parent !== undefined && parent.author === user)
  }

  /** The post's own fields, as this user gets them. */
  show(user, post) {
    const isShown = (named) => this.users.get(named.id) === named && !this.hides(user, named)
    const mentions = post.mentions.filter(isShown).map(({ id }) => id)
    return { ...post.shown, ...(mentions.length > 0 && { mentions }) }
  }

  endFollow(follower, followee) {
    if (follower.follows.delete(followee)) this.inbox.withdraw(followee, follower, 'follow')
  }

  endRequest(asker, owner) {
    const wasAsked = asker.asked.delete(owner)
    this.inbox.forget(owner, 'follow_request', asker)
    return wasAsked
  }
}

class ViewerModel {
  #world
  #id

  constructor(world, id) {
    this.#world = world
    this.#id = id
  }

  publish({ id, body, replyTo, topics, mentions, audience }, at) {
    const [world, author] = [this.#world, this.#writer]
    const parent = replyTo && this.#visible(replyTo)
    const space = audience?.space && this.#space(audience.space)
    if ((parent ? firstOf(parent).space : space)?.members.has(author) === false) refuse('forbidden')
    if (audience === 'public' && author.isPrivate) refuse('forbidden')
    if (world.posts.has(id)) refuse('post_exists')
    const shown = { id, authorId: author.id, body, createdAt: at }
    for (const [name, value] of Object.entries({ replyTo, topics })) if (value) shown[name] = value
    const post = { id, at, author, parent, shown, topics: (topics ?? []).map(fold), reactions: [], reposts: new Map() }
    const isForFollowers = !parent && !space && (audience === 'followers' || author.isPrivate)
    Object.assign(post, { mentions: [], space, isForFollowers })
    world.posts.set(id, post)
    if (parent) world.inbox.notify(parent.author, author, 'reply', post, at)
    this.#mention(post, mentions ?? [], at)
    return this.#view(post)
  }

  edit(id, { body, topics, mentions }) {
    const [me, post] = [this.#writer, this.#visible(id)]
    const { space } = firstOf(post)
    if (post.author !== me || (space && !space.members.has(me))) refuse('forbidden')
    const before = [post.shown, post.mentions]
    post.shown = { ...post.shown, ...(body && { body }), ...(topics && { topics }) }
    if (topics?.length === 0) delete post.shown.topics
    if (topics) post.topics = topics.map(fold)
    if (mentions) this.#mention(post, mentions, Date.now())
    const isSame = before[1].length === post.mentions.length && before[1].every((user, n) => user === post.mentions[n])
    if (!isSame || !isDeepStrictEqual(before[0], post.shown)) post.shown.editedAt = true
    return this.#view(post)
  }

  delete(id) {
    const [me, post] = [this.#writer, this.#world.posts.get(id)]
    if (post?.author === me) this.#world.deletePost(id)
    else if (this.#world.sees(me, post)) refuse('forbidden')
  }

  react(id, kind, at) {
    const [user, post] = [this.#writer, this.#visible(id)]
    if (!post.reactions.some((held) => held.user === user && held.kind === kind)) {
      post.reactions.push({ user, kind, at })
      this.#world.inbox.notify(post.author, user, 'reaction', post, at)
    }
    return this.#view(post)
  }

  unreact(id, kind) {
    const [user, post] = [this.#writer, this.#world.posts.get(id)]
    if (!post) return null
    post.reactions = post.reactions.filter((held) => held.user !== user || held.kind !== kind)
    if (!post.reactions.some((held) => held.user === user)) {
      this.#world.inbox.withdraw(post.author, user, 'reaction', post)
    }
    return this.post(id)
  }

  repost(id, at) {
    const [me, post] = [this.#writer, this.#visible(id)]
    if (!post.reposts.has(me)) {
      if (post.parent || !this.#world.sees(undefined, post)) refuse('forbidden')
      post.reposts.set(me, at)
      this.#world.inbox.notify(post.author, me, 'repost', post, at)
    }
    return this.#view(post)
  }

  unrepost(id) {
    const [me, post] = [this.#writer, this.#world.posts.get(id)]
    if (!post) return null
    post.reposts.delete(me)
    this.#world.inbox.withdraw(post.author, me, 'repost', post)
    return this.post(id)
  }

  follow(id, at) {
    const [me, other] = [this.#writer, this.#found(id)]
    if (me.blocks.has(other)) refuse('forbidden')
    if (me.follows.has(other)) return 'following'
    if (other.isPrivate) {
      if (!me.asked.has(other)) this.#world.inbox.notify(other, me, 'follow_request', me, at)
      me.asked.add(other)
      return 'requested'
    }
    this.#world.follow(me.id, id)
    this.#world.inbox.notify(other, me, 'follow', Math.floor(at / DAY), at)
    return 'following'
  }

  unfollow(id) {
    const [me, other] = [this.#writer, this.#found(id)]
    this.#world.endFollow(me, other)
    this.#world.endRequest(me, other)
  }

  removeFollower(id) {
    const me = this.#writer
    this.#world.endFollow(this.#found(id), me)
  }

  setPrivate(isPrivate) {
    this.#writer.isPrivate = isPrivate
  }

  accept(id) {
    const [me, asker] = [this.#writer, this.#found(id)]
    if (!this.#world.endRequest(asker, me)) return
    asker.follows.add(me)
    this.#world.inbox.notify(asker, me, 'follow_accepted', me, Date.now())
  }

  reject(id) {
    const me = this.#writer
    this.#world.endRequest(this.#found(id), me)
  }

  block(id) {
    const [me, other] = [this.#writer, this.#world.user(id)]
    me.blocks.add(other)
    for (const [a, b] of [
      [me, other],
      [other, me],
    ]) {
      this.#world.endFollow(a, b)
      this.#world.endRequest(a, b)
      this.#world.inbox.withdrawAll(a, b)
    }
  }

  unblock(id) {
    this.#writer.blocks.delete(this.#world.user(id))
  }

  mute(id) {
    this.#writer.mutes.add(this.#found(id))
  }

  unmute(id) {
    this.#writer.mutes.delete(this.#world.user(id))
  }

  followTopic(name) {
    if (!this.#writer.topics.has(fold(name))) this.#writer.topics.set(fold(name), name)
  }

  unfollowTopic(name) {
    this.#writer.topics.delete(fold(name))
  }

  setHidden(id, isHidden) {
    const [me, post] = [this.#writer, this.#visible(id)]
    if (post.hiddenBy === 'store' || !this.#world.mayModerate(me, post)) refuse('forbidden')
    post.hiddenBy = isHidden ? 'viewer' : undefined
  }

  setNotifications(types) {
    const me = this.#writer
    me.silenced ??= new Set()
    for (const [type, isOn] of Object.entries(types)) me.silenced[isOn ? 'delete' : 'add'](type)
  }

  markRead(upTo) {
    this.#world.inbox.markRead(this.#writer, upTo)
    return this.unreadCount()
  }

  home() {
    const me = this.#me
    const isHeard = (user) => me.follows.has(user) && !me.mutes.has(user) && !user.isSuspended
    const isDirect = ({ author, topics, space }) =>
      author === me || me.follows.has(author) || space?.members.has(me) || topics.some((topic) => me.topics.has(topic))
    return this.#merge((post) => !me.mutes.has(post.author), isDirect, isHeard)
  }

  posts(id) {
    const [me, user] = [this.#reader, this.#profiled(id)]
    return this.#merge(
      () => true,
      (post) => post.author === user,
      (reposter) => reposter === user && this.#world.mayRead(me, user),
    )
  }

  space(id) {
    const [me, space] = [this.#reader, this.#space(id)]
    return this.#merge(
      (post) => !me?.mutes.has(post.author),
      (post) => post.space === space,
      () => false,
    )
  }

  members(id) {
    const [me, { members }] = [this.#reader, this.#space(id)]
    const shown = [...members].filter(([user]) => !this.#world.hides(me, user))
    return shown.map(([user, role]) => ({ ...user.profile, role }))
  }

  spaces() {
    const me = this.#me
    const joined = [...this.#world.spaces.values()].filter(({ members }) => members.has(me))
    return joined.sort(byId).map(({ id, isPrivate, members }) => ({ id, isPrivate, role: members.get(me) }))
  }

  topic(name) {
    const me = this.#reader
    return this.#merge(
      (post) => !me?.mutes.has(post.author),
      (post) => post.topics.includes(fold(name)),
      () => false,
    )
  }

  replies(id) {
    return this.#repliesTo(this.#visible(id)).map((reply) => this.#view(reply))
  }

  /** It has all the direct replies, as all its pages together do. */
  thread(id, { sort, depth, limit }) {
    const post = this.#world.posts.get(id)
    if (!this.#world.sees(this.#reader, post)) return null
    const points = (reply) => reply.reactions.length + this.#countBeneath(reply)
    const sorted = (replies) =>
      ({ oldest: replies, newest: replies.toReversed(), best: replies.toSorted((a, b) => points(b) - points(a)) })[sort]
    const grow = (reply, levels) => {
      const all = sorted(this.#repliesTo(reply))
      const replies = all.slice(0, levels > 0 ? limit : 0).map((each) => grow(each, levels - 1))
      return { ...this.#view(reply), replies, hasMore: all.length > replies.length }
    }
    const above = ({ parent }) => (parent ? [...above(parent), this.#view(parent)] : [])
    const items = sorted(this.#repliesTo(post)).map((reply) => grow(reply, depth - 1))
    return { ancestors: above(post), post: this.#view(post), items, next: null }
  }

  repliesBy(id) {
    const [me, user] = [this.#reader, this.#profiled(id)]
    const replies = [...this.#world.posts.values()].filter((post) => post.parent && post.author === user)
    return replies
      .filter((reply) => this.#world.sees(me, reply))
      .sort(newestFirst)
      .map((reply) => this.#view(reply))
  }

  reactedBy(id) {
    if (id !== this.#id) refuse('forbidden')
    const me = this.#me
    const timeOf = (post) => Math.min(...post.reactions.filter(({ user }) => user === me).map(({ at }) => at))
    return [...this.#world.posts.values()]
      .filter((post) => timeOf(post) < Infinity && this.#world.sees(me, post))
      .sort((a, b) => timeOf(b) - timeOf(a))
      .map((post) => this.#view(post))
  }

  followers(id) {
    const [, user] = [this.#reader, this.#profiled(id)]
    return this.#follows(user, (other) => other.follows.has(user))
  }

  following(id) {
    const [, user] = [this.#reader, this.#profiled(id)]
    return this.#follows(user, (other) => user.follows.has(other))
  }

  getPosts(ids) {
    return ids.map((id) => this.post(id))
  }

  getUsers(ids) {
    return ids.map((id) => this.user(id))
  }

  userByHandle(handle) {
    return this.user([...this.#world.users.values()].find(({ profile }) => profile.handle === handle)?.id)
  }

  post(id) {
    const post = this.#world.posts.get(id)
    return this.#world.sees(this.#reader, post) ? this.#view(post) : null
  }

  reactors(id, { kind } = {}) {
    const held = this.#visible(id).reactions.filter((reaction) => !kind || reaction.kind === kind)
    const users = [...new Set(held.map(({ user }) => user))]
    return profiles(users.filter((user) => !this.#world.hides(this.#reader, user)))
  }

  user(id) {
    const [me, user] = [this.#reader, this.#world.users.get(id)]
    if (!user || user.isSuspended || (user.blocks.has(me) && !me.blocks.has(user))) return null
    const followers = [...this.#world.users.values()].filter((other) => other.follows.has(user))
    const has = (relation) => Boolean(me?.[relation].has(user))
    return {
      ...user.profile,
      isPrivate: user.isPrivate,
      counts: { following: user.follows.size, followers: followers.length },
      viewer: {
        following: has('follows'),
        followedBy: user.follows.has(me),
        requested: has('asked'),
        muted: has('mutes'),
        blocked: has('blocks'),
      },
    }
  }

  requests() {
    const me = this.#me
    return profiles([...this.#world.users.values()].filter((user) => user.asked.has(me) && !user.isSuspended))
  }

  blocked() {
    return profiles([...this.#me.blocks].filter((user) => !user.isSuspended))
  }

  muted() {
    const me = this.#me
    return profiles([...me.mutes].filter((user) => this.user(user.id)))
  }

  topics() {
    return [...this.#me.topics.values()].sort()
  }

  notifications() {
    return this.#world.inbox.list(this.#me)
  }

  unreadCount() {
    return this.notifications().filter(({ isUnread }) => isUnread).length
  }

  get #me() {
    return this.#world.user(this.#id)
  }

  get #writer() {
    return this.#me.isSuspended ? refuse('forbidden') : this.#me
  }

  get #reader() {
    return this.#id === null ? undefined : this.#me
  }

  #found(id) {
    return this.user(id) ? this.#world.user(id) : refuse('user_not_found')
  }

  /** One whose lists exist for the viewer. */
  #profiled(id) {
    const user = this.#world.user(id)
    return this.#world.hides(this.#reader, user) ? refuse('user_not_found') : user
  }

  #space(id) {
    const [me, space] = [this.#reader, this.#world.space(id)]
    return space.isPrivate && !space.members.has(me) ? refuse('space_not_found') : space
  }

  #follows(user, isListed) {
    const me = this.#reader
    const others = this.#world.mayRead(me, user) ? [...this.#world.users.values()].filter(isListed) : []
    return others.filter((other) => !this.#world.hides(me, other)).map(({ id }) => this.user(id))
  }

  /** Oldest first. */
  #repliesTo(post) {
    const me = this.#reader
    const isShown = (reply) => this.#world.sees(me, reply) && !me?.mutes.has(reply.author)
    return this.#world.repliesTo(post).filter(isShown).sort(newestFirst).reverse()
  }

  #counted(post) {
    return this.#world.repliesTo(post).filter((reply) => !reply.hiddenBy)
  }

  #countBeneath(post) {
    return this.#counted(post).reduce((count, reply) => count + 1 + this.#countBeneath(reply), 0)
  }

  #visible(id) {
    const post = this.#world.posts.get(id)
    return this.#world.sees(this.#reader, post) ? post : refuse('post_not_found')
  }

  /** Replaces the post's mentions. */
  #mention(post, ids, at) {
    const [world, earlier] = [this.#world, post.mentions]
    post.mentions = ids.map((id) => world.users.get(id)).filter((user) => user && !world.hides(post.author, user))
    for (const user of earlier) if (!post.mentions.includes(user)) world.inbox.forget(user, 'mention', post)
    for (const user of post.mentions) {
      if (!earlier.includes(user) && user !== post.parent?.author) {
        world.inbox.notify(user, post.author, 'mention', post, at)
      }
    }
  }

  /** Each post once: at its own time if it `isDirect`, and otherwise at its earliest repost that `isHeard`. */
  #merge(isWanted, isDirect, isHeard) {
    const [me, placed] = [this.#reader, []]
    for (const post of this.#world.posts.values()) {
      if (post.parent || !this.#world.sees(me, post) || !isWanted(post)) continue
      const reposts = [...post.reposts]
        .filter(([user]) => isHeard(user))
        .sort((a, b) => a[1] - b[1] || byId(a[0], b[0]))
      if (isDirect(post)) placed.push({ id: post.id, at: post.at, view: this.#view(post) })
      else if (reposts.length > 0) {
        const repostedBy = reposts.slice(0, 3).map(([user]) => user.profile)
        placed.push({
          id: post.id,
          at: reposts[0][1],
          view: { ...this.#view(post), repostedBy, repostedAt: reposts[0][1] },
        })
      }
    }
    return placed.sort(newestFirst).map(({ view }) => view)
  }

  #view(post) {
    const [me, reactions] = [this.#reader, {}]
    for (const { kind } of post.reactions) reactions[kind] = (reactions[kind] ?? 0) + 1
    const held = post.reactions.filter(({ user }) => user === me).map(({ kind }) => kind)
    const { space, isForFollowers, author } = firstOf(post)
    const [replies, thread] = [this.#counted(post).length, this.#countBeneath(post)]
    return {
      ...this.#world.show(me, post),
      author: post.author.profile,
      audience: space ? { space: space.id } : isForFollowers || author.isPrivate ? 'followers' : 'public',
      ...(post.hiddenBy && { isHidden: true }),
      counts: { reactions, replies, reposts: post.reposts.size, thread },
      viewer: {
        reactions: held.sort(),
        reposted: post.reposts.has(me),
        ...(me?.mutes.has(post.author) && { muted: true }),
      },
    }
  }
}

function profiles(users) {
  return [...users].map((user) => user.profile).sort(byId)
}
