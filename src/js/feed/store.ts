import { advanceTime } from '../core/advance.js'
import { StoreError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import { closedError, type Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { CloseOptions, Duration } from '../core/types.js'
import type { NotificationInput } from '../viewer/notifications.js'
import { Viewer, type Visitor } from '../viewer/viewer.js'
import type { Calls, Opened, Side } from '../wire/feed.js'
import {
  draft,
  idPage,
  nameOf,
  namesOf,
  notificationOf,
  postChanges,
  postPage,
  refuseOtherFields,
  spaceFields,
  time,
  topicRefsOf,
  userChanges,
  userDraft,
} from './arguments.js'
import { toStoreError } from './errors.js'
import type { FeedEvent } from './events.js'
import { exportRows, listUsers } from './exporting.js'
import { Hub } from './hub.js'
import { importRows } from './importing.js'
import type { ExportOptions, ImportOptions, ImportResult, Row, RowInput } from './rows.js'
import { Subscriber } from './subscriber.js'
import type {
  DataInput,
  DataOf,
  FeedCapabilities,
  FeedPage,
  FeedTypes,
  FollowCounts,
  IdInput,
  IdPage,
  LivePost,
  Page,
  Post,
  PostChanges,
  PostInput,
  Space,
  SpaceInput,
  SpaceRole,
  SubscribeOptions,
  Subscription,
  User,
  UserChanges,
  UserInput,
} from './types.js'

type Method = Exclude<keyof Calls, 'feed.open'>

/** A reply whose `data` has the type that the store was opened with. Nothing checks that it does. */
type Typed<Reply, Types> = Reply extends (infer Item)[]
  ? Typed<Item, Types>[]
  : Reply extends { authorId: string }
    ? Post<DataOf<Types, 'post'>>
    : Reply extends { handle: string }
      ? User<DataOf<Types, 'user'>>
      : Reply extends { isPrivate: boolean }
        ? Space<DataOf<Types, 'space'>>
        : Reply

/** What a store opened for itself, and closes with itself. */
export interface Owned {
  advanceTime(by: Duration): Promise<void>
  close(options: CloseOptions): Promise<void>
}

/** Users, follows, posts and feeds. `openFeedStore` gives one. Every failure is a rejection with a `StoreError`. */
export class FeedStore<Types extends FeedTypes = object> {
  readonly capabilities: FeedCapabilities
  readonly #gateway: Gateway
  readonly #handle: number
  readonly #owned: Owned | undefined
  readonly #hub: Hub
  #isClosed = false

  /** @internal */
  constructor(gateway: Gateway, { store: handle, capabilities }: Opened, owned: Owned | undefined) {
    this.capabilities = Object.freeze(capabilities)
    this.#gateway = gateway
    this.#handle = handle
    this.#owned = owned
    this.#hub = new Hub(gateway, handle)
  }

  /** In memory only: moves the clock by which posts expire. On a client, it is that client's `advanceTime`. */
  async advanceTime(by: Duration): Promise<void> {
    try {
      if (this.#isClosed) throw closedError('feed store')
      await (this.#owned?.advanceTime(by) ?? advanceTime(this.#gateway, by))
    } catch (error) {
      throw toStoreError(error)
    }
  }

  /**
   * Creates a user, whose id and handle must be free. `now` becomes `createdAt`, and defaults to the server's clock.
   */
  createUser(
    user: UserInput<DataInput<DataOf<Types, 'user'>>>,
    now?: number | Date,
    ...extra: []
  ): Promise<User<DataOf<Types, 'user'>>> {
    return this.#call('feed.createUser', extra, () => {
      refuseOtherFields('createUser', user)
      return { draft: userDraft(user), now: time(now) }
    })
  }

  getUser(id: IdInput, ...extra: []): Promise<User<DataOf<Types, 'user'>> | null> {
    return this.#call('feed.getUser', extra, () => ({ id: nameOf(id) }))
  }

  /** Finds a user by handle, ignoring letter case and a leading `@`. */
  getUserByHandle(handle: string, ...extra: []): Promise<User<DataOf<Types, 'user'>> | null> {
    return this.#call('feed.getUserByHandle', extra, () => ({ handle: nameOf(handle) }))
  }

  /** Up to 1,000 users in the order given, with `null` for each that does not exist. */
  getUsers(ids: readonly IdInput[], ...extra: []): Promise<(User<DataOf<Types, 'user'>> | null)[]> {
    return this.#call('feed.getUsers', extra, () => ({ ids: namesOf(ids) }))
  }

  /** Every user, ascending by id. */
  users(...extra: []): AsyncIterableIterator<User<DataOf<Types, 'user'>>> {
    return listUsers({ gateway: this.#gateway, handle: this.#openHandle }, extra)
  }

  /** Changes the given fields. A rename takes the new handle and frees the old one in one step. */
  updateUser(
    id: IdInput,
    changes: UserChanges<DataInput<DataOf<Types, 'user'>>>,
    ...extra: []
  ): Promise<User<DataOf<Types, 'user'>>> {
    return this.#call('feed.updateUser', extra, () => ({ id: nameOf(id), changes: userChanges(changes) }))
  }

  /** Removes the user and all that they wrote and did, and frees the handle. Gives false if there is no such user. */
  deleteUser(id: IdInput, ...extra: []): Promise<boolean> {
    return this.#call('feed.deleteUser', extra, () => ({ id: nameOf(id) }))
  }

  /** Makes one user follow another, even a private one, and notifies nobody. It is safe to repeat. */
  async follow(followerId: IdInput, followeeId: IdInput, ...extra: []): Promise<void> {
    await this.#call('feed.follow', extra, () => ({ follower: nameOf(followerId), followee: nameOf(followeeId) }))
  }

  /** Ends a follow. It is safe to repeat. */
  async unfollow(followerId: IdInput, followeeId: IdInput, ...extra: []): Promise<void> {
    await this.#call('feed.unfollow', extra, () => ({ follower: nameOf(followerId), followee: nameOf(followeeId) }))
  }

  isFollowing(followerId: IdInput, followeeId: IdInput, ...extra: []): Promise<boolean> {
    return this.#call('feed.isFollowing', extra, () => ({ follower: nameOf(followerId), followee: nameOf(followeeId) }))
  }

  /** The ids of those whom the user follows, ascending. */
  following(userId: IdInput, page?: IdPage): Promise<string[]> {
    return this.#edges(userId, 'following', page)
  }

  /** The ids of those who follow the user, ascending. */
  followers(userId: IdInput, page?: IdPage): Promise<string[]> {
    return this.#edges(userId, 'followers', page)
  }

  followCounts(userId: IdInput, ...extra: []): Promise<FollowCounts> {
    return this.#call('feed.followCounts', extra, () => ({ user: nameOf(userId) }))
  }

  /**
   * Stores a post, ignoring blocks and memberships, and notifies nobody. To publish for a user, prefer
   * `store.as(userId).publish`. `now` becomes `createdAt`, and defaults to the server's clock.
   */
  publish(
    post: PostInput<DataInput<DataOf<Types, 'post'>>>,
    now?: number | Date,
    ...extra: []
  ): Promise<Post<DataOf<Types, 'post'>>> {
    return this.#call('feed.publish', extra, () => {
      refuseOtherFields('publish', post)
      return { draft: draft(post), now: time(now) }
    })
  }

  /** Gives the post whoever may see it, or `null`. To answer a user, use `store.as(userId).post`. */
  getPost(id: IdInput, ...extra: []): Promise<Post<DataOf<Types, 'post'>> | null> {
    return this.#call('feed.getPost', extra, () => ({ id: nameOf(id) }))
  }

  /** Up to 1,000 posts in the order given, with `null` for each that does not exist. */
  getPosts(ids: readonly IdInput[], ...extra: []): Promise<(Post<DataOf<Types, 'post'>> | null)[]> {
    return this.#call('feed.getPosts', extra, () => ({ ids: namesOf(ids) }))
  }

  /**
   * Changes the given fields and sets `editedAt`. The post keeps its place and its expiry. Gives `null` if there is no
   * such post.
   */
  updatePost(
    id: IdInput,
    changes: PostChanges<DataInput<DataOf<Types, 'post'>>>,
    ...extra: []
  ): Promise<Post<DataOf<Types, 'post'>> | null> {
    return this.#call('feed.updatePost', extra, () => ({ id: nameOf(id), changes: postChanges(changes) }))
  }

  /** Makes the post expire after `ttl` from now, and 0 deletes it. Gives false if there is no such post. */
  expirePost(id: IdInput, ttl: Duration, ...extra: []): Promise<boolean> {
    return this.#call('feed.expirePost', extra, () => ({ id: nameOf(id), ttl: judgeable(ttl) }))
  }

  /** Deletes the post with its replies, reactions and reposts. Gives false if there is no such post. */
  deletePost(id: IdInput, ...extra: []): Promise<boolean> {
    return this.#call('feed.deletePost', extra, () => ({ id: nameOf(id) }))
  }

  /** Hides a post and its replies from everyone but its author, or brings it back. No viewer can undo this. */
  async setHidden(postId: IdInput, isHidden: boolean, ...extra: []): Promise<void> {
    await this.#call('feed.setHidden', extra, () => ({ post: nameOf(postId), value: judgeable(isHidden) }))
  }

  /** A suspended user and their posts exist for no viewer, and the user cannot write. Lifting it restores everything. */
  async setSuspended(userId: IdInput, isSuspended: boolean, ...extra: []): Promise<void> {
    await this.#call('feed.setSuspended', extra, () => ({ user: nameOf(userId), value: judgeable(isSuspended) }))
  }

  /** Creates a space, such as a club or a team. `now` becomes `createdAt`, and defaults to the server's clock. */
  createSpace(
    space: SpaceInput<DataInput<DataOf<Types, 'space'>>>,
    now?: number | Date,
    ...extra: []
  ): Promise<Space<DataOf<Types, 'space'>>> {
    return this.#call('feed.createSpace', extra, () => ({ fields: spaceFields(space), now: time(now) }))
  }

  getSpace(id: IdInput, ...extra: []): Promise<Space<DataOf<Types, 'space'>> | null> {
    return this.#call('feed.getSpace', extra, () => ({ id: nameOf(id) }))
  }

  /** Replaces the space's `data`, and `null` removes it. Whether a space is private cannot be changed. */
  updateSpace(
    id: IdInput,
    changes: { data?: DataInput<DataOf<Types, 'space'>> | null | undefined },
    ...extra: []
  ): Promise<Space<DataOf<Types, 'space'>>> {
    return this.#call('feed.updateSpace', extra, () => ({ id: nameOf(id), changes: spaceFields(changes) }))
  }

  /** Removes the space with its posts and memberships. False if there is no such space. */
  deleteSpace(id: IdInput, ...extra: []): Promise<boolean> {
    return this.#call('feed.deleteSpace', extra, () => ({ id: nameOf(id) }))
  }

  /**
   * Adds a member, or changes their role. The default role is `'member'`, and an `'admin'` may hide the space's posts.
   * A user can be in 1,000 spaces.
   */
  async addMember(
    spaceId: IdInput,
    userId: IdInput,
    options?: { role?: SpaceRole | undefined },
    ...extra: []
  ): Promise<void> {
    await this.#call('feed.addMember', extra, () => ({
      space: nameOf(spaceId),
      user: nameOf(userId),
      options: judgeable(options),
    }))
  }

  /** Removes a member, whose posts stay in the space. It is safe to repeat. */
  async removeMember(spaceId: IdInput, userId: IdInput, ...extra: []): Promise<void> {
    await this.#call('feed.removeMember', extra, () => ({ space: nameOf(spaceId), user: nameOf(userId) }))
  }

  /** One author's posts, newest first. */
  postsByAuthor(authorId: IdInput, page?: Page): Promise<Post<DataOf<Types, 'post'>>[]> {
    return this.#call('feed.postsByAuthor', [], () => ({ author: nameOf(authorId), page: postPage(page) }))
  }

  /** The posts of those whom the user follows, newest first. A page is short only when nothing is left. */
  feed(userId: IdInput, page?: FeedPage): Promise<Post<DataOf<Types, 'post'>>[]> {
    return this.#call('feed.feed', [], () => ({ user: nameOf(userId), page: postPage(page) }))
  }

  /** Puts one of the application's own notifications in the inboxes of up to 1,000 users. */
  async notify(
    userIds: IdInput | Iterable<IdInput>,
    notification: NotificationInput<Types>,
    ...extra: []
  ): Promise<void> {
    await this.#call('feed.notify', extra, () => ({
      users: typeof userIds === 'object' ? namesOf(userIds) : [nameOf(userIds)],
      notification: notificationOf(notification),
    }))
  }

  /** The posts of those whom the user follows, as they are published. The store must have events. */
  subscribe(userId: IdInput, options?: SubscribeOptions): Subscription<LivePost<DataOf<Types, 'post'>>> {
    const user = nameOf(userId)
    const subscriber = new Subscriber(this.#hub, { user }, options, (due) => this.#hub.deliver(due, user))
    return subscriber as Subscription<LivePost<DataOf<Types, 'post'>>>
  }

  /**
   * Gives the names for an event's `topicRefs`, as they were typed. Once the event's user is deleted, it gives none.
   */
  async topicsOf(event: FeedEvent): Promise<string[]> {
    try {
      return await this.#gateway.call('live.topics', [this.#openHandle(), ...topicRefsOf(event)])
    } catch (error) {
      throw toStoreError(error)
    }
  }

  /**
   * Gives a viewer, which acts and reads as this user, or a visitor for `null`. It makes no request to the server, and
   * is `unsupported` on Cassandra.
   */
  as(userId: IdInput): Viewer<Types>
  as(userId: null): Visitor<Types>
  as(userId: IdInput | null): Viewer<Types> | Visitor<Types>
  as(userId: IdInput | null): Viewer<Types> | Visitor<Types> {
    if (!this.capabilities.social) {
      throw new StoreError('unsupported', 'A store on this back end has no viewers. They need Redis or memory://.')
    }
    return new Viewer({ gateway: this.#gateway, hub: this.#hub, handle: this.#openHandle }, userId)
  }

  /** The store's contents, in an order that `import` takes. Writers need not stop. */
  export(options?: ExportOptions): AsyncIterableIterator<Row<Types>> {
    return exportRows({ gateway: this.#gateway, handle: this.#openHandle }, options)
  }

  /** Stores rows with their own dates, and makes no events. Rows that exist are left alone, so it is safe to repeat. */
  import(
    rows: Iterable<RowInput<Types>> | AsyncIterable<RowInput<Types>>,
    options?: ImportOptions,
  ): Promise<ImportResult> {
    return importRows({ gateway: this.#gateway, handle: this.#openHandle }, rows, options)
  }

  /**
   * Ends subscriptions. Calls that have started still finish, within `timeout` if the store has a connection of its own.
   * A client that was passed to `openFeedStore` stays open.
   */
  async close(options?: CloseOptions): Promise<void> {
    if (this.#gateway.isDisposed) return
    let timeout: number
    try {
      timeout = this.#gateway.ask('gateway.closeTimeout', judgeable(options))
    } catch (error) {
      throw toStoreError(error)
    }
    this.#hub.close()
    if (!this.#isClosed) this.#gateway.ask('gateway.release', this.#handle)
    this.#isClosed = true
    await this.#owned?.close({ timeout })
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  readonly #openHandle = (): number => {
    if (this.#isClosed) throw closedError('feed store')
    return this.#handle
  }

  #edges(userId: IdInput, side: Side, page: IdPage | undefined): Promise<string[]> {
    return this.#call('feed.edges', [], () => ({ user: nameOf(userId), side, page: idPage(page) }))
  }

  /** The arguments come as a function, so that a failure to read them is a rejection too. */
  async #call<Name extends Method>(
    name: Name,
    extra: readonly unknown[],
    readArguments: () => Omit<Calls[Name]['request'], 'store'>,
  ): Promise<Typed<Calls[Name]['reply'], Types>> {
    try {
      if (extra.length > 0) refuseExtra(`${name.replace('feed.', 'store.')}, which takes no options`, extra)
      return (await this.#gateway.call(name, { store: this.#openHandle(), ...readArguments() } as never)) as never
    } catch (error) {
      throw toStoreError(error)
    }
  }
}
