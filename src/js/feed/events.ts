/** What every entry of a store's events stream has. */
export interface FeedEventBase {
  /** Unique to the change, and the same in every delivery of it. */
  id: string
  /** The format of the event. */
  version: 1
  /** The `prefix` of the store that changed. */
  store: string
  /** When the change was stored, in milliseconds since the Unix epoch, on the server's clock. */
  at: number
}

/** A user has changed. The event has no handle, so that deleting the user leaves none behind. Use `getUser`. */
export interface UserEvent<Type extends `user.${'created' | 'updated' | 'deleted' | 'suspended' | 'unsuspended'}`>
  extends FeedEventBase {
  type: Type
  userId: string
}

export interface FollowEvent<
  Type extends 'followed' | 'unfollowed' | `follow.${'requested' | 'withdrawn' | 'rejected'}`,
> extends FeedEventBase {
  type: Type
  followerId: string
  followeeId: string
}

/** Who may see a post and its replies. Both fields are absent for a public post. */
export interface PostAudience {
  audience?: 'followers'
  spaceId?: string
}

/** A post was published. The event has no body, so that deleting the post leaves no text behind. Use `getPost`. */
export interface PostPublishedEvent extends FeedEventBase, PostAudience {
  type: 'post.published'
  postId: string
  authorId: string
  /** The post's own `createdAt`. */
  createdAt: number
  /** `store.topicsOf(event)` gives their names. */
  topicRefs?: string[]
  mentions?: string[]
}

/** A reply was published. Replies have this event instead of `post.published`. */
export interface RepliedEvent extends Omit<PostPublishedEvent, 'type' | 'topicRefs'> {
  type: 'replied'
  replyTo: string
}

/** Where a post that was edited, hidden or deleted may have shown. */
export interface PostReach extends PostAudience {
  replyTo?: string
  /** `store.topicsOf(event)` gives their names. */
  topicRefs?: string[]
  /** How many reposts it has, if any. */
  reposts?: number
  /** The first 100 reposters. */
  repostedBy?: string[]
}

/** A post was edited. `getPost` gives its new contents. */
export interface PostUpdatedEvent extends FeedEventBase, PostReach {
  type: 'post.updated'
  postId: string
  authorId: string
}

export interface PostHiddenEvent extends FeedEventBase, PostReach {
  type: 'post.hidden' | 'post.unhidden'
  postId: string
  authorId: string
  /** The viewer who did it. Absent if the store did. */
  userId?: string
}

export interface SpaceEvent extends FeedEventBase {
  type: 'space.created' | 'space.updated' | 'space.deleted'
  spaceId: string
}

/** A change of role is a `member.added` too. The members of a deleted space have no events of their own. */
export type MemberEvent = FeedEventBase & { spaceId: string; userId: string } & (
    | { type: 'member.added'; role: 'member' | 'admin' }
    | { type: 'member.removed' }
  )

/** A post has gone, for any reason. */
export interface PostDeletedEvent extends FeedEventBase, PostReach {
  type: 'post.deleted'
  /** Why it went: it was deleted itself, its `ttl` ran out, or a post above it, its author or its space was deleted. */
  cause: 'deleted' | 'expired' | 'parent' | 'user' | 'space'
  postId: string
  authorId: string
}

/** `userId` has reposted a post by `authorId`, or undone that. */
export interface RepostEvent extends FeedEventBase {
  type: 'reposted' | 'unreposted'
  userId: string
  postId: string
  authorId: string
}

export interface ReactionEvent extends Omit<RepostEvent, 'type'> {
  type: 'reacted' | 'unreacted'
  kind: string
}

/** `userId` has blocked or muted `otherId`, or undone that. Never let `otherId` learn of a mute. */
export interface BlockOrMuteEvent extends FeedEventBase {
  type: 'blocked' | 'unblocked' | 'muted' | 'unmuted'
  userId: string
  otherId: string
  /** When the mute will end by itself, in epoch milliseconds. That end has no event. */
  until?: number
}

export interface TopicEvent extends FeedEventBase {
  type: 'topic.followed' | 'topic.unfollowed'
  userId: string
  /** One reference. `store.topicsOf(event)` gives its name. */
  topicRefs: string[]
}

export interface PrivacyEvent extends FeedEventBase {
  type: 'privacy.changed'
  userId: string
  isPrivate: boolean
}

/** A change to `userId`'s inbox: a group has grown, an unread group has gone, groups were read, or a setting has changed. */
export type NotificationEvent = FeedEventBase & { userId: string } & (
    | { type: 'notification.added'; notificationId: string; actorId?: string }
    | { type: 'notification.removed'; notificationId: string }
    | { type: 'notifications.read' | 'notifications.set' }
  )

/** The message that a consumer of a store's events stream gets. */
export type FeedEvent =
  | UserEvent<'user.created'>
  | UserEvent<'user.updated'>
  | UserEvent<'user.deleted'>
  | UserEvent<'user.suspended'>
  | UserEvent<'user.unsuspended'>
  | FollowEvent<'followed'>
  | FollowEvent<'unfollowed'>
  | PostPublishedEvent
  | PostUpdatedEvent
  | PostDeletedEvent
  | PostHiddenEvent
  | SpaceEvent
  | MemberEvent
  | FollowEvent<'follow.requested'>
  | FollowEvent<'follow.withdrawn'>
  | FollowEvent<'follow.rejected'>
  | RepliedEvent
  | ReactionEvent
  | RepostEvent
  | BlockOrMuteEvent
  | TopicEvent
  | PrivacyEvent
  | NotificationEvent
