// The types of a store's export and import.
import type { Json } from '../core/json.js'
import type { DataInput, DataOf, FeedTypes, IdInput, Post, User } from './types.js'

export interface UserRow<Types extends FeedTypes = object> extends User<DataOf<Types, 'user'>> {
  type: 'user'
}

export interface FollowRow {
  type: 'follow'
  followerId: string
  followeeId: string
  /** Absent for a follow that was stored without a date, and on Cassandra. */
  createdAt?: number
}

export interface PostRow<Types extends FeedTypes = object> extends Post<DataOf<Types, 'post'>> {
  type: 'post'
  /** When the post expires, in milliseconds since the Unix epoch. */
  expiresAt?: number
  /** Absent for a public post and for a reply. */
  audience?: 'followers' | { space: string }
  hiddenBy?: 'store' | 'viewer'
}

export interface SpaceRow<Types extends FeedTypes = object> {
  type: 'space'
  id: string
  isPrivate: boolean
  createdAt: number
  data?: DataOf<Types, 'space'>
}

/** What `userId` has done as a viewer. A `request` is to follow `otherId`, and a `topic` is one that they follow. */
export type ViewerRow<Id = string, Time = number> = { userId: Id } & (
  | { type: 'reaction'; postId: Id; kind?: string; createdAt?: Time }
  | { type: 'repost'; postId: Id; createdAt?: Time }
  | { type: 'request'; otherId: Id; createdAt?: Time }
  | { type: 'block'; otherId: Id }
  | { type: 'mute'; otherId: Id; until?: Time }
  | { type: 'topic'; topic: string }
  | { type: 'private' | 'suspended' }
  | { type: 'member'; spaceId: Id; role?: 'member' | 'admin'; createdAt?: Time }
  | { type: 'notificationsOff'; notificationType: string }
  | { type: 'notificationKey'; notificationType: string; key: Id; createdAt?: Time }
)

/** A group in `userId`'s inbox. One with over 200 actors takes several rows, which differ only in those. */
export interface NotificationRow<Id = string, Time = number> {
  type: 'notification'
  userId: Id
  /** A built-in type, or one of the application's own. */
  notificationType: string
  postId?: Id
  /** Tells apart the groups of follows, and the application's own. */
  group?: string
  at: Time
  /** Its place in the inbox, as microseconds since the Unix epoch. Default: `at`. */
  order?: number
  /** Default: it has been read. */
  isUnread?: boolean
  /**
   * The newest come first. An actor with `isWithdrawn` has undone the action, and causes no notification by doing it
   * again.
   */
  actors?: readonly { id: Id; order?: number; isWithdrawn?: boolean }[]
  /** For one of the application's groups that has had a notification without an actor. */
  showsWithoutActors?: boolean
  data?: Json
}

/** What `export` gives. Later releases may add types of row. */
export type Row<Types extends FeedTypes = object> =
  UserRow<Types> | FollowRow | PostRow<Types> | SpaceRow<Types> | ViewerRow | NotificationRow

/** Milliseconds since the Unix epoch, a `Date`, or ISO 8601 with a zone. */
export type DateInput = number | string | Date

export interface UserRowInput<Types extends FeedTypes = object> {
  type: 'user'
  id: IdInput
  handle?: string | null | undefined
  /** Default: the time of the import. */
  createdAt?: DateInput | null | undefined
  data?: DataInput<DataOf<Types, 'user'>> | undefined
}

export interface FollowRowInput {
  type: 'follow'
  followerId: IdInput
  followeeId: IdInput
  /** A follow without one comes last in a viewer's lists. */
  createdAt?: DateInput | null | undefined
}

export interface PostRowInput<Types extends FeedTypes = object> {
  type: 'post'
  id: IdInput
  authorId: IdInput
  body?: string | null | undefined
  /** Default: the time of the import. */
  createdAt?: DateInput | null | undefined
  editedAt?: DateInput | null | undefined
  expiresAt?: DateInput | null | undefined
  data?: DataInput<DataOf<Types, 'post'>> | undefined
  /** A reply's row comes after its parent's. */
  replyTo?: IdInput | null | undefined
  topics?: readonly string[] | null | undefined
  mentions?: readonly IdInput[] | null | undefined
  /** Default `'public'`, whether or not the author is private. A space's row comes before its posts. */
  audience?: 'public' | 'followers' | { space: IdInput } | null | undefined
  hiddenBy?: 'store' | 'viewer' | null | undefined
}

export interface SpaceRowInput<Types extends FeedTypes = object> {
  type: 'space'
  id: IdInput
  /** Default `true`. */
  isPrivate?: boolean | null | undefined
  /** Default: the time of the import. */
  createdAt?: DateInput | null | undefined
  data?: DataInput<DataOf<Types, 'space'>> | undefined
}

/** What `import` takes. Each `Row` is one. */
export type RowInput<Types extends FeedTypes = object> =
  | Row<Types>
  | UserRowInput<Types>
  | FollowRowInput
  | PostRowInput<Types>
  | SpaceRowInput<Types>
  | ViewerRow<IdInput, DateInput | null | undefined>
  | NotificationRow<IdInput, DateInput>

export interface ExportOptions {
  /** Exports only this user, and what they wrote and did. An explicit `undefined` or `null` is refused. */
  userId?: IdInput
}

/** Each row counts once. */
export interface ImportCounts {
  added: number
  /** Rows that were already stored, and were left alone. */
  existing: number
  /** Rows that had expired, broke a viewer's rule, were left out by `skipUnsupported`, or needed a skipped post. */
  skipped: number
}

export interface SkippedRow {
  /** From 1. */
  row: number
  /** Such as `post "p1"`. */
  name: string
  reason: string
}

export interface ImportResult extends ImportCounts {
  /** The skipped rows, if there are any and you gave no `onSkip`. */
  skippedRows?: SkippedRow[]
}

export interface ImportOptions {
  /** Gets the counts so far, after each batch. The import waits for it, and stops if it throws. */
  onProgress?: ((counts: ImportCounts) => unknown) | undefined
  /** Gets each skipped row, which the result then does not list. The import waits for it, and stops if it throws. */
  onSkip?: ((skipped: SkippedRow) => unknown) | undefined
  /** Takes a number as milliseconds even if it looks like seconds, microseconds or `20190301`. */
  allowAnyDate?: boolean | undefined
  /**
   * Skips rows that the back end cannot hold, instead of failing. After a skipped `private` or `suspended` row, it
   * skips that user's posts too, so those must come later.
   */
  skipUnsupported?: boolean | undefined
}
