import type { AsJson, Json } from '../core/json.js'
import type { Duration } from '../core/types.js'

export interface FeedStoreOptions {
  /** Starts the name of each of the store's keys, after the client's `keyPrefix`. Default `'feed:'`. */
  prefix?: string | undefined
  /**
   * `false` allows almost any id or handle, users without a handle, and posts that have `data` but no body. Default
   * true.
   */
  strict?: boolean | undefined
  /** The most characters in a post's body, where an emoji counts as one. Default 280. */
  maxBodyLength?: number | undefined
  /**
   * The name of a stream that gets a `FeedEvent` for each change. `subscribe` and `live` need it. The store remembers
   * it, and refuses another name later.
   */
  events?: string | undefined
  /** Trims the events to about this many, but never removes one that a consumer group has yet to finish. */
  eventsMaxLen?: number | undefined
  /**
   * How long finished events are kept: a minute or more, or `Infinity`. The store remembers the last value given, which
   * is `'30d'` at first.
   */
  eventsMaxAge?: Duration | undefined
  /**
   * On a Cluster, spreads `feed` and a viewer's timelines over the masters and their replicas. A page can then lack the
   * latest writes, blocks and deletions too, by as much as a replica lags. Default false.
   */
  readFromReplicas?: boolean | undefined
}

/** The optional features that a store's back end supports. Cassandra has neither. */
export interface FeedCapabilities {
  /** Whether the store can be opened with `events`, which `subscribe` needs. */
  readonly events: boolean
  /** Whether `store.as` can give viewers. */
  readonly social: boolean
}

/** The types of a store's `data`, as in `openFeedStore<{ post: Attachment; user: Profile }>(url)`. */
export type FeedTypes = object & {
  post?: unknown
  user?: unknown
  space?: unknown
  /** The application's own types of notification, each with the type of its `data`. */
  notifications?: object
}

/** The type of `data` on a store's users or posts: the one that was named, or else any JSON. */
export type DataOf<Types, Owner extends keyof FeedTypes> = Owner extends keyof Types
  ? Exclude<Types[Owner], undefined>
  : Json

/** The `data` that a write accepts. If the store was given no type for it, any object will do. */
export type DataInput<Data> = Json extends Data ? Data | object : Data | AsJson<Data>

/** The id of a user, a post or a space. An integer stands for its digits, and ids always come back as strings. */
export type IdInput = string | number | bigint

/** A user as `createUser` takes one. */
export interface UserInput<Data = Json> {
  /** 1 to 64 of `A-Z a-z 0-9 _ . : -`. With `strict: false`, up to 256 bytes of any text. */
  id: IdInput
  /**
   * A letter and then up to 19 of `a-z 0-9 _`, stored in lower case. With `strict: false`, up to 253 characters
   * without spaces, kept as typed, and optional.
   */
  handle?: string | undefined
  /** Up to 64 KiB as JSON, and 128 levels deep. */
  data?: Data | undefined
  /** Only followers see the user's posts, and a viewer's follow is a request. `unsupported` on Cassandra. */
  isPrivate?: boolean | undefined
}

export interface User<Data = Json> {
  id: string
  /** Empty for a user who has none. */
  handle: string
  /** Milliseconds since the Unix epoch. */
  createdAt: number
  data?: AsJson<Data>
}

/** A field that is left out stays as it is. */
export interface UserChanges<Data = Json> {
  /** With `strict: false`, `''` or `null` takes the handle away. */
  handle?: string | null | undefined
  /** Replaces the data whole. `null` removes it. */
  data?: Data | null | undefined
}

