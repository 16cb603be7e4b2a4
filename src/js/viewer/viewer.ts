import { FeedwireError } from '../core/errors.js'
import { judgeable } from '../core/json.js'
import { draft, nameOf, namesOf, postChanges, time } from '../feed/arguments.js'
import { toStoreError } from '../feed/errors.js'
import type { Connection } from '../feed/exporting.js'
import type { Hub } from '../feed/hub.js'
import { Subscriber } from '../feed/subscriber.js'
import type { DataInput, DataOf, FeedTypes, IdInput, SubscribeOptions, Subscription, User } from '../feed/types.js'
import type { Calls, Listing } from '../wire/viewer.js'
import { liveItems } from './live.js'
import type { LiveItem, NotificationSettings, NotificationSlice } from './notifications.js'
import type {
  FollowState,
  HomeSlice,
  Member,
  Membership,
  MuteOptions,
  PostView,
  ReactorsPage,
  Slice,
  SlicePage,
  Thread,
  ThreadOptions,
  TopOptions,
  UserView,
  ViewerPostChanges,
  ViewerPostInput,
} from './types.js'

type Fields<Route extends keyof Calls> = Omit<Calls[Route]['request'], 'store' | 'viewer'>

/** What a store shares with its viewers. @internal */
export interface ViewerHost extends Connection {
  hub: Hub
}

/** A viewer who is not logged in, and so can only read. `store.as(null)` gives one. */
export type Visitor<Types extends FeedTypes = object> = { readonly id: null } & Pick<
  Viewer<Types>,
  | 'home'
  | 'countNew'
  | 'posts'
  | 'topic'
  | 'top'
  | 'space'
  | 'members'
  | 'spaces'
  | 'post'
  | 'getPosts'
  | 'thread'
  | 'replies'
  | 'repliesBy'
  | 'reactors'
  | 'user'
  | 'userByHandle'
  | 'getUsers'
  | 'followers'
  | 'following'
  | 'requests'
  | 'blocked'
  | 'muted'
  | 'topics'
  | 'notifications'
  | 'notificationSettings'
  | 'unreadCount'
  | 'live'
>

/**
 * Acts and reads as one user, under the rules of a social network. `store.as` gives one. What the user may not see
 * does not exist for them. Every write but `publish` may be repeated, and then changes nothing.
 */
export class Viewer<Types extends FeedTypes = object> {
  readonly id: string
  /** `null` for a visitor. */
  readonly #userId: string | null
  readonly #host: ViewerHost

  /** @internal */
  constructor(host: ViewerHost, id: IdInput | null | undefined) {
    this.#userId = id === null || id === undefined ? null : nameOf(id)
    // `store.as` gives a visitor the type `Visitor`, whose `id` is null.
    this.id = this.#userId as string
    this.#host = host
  }

