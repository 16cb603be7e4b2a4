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
  /** The three users who acted last. */
  actors: User<DataOf<Types, 'user'>>[]
  /** How many users have acted in all, including suspended ones. */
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
          /** It is missing if it came with an actor who is now blocked, suspended or deleted. */
          data: OwnNotifications<Types>[Type] | undefined
        }
      }[keyof OwnNotifications<Types>]
  )

export interface NotificationSlice<Types extends FeedTypes = object> extends Slice<Notification<Types>> {
  /** The number of unread notifications in the whole inbox. */
  unread: number
  /** Pass the first page's `upTo` to `markRead`, so that whatever has come since stays unread. */
  upTo: string
}

export interface NotificationOptions {
  /**
   * Makes the call safe to repeat: a user gets only one notification with the same `type` and `key`. Each user's last
   * 10,000 keys are remembered.
   */
  key?: IdInput | undefined
  /**
   * Notifications with the same `type` and `groupBy` form one group, which has all their actors and the latest `postId`
   * and `data`. If its newest actor is blocked, suspended or deleted, the `data` that came with them is left out.
   */
  groupBy?: IdInput | undefined
  /** Nothing is sent to the actor, across a block, or to a user who has muted the actor. */
  actorId?: IdInput | undefined
  /**
   * The post that it is about. It shows only to users who may see that post, so `unreadCount` has to check each unread
   * one.
   */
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