/** A post as `publish` takes one. */
export interface PostInput<Data = Json> {
  /** Defaults to a new ULID. Give your own to make `publish` safe to repeat: a repeat then fails with `post_exists`. */
  id?: IdInput | undefined
  authorId: IdInput
  /** The text, of up to `maxBodyLength` characters. With `strict: false`, a post that has `data` needs none. */
  body?: string | undefined
  /** Up to 64 KiB as JSON, and 128 levels deep. */
  data?: Data | undefined
  /** How long the post stays, counted from this call. Default: until it is deleted. */
  ttl?: Duration | undefined
  /** Makes it a reply to this post. A reply cannot have a `ttl`, and shows in no home or topic. Not on Cassandra. */
  replyTo?: IdInput | null | undefined
  /** Up to 10 topics of up to 128 bytes each, which ignore letter case and a leading `#`. Not on Cassandra. */
  topics?: readonly string[] | undefined
  /**
   * Up to 50 users, by id or as `@handle`, whom a viewer's post notifies. Those who do not exist for the author are
   * left out. Not on Cassandra.
   */
  mentions?: readonly IdInput[] | undefined
  /**
   * Who may see it, which cannot be changed later. Default: `'public'`, or `'followers'` for a private user. A reply has
   * its thread's. Not on Cassandra.
   */
  audience?: 'public' | 'followers' | { space: IdInput } | null | undefined
}

export interface Post<Data = Json> {
  id: string
  authorId: string
  body: string
  /** Milliseconds since the Unix epoch. */
  createdAt: number
  /** When the post was last edited, if it has been. */
  editedAt?: number
  data?: AsJson<Data>
  /** The post that this one replies to. */
  replyTo?: string
  /** As they were typed. */
  topics?: string[]
  /** The ids of the users whom it mentions. */
  mentions?: string[]
}

/** A field that is left out stays as it is. */
export interface PostChanges<Data = Json> {
  body?: string | undefined
  /** Replaces the post's topics, and `null` removes them. Cassandra does not support it. */
  topics?: readonly string[] | null | undefined
  /** Replaces the post's mentions, and `null` removes them. A viewer's edit notifies those who are newly mentioned. */
  mentions?: readonly IdInput[] | null | undefined
  /** Replaces the data whole. `null` removes it. */
  data?: Data | null | undefined
}

/** A place in the order of posts. A `Post` is one. */
export interface Cursor {
  createdAt: number
  id: string
}

export interface Page {
  /** Default 20, and at most 1,000. */
  limit?: number | undefined
  /** Only older posts. Pass the last post of a page to get the next page. */
  before?: Cursor | Date | undefined
  /** Only newer posts: those nearest to the cursor, still newest first. */
  after?: Cursor | Date | undefined
}

export interface FeedPage extends Page {
  /** Adds the user's own posts to the page. */
  includeOwn?: boolean | undefined
}

export interface IdPage {
  /** The most ids to give. By default you get all of them. */
  limit?: number | undefined
  /** Gives only the ids that sort after this one. Pass the last id of a page to get the next page. */
  after?: IdInput | undefined
}

/** A club, a team or a creator's subscribers. */
export interface Space<Data = Json> {
  id: string
  /** A private space exists only for its members. */
  isPrivate: boolean
  createdAt: number
  data?: Data
}

/** A space as `createSpace` takes one. */
export interface SpaceInput<Data = Json> {
  /** It obeys the same rules as a user's id. */
  id: IdInput
  /** Default: true. Anybody can read a space that is not private, but only members write in it. */
  isPrivate?: boolean | undefined
  /** Up to 64 KiB as JSON, and 128 levels deep. */
  data?: Data | undefined
}

export type SpaceRole = 'member' | 'admin'

export interface FollowCounts {
  following: number
  followers: number
}

export interface SubscribeOptions {
  /** An `eventId` to resume after. Default: only posts that are stored from now on. */
  after?: string | undefined
  /** Ends the iteration, without an error. */
  signal?: AbortSignal | undefined
}

export interface LivePost<Data = Json> {
  /** The id of the post's entry in the events stream. Pass it as `after` to resume. */
  eventId: string
  post: Post<Data>
}

/** A user's new feed posts, or a viewer's live items. It runs until its loop is left, its signal aborts, or its store closes. */
export interface Subscription<Item = LivePost> extends AsyncIterableIterator<Item>, AsyncDisposable {
  /**
   * Resolves once the subscription has started, so that no later change can be missed. It gives an `eventId` that you
   * can use as `after` until the first item comes.
   */
  ready(): Promise<string>
}