  /**
   * Publishes a post or a reply, and notifies those whom it mentions or answers. `now` becomes `createdAt`, and
   * defaults to the server's clock.
   */
  publish(post: ViewerPostInput<DataInput<DataOf<Types, 'post'>>>, now?: number | Date): Promise<PostView<Types>> {
    return this.#call('viewer.publish', () => {
      if (((post as { authorId?: unknown })?.authorId ?? null) !== null) {
        throw new FeedwireError(
          'invalid_option',
          "A viewer's publish does not take authorId: the viewer is the author.",
        )
      }
      return { draft: draft({ ...post, authorId: this.#userId ?? '' }), now: time(now) }
    })
  }

  /** Changes the given fields of the viewer's own post. */
  edit(postId: IdInput, changes: ViewerPostChanges<DataInput<DataOf<Types, 'post'>>>): Promise<PostView<Types>> {
    return this.#call('viewer.edit', () => ({ post: nameOf(postId), changes: postChanges(changes) }))
  }

  /** Deletes the viewer's own post, with all the replies beneath it. A missing post is not an error. */
  async delete(postId: IdInput): Promise<void> {
    await this.#call('viewer.delete', () => ({ post: nameOf(postId) }))
  }

  /**
   * Hides a reply under the viewer's own post, or any post in a space of which the viewer is an admin, or brings it
   * back. It is then seen only by its author and by those who may bring it back.
   */
  async setHidden(postId: IdInput, isHidden: boolean): Promise<void> {
    await this.#call('viewer.setHidden', () => ({ post: nameOf(postId), value: judgeable(isHidden) }))
  }

  /**
   * Adds a reaction, by default `'like'`. A kind may have up to 64 bytes, and letter case counts. A user may give a
   * post several kinds.
   */
  react(postId: IdInput, kind?: string, now?: number | Date): Promise<PostView<Types>> {
    return this.#call('viewer.react', () => ({ post: nameOf(postId), kind: judgeable(kind), now: time(now) }))
  }

  /** Removes a reaction, even from a post that the viewer can no longer see. It then gives `null`. */
  unreact(postId: IdInput, kind?: string): Promise<PostView<Types> | null> {
    return this.#call('viewer.unreact', () => ({ post: nameOf(postId), kind: judgeable(kind) }))
  }

  /**
   * Shares a post with the viewer's followers. It is `forbidden` for a reply, and for a post that not everybody can
   * see.
   */
  repost(postId: IdInput, now?: number | Date): Promise<PostView<Types>> {
    return this.#call('viewer.repost', () => ({ post: nameOf(postId), now: time(now) }))
  }

  /** Removes a repost, even of a post that the viewer can no longer see. It then gives `null`. */
  unrepost(postId: IdInput): Promise<PostView<Types> | null> {
    return this.#call('viewer.unrepost', () => ({ post: nameOf(postId) }))
  }

  /** Follows a user. A private user gets a request instead, which grants nothing until they accept it. */
  async follow(userId: IdInput, now?: number | Date): Promise<FollowState> {
    return (await this.#call('viewer.follow', () => ({ user: nameOf(userId), now: time(now) })))
      ? 'requested'
      : 'following'
  }

  /** Stops following a user, or withdraws a request. */
  async unfollow(userId: IdInput): Promise<void> {
    await this.#call('viewer.unfollow', () => ({ user: nameOf(userId) }))
  }

  /** Ends that user's follow of the viewer. */
  async removeFollower(userId: IdInput): Promise<void> {
    await this.#call('viewer.removeFollower', () => ({ user: nameOf(userId) }))
  }

  /** Only followers see a private user's posts and the replies beneath them. Existing followers and requests stay. */
  async setPrivate(isPrivate: boolean): Promise<void> {
    await this.#call('viewer.setPrivate', () => ({ value: judgeable(isPrivate) }))
  }

  /** Those who ask to follow the viewer, newest first. */
  requests(page?: SlicePage): Promise<Slice<User<DataOf<Types, 'user'>>>> {
    return this.#list('requests', page)
  }

  /** Accepts that user's request to follow. Without a request, it does nothing. */
  async accept(userId: IdInput): Promise<void> {
    await this.#call('viewer.accept', () => ({ user: nameOf(userId) }))
  }

  /** Rejects that user's request to follow. Without a request, it does nothing. */
  async reject(userId: IdInput): Promise<void> {
    await this.#call('viewer.reject', () => ({ user: nameOf(userId) }))
  }

  /** Ends both follows and any request, and hides each user from the other. One who is blocked can block back. */
  async block(userId: IdInput): Promise<void> {
    await this.#call('viewer.block', () => ({ user: nameOf(userId) }))
  }

  async unblock(userId: IdInput): Promise<void> {
    await this.#call('viewer.unblock', () => ({ user: nameOf(userId) }))
  }

  /**
   * Hides the user's posts, replies and reposts from `home`, `topic`, `space`, `top`, `replies`, `thread` and `live`,
   * and stops their notifications. The user is not told.
   */
  async mute(userId: IdInput, options?: MuteOptions): Promise<void> {
    await this.#call('viewer.mute', () => ({ user: nameOf(userId), options: judgeable(options) }))
  }

  async unmute(userId: IdInput): Promise<void> {
    await this.#call('viewer.unmute', () => ({ user: nameOf(userId) }))
  }

  /** The users whom the viewer has blocked, by id. */
  blocked(page?: SlicePage): Promise<Slice<User<DataOf<Types, 'user'>>>> {
    return this.#list('blocked', page)
  }

  /** The users whom the viewer has muted, by when the mute ends. */
  muted(page?: SlicePage): Promise<Slice<User<DataOf<Types, 'user'>>>> {
    return this.#list('muted', page)
  }

  /** Brings the topic's posts into `home`. A user can follow 1,000. */
  async followTopic(name: string): Promise<void> {
    await this.#call('viewer.followTopic', () => ({ topic: nameOf(name) }))
  }

  async unfollowTopic(name: string): Promise<void> {
    await this.#call('viewer.unfollowTopic', () => ({ topic: nameOf(name) }))
  }

  /** The followed topics by name, each as it was typed. */
  topics(page?: SlicePage): Promise<Slice<string>> {
    return this.#list('topics', page)
  }

  /**
   * The viewer's own posts, their followees' posts and reposts, and the posts of their topics and spaces. The newest
   * come first, and each post shows once.
   */
  home(page?: SlicePage): Promise<HomeSlice<Types>> {
    return this.#call('viewer.home', () => ({ page: judgeable(page) }))
  }

  /** How many posts have come into home above a page's `head`. It counts up to 100. */
  countNew(head: string): Promise<number> {
    return this.#call('viewer.countNew', () => ({ head: judgeable(head) }))
  }

  /** A user's posts and reposts, newest first. For a private user, only their followers get any. */
  posts(userId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>> {
    return this.#list({ posts: nameOf(userId) }, page)
  }

  /** A topic's posts, newest first. */
  topic(name: string, page?: SlicePage): Promise<Slice<PostView<Types>>> {
    return this.#list({ topic: nameOf(name) }, page)
  }

  /** The direct replies, oldest first. */
  replies(postId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>> {
    return this.#list({ replies: nameOf(postId) }, page)
  }

  /** A post with all the posts above it, and a tree of the replies beneath it. `null` if the viewer cannot see it. */
  thread(postId: IdInput, options?: ThreadOptions): Promise<Thread<Types> | null> {
    return this.#call('viewer.thread', () => ({ post: nameOf(postId), options: judgeable(options) }))
  }

  /** A user's replies in all threads, newest first. */
  repliesBy(userId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>> {
    return this.#list({ repliesBy: nameOf(userId) }, page)
  }

  /** The posts to which the viewer has reacted, the latest first. For any other user it is `forbidden`. */
  reactedBy(userId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>> {
    return this.#list({ reactedBy: nameOf(userId) }, page)
  }

  /** A space's posts, newest first. A private space exists only for its members. */
  space(spaceId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>> {
    return this.#list({ space: nameOf(spaceId) }, page)
  }

  /** A space's members, the latest to join first. */
  members(spaceId: IdInput, page?: SlicePage): Promise<Slice<Member<Types>>> {
    return this.#list({ members: nameOf(spaceId) }, page)
  }

  /** The spaces of which the viewer is a member, by id. */
  spaces(page?: SlicePage): Promise<Slice<Membership<Types>>> {
    return this.#list('spaces', page)
  }

  /** Ranks the newest 1,000 posts of home or of a topic. Later pages keep the first one's order for 15 minutes. */
  top(options?: TopOptions): Promise<Slice<PostView<Types>>> {
    return this.#call('viewer.top', () => ({ options: judgeable(options) }))
  }

  /** Gives a post, or `null` if it does not exist or the viewer may not see it. */
  post(postId: IdInput): Promise<PostView<Types> | null> {
    return this.#call('viewer.post', () => ({ post: nameOf(postId) }))
  }

  /** Up to 1,000 posts in the order given, with `null` for each that does not exist for the viewer. */
  getPosts(ids: readonly IdInput[]): Promise<(PostView<Types> | null)[]> {
    return this.#call('viewer.getPosts', () => ({ ids: namesOf(ids) }))
  }

  /** Those who have reacted, newest first and each once. */
  reactors(postId: IdInput, page?: ReactorsPage): Promise<Slice<User<DataOf<Types, 'user'>>>> {
    return this.#list({ reactors: nameOf(postId) }, page)
  }

  /** Gives a user, or `null` if they do not exist or are hidden from the viewer. */
  user(userId: IdInput): Promise<UserView<Types> | null> {
    return this.#call('viewer.user', () => ({ user: nameOf(userId) }))
  }

  /** Like `user`, but by handle, ignoring letter case and a leading `@`. */
  userByHandle(handle: string): Promise<UserView<Types> | null> {
    return this.#call('viewer.userByHandle', () => ({ handle: nameOf(handle) }))
  }

  /** Up to 1,000 users in the order given, with `null` for each that does not exist for the viewer. */
  getUsers(ids: readonly IdInput[]): Promise<(UserView<Types> | null)[]> {
    return this.#call('viewer.getUsers', () => ({ ids: namesOf(ids) }))
  }

  /** A user's followers, the latest first. For a private user, only they and their followers get any. */
  followers(userId: IdInput, page?: SlicePage): Promise<Slice<UserView<Types>>> {
    return this.#list({ followers: nameOf(userId) }, page)
  }

  /** Those whom a user follows, as in `followers`. */
  following(userId: IdInput, page?: SlicePage): Promise<Slice<UserView<Types>>> {
    return this.#list({ following: nameOf(userId) }, page)
  }

  /** The viewer's inbox, newest first. It keeps the newest 1,000 groups. */
  notifications(page?: SlicePage): Promise<NotificationSlice<Types>> {
    return this.#call('viewer.notifications', () => ({ page: judgeable(page) }))
  }

  /** The number of unread groups. It may trail a deletion or an expiry by two seconds. */
  unreadCount(): Promise<number> {
    return this.#call('viewer.unreadCount', () => ({}))
  }

  /** Marks notifications as read: all, those up to a page's `upTo`, or those with these ids. Gives the number still unread. */
  markRead(which?: string | { ids: readonly string[] } | null): Promise<number> {
    return this.#call('viewer.markRead', () => ({ which: judgeable(which) }))
  }

  /**
   * Switches types of notification on or off, as in `{ reaction: false }`. Other types keep their setting, and earlier
   * notifications stay. Up to 100 types can be off.
   */
  async setNotifications(types: Partial<NotificationSettings>): Promise<void> {
    await this.#call('viewer.setNotifications', () => ({ types: judgeable(types) }))
  }

  notificationSettings(): Promise<NotificationSettings> {
    return this.#call('viewer.notificationSettings', () => ({}))
  }

  /** The changes to what `home` and `notifications` show, as they happen. Needs the store's `events` option. */
  live(options?: SubscribeOptions): Subscription<LiveItem<Types>> {
    const { gateway, hub } = this.#host
    const load = liveItems(hub, this.#userId ?? '', () => gateway.call('viewer.unreadCount', this.#caller()))
    return new Subscriber(hub, { viewer: this.#userId }, options, load) as Subscription<LiveItem<Types>>
  }

  #list<Item>(list: Listing, page: SlicePage | undefined): Promise<Slice<Item>> {
    return this.#call('viewer.list', () => ({ list, page: judgeable(page) }))
  }

  /**
   * The fields come as a function, so that a failure to read them is a rejection too. Nothing checks that `data` has
   * the types that the store was opened with, so the reply's type is the caller's word.
   */
  async #call<Route extends keyof Calls, Reply>(route: Route, readFields: () => Fields<Route>): Promise<Reply> {
    try {
      return (await this.#host.gateway.call(route, { ...this.#caller(), ...readFields() } as never)) as Reply
    } catch (error) {
      throw toStoreError(error)
    }
  }

  #caller(): { store: number; viewer: string | null } {
    return { store: this.#host.handle(), viewer: this.#userId }
  }
}
