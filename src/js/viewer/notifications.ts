// The types of a viewer's inbox and of their live items.
import type { Json } from '../core/json.js'
import type { DataInput, DataOf, FeedTypes, IdInput, Post, User } from '../feed/types.js'
import type { PostView, Slice } from './types.js'

/** The types of the notifications that viewers' own actions cause. */
export type NotificationType =
  'reaction' | 'reply' | 'repost' | 'mention' | 'follow' | 'follow_request' | 'follow_accepted'

/** The application's own types and their `data`, as they were named to `openFeedStore`. */
export type OwnNotifications<Types> = Types extends { notifications?: infer Own extends object } ? Own : object

/** What all notifications have. Each is a group of like events, such as the reactions to one post. */
export interface NotificationBase<Types extends FeedTypes = object> {
  id: string
  /** The newest three. */
  actors: User<DataOf<Types, 'user'>>[]
  actorCount: number
  /** When the group last grew, in milliseconds since the Unix epoch. */
  at: number
  isUnread: boolean
}

export interface NotificationPost<Types extends FeedTypes = object> extends Post<DataOf<Types, 'post'>> {
  author: User<DataOf<Types, 'user'>>
}

/**
 * `type` tells which fields a notification has. The application's own types are among them once they are named, as in
 * `openFeedStore<{ notifications: { badge: Badge } }>(url)`.
 */
export type Notification<Types extends FeedTypes = object> = NotificationBase<Types> &
  (
    | { type: 'reaction'; post: NotificationPost<Types>; kinds: string[] }
    | { type: 'reply' | 'repost' | 'mention'; post: NotificationPost<Types> }
    | { type: 'follow' | 'follow_request' | 'follow_accepted'; post?: undefined }
    | {
        [Type in keyof OwnNotifications<Types>]-?: {
          type: Type
          post?: NotificationPost<Types>
          data: OwnNotifications<Types>[Type]
        }
      }[keyof OwnNotifications<Types>]
  )

export interface NotificationSlice<Types extends FeedTypes = object> extends Slice<Notification<Types>> {
  /** The unread groups on all pages. */
  unread: number
  /** Pass the first page's to `markRead`, and what has come since stays unread. */
  upTo: string
}

export interface NotificationOptions {
  /** A user gets only one notification with the same `type` and `key`, so a call that has one is safe to repeat. */
  key?: IdInput | undefined
  /** Those with the same `type` and `groupBy` form one group, which has all their actors and the latest post and `data`. */
  groupBy?: IdInput | undefined
  /** Nothing is sent to the actor, across a block, or to a user who has muted the actor. */
  actorId?: IdInput | undefined
  /** Only users who may see the post are notified, and only for as long as they may. */
  postId?: IdInput | undefined
}

/** What `store.notify` takes. Where the store names no types, `type` is any name but the built-in ones. */
export type NotificationInput<Types extends FeedTypes = object> = NotificationOptions &
  (keyof OwnNotifications<Types> extends never
    ? { type: string; data?: DataInput<Json> | undefined }
    : {
        [Type in keyof OwnNotifications<Types>]-?: { type: Type } & (undefined extends OwnNotifications<Types>[Type]
          ? { data?: DataInput<OwnNotifications<Types>[Type]> }
          : { data: DataInput<OwnNotifications<Types>[Type]> })
      }[keyof OwnNotifications<Types>])

/** Whether each type is on. One of the application's own is listed only while it is off. */
export type NotificationSettings = Record<NotificationType, boolean> & { [type: string]: boolean | undefined }

/** A change to what `home` or `notifications` shows. Pass `eventId` as `after` to resume. */
export type LiveItem<Types extends FeedTypes = object> =
  | { eventId: string; type: 'post' | 'updated'; post: PostView<Types> }
  | { eventId: string; type: 'deleted'; postId: string }
  | { eventId: string; type: 'notification'; unread: number }
  /** Home has changed in a way that single items do not tell, so read it again. */
  | { eventId: string; type: 'reset' }
