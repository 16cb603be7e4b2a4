// Generated from src/api by `npm run types`. Do not edit.

export type Accept = { store: number, viewer: string | null, user: string, };

export type Audience = "public" | "followers" | { "space": string };

export type AuthoredPost = { author: User, id: string, authorId: string, body: string, createdAt: number, editedAt?: number, 
/**
 * Stays text all the way, so it is never rebuilt, and no parser's limit on nesting applies.
 */
data?: JsonValue, replyTo?: string, 
/**
 * As they were typed.
 */
topics?: Array<string>, mentions?: Array<string>, };

export type Block = { store: number, viewer: string | null, user: string, };

export type CountNew = { store: number, viewer: string | null, head: JsonValue, };

export type Counts = { 
/**
 * A JSON object of each kind's count.
 */
reactions: Record<string, number>, replies: number, reposts: number, 
/**
 * The replies at any depth.
 */
thread: number, };

export type Delete = { store: number, viewer: string | null, post: string, };

export type Draft = { id: string | null, authorId: string, body: JsonValue, 
/**
 * JSON text.
 */
data: string | null, ttl: JsonValue, 
/**
 * Its other fields.
 */
links: JsonValue, };

export type Edit = { store: number, viewer: string | null, post: string, changes: JsonValue, };

export type Follow = { store: number, viewer: string | null, user: string, now: JsonValue, };

export type FollowCounts = { following: number, followers: number, };

export type FollowTopic = { store: number, viewer: string | null, topic: JsonValue, };

export type GetHome = { store: number, viewer: string | null, page: JsonValue, };

export type GetList = { store: number, viewer: string | null, list: Listing, page: JsonValue, };

export type GetPost = { store: number, viewer: string | null, post: string, };

export type GetPosts = { store: number, viewer: string | null, ids: Array<string>, };

export type GetThread = { store: number, viewer: string | null, post: string, options: JsonValue, };

export type GetUser = { store: number, viewer: string | null, user: string, };

export type GetUserByHandle = { store: number, viewer: string | null, handle: string, };

export type GetUsers = { store: number, viewer: string | null, ids: Array<string>, };

export type HomeSlice = { head: string, items: Array<Item>, next: string | null, };

export type Item = PostView | User | UserView | WithRole<User> | WithRole<Space> | string;

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Listing = { "posts": string } | { "topic": string } | { "space": string } | { "replies": string } | { "repliesBy": string } | { "reactors": string } | { "reactedBy": string } | { "followers": string } | { "following": string } | { "members": string } | "spaces" | "requests" | "blocked" | "muted" | "topics";

export type MarkRead = { store: number, viewer: string | null, which: JsonValue, };

export type Mute = { store: number, viewer: string | null, user: string, options: JsonValue, };

export type Notification = { id: string, type: string, post?: AuthoredPost, actors: Array<User>, actorCount: number, 
/**
 * Only a reaction has them.
 */
kinds?: Array<string>, data?: JsonValue, at: number, isUnread: boolean, };

export type NotificationSettings = { store: number, viewer: string | null, };

export type NotificationSlice = { items: Array<Notification>, next: string | null, unread: number, 
/**
 * Lies past every group that is there now, and before any later. Its form is the back end's own.
 */
upTo: string, };

export type Notifications = { store: number, viewer: string | null, page: JsonValue, };

export type OwnReactions = { reactions: Array<string>, reposted: boolean, 
/**
 * Whether the viewer mutes the author.
 */
muted?: boolean, };

export type PostView = { author: User, 
/**
 * That of the thread's first post.
 */
audience: Audience, isHidden?: boolean, expiresAt?: number, repostedBy?: Array<User>, repostedAt?: number, counts: Counts, viewer: OwnReactions, id: string, authorId: string, body: string, createdAt: number, editedAt?: number, 
/**
 * Stays text all the way, so it is never rebuilt, and no parser's limit on nesting applies.
 */
data?: JsonValue, replyTo?: string, 
/**
 * As they were typed.
 */
topics?: Array<string>, mentions?: Array<string>, };

export type Publish = { store: number, viewer: string | null, draft: Draft, now: JsonValue, };

export type React = { store: number, viewer: string | null, post: string, kind: JsonValue, now: JsonValue, };

export type Reject = { store: number, viewer: string | null, user: string, };

export type Relationship = { following: boolean, followedBy: boolean, requested: boolean, muted: boolean, blocked: boolean, };

export type RemoveFollower = { store: number, viewer: string | null, user: string, };

export type Repost = { store: number, viewer: string | null, post: string, now: JsonValue, };

export type SetHidden = { store: number, viewer: string | null, post: string, value: JsonValue, };

export type SetNotifications = { store: number, viewer: string | null, types: JsonValue, };

export type SetPrivate = { store: number, viewer: string | null, value: JsonValue, };

export type Slice = { items: Array<Item>, next: string | null, };

export type Space = { id: string, isPrivate: boolean, createdAt: number, data?: JsonValue, };

export type Thread = { ancestors: Array<PostView>, post: PostView, items: Array<ThreadReply>, next: string | null, };

export type ThreadReply = { replies: Array<ThreadReply>, hasMore: boolean, author: User, 
/**
 * That of the thread's first post.
 */
audience: Audience, isHidden?: boolean, expiresAt?: number, repostedBy?: Array<User>, repostedAt?: number, counts: Counts, viewer: OwnReactions, id: string, authorId: string, body: string, createdAt: number, editedAt?: number, 
/**
 * Stays text all the way, so it is never rebuilt, and no parser's limit on nesting applies.
 */
data?: JsonValue, replyTo?: string, 
/**
 * As they were typed.
 */
topics?: Array<string>, mentions?: Array<string>, };

export type Top = { store: number, viewer: string | null, options: JsonValue, };

export type Unblock = { store: number, viewer: string | null, user: string, };

export type Unfollow = { store: number, viewer: string | null, user: string, };

export type UnfollowTopic = { store: number, viewer: string | null, topic: JsonValue, };

export type Unmute = { store: number, viewer: string | null, user: string, };

export type Unreact = { store: number, viewer: string | null, post: string, kind: JsonValue, };

export type UnreadCount = { store: number, viewer: string | null, };

export type Unrepost = { store: number, viewer: string | null, post: string, };

export type User = { id: string, 
/**
 * As it was typed, or empty.
 */
handle: string, createdAt: number, data?: JsonValue, };

export type UserView = { isPrivate: boolean, counts: FollowCounts, viewer: Relationship, id: string, 
/**
 * As it was typed, or empty.
 */
handle: string, createdAt: number, data?: JsonValue, };

export type WithRole<T> = { role: string, } & T;

export interface Calls {
  'viewer.publish': { request: Publish; reply: PostView }
  'viewer.edit': { request: Edit; reply: PostView }
  'viewer.delete': { request: Delete; reply: null }
  'viewer.react': { request: React; reply: PostView }
  'viewer.unreact': { request: Unreact; reply: PostView | null }
  'viewer.repost': { request: Repost; reply: PostView }
  'viewer.unrepost': { request: Unrepost; reply: PostView | null }
  'viewer.follow': { request: Follow; reply: boolean }
  'viewer.unfollow': { request: Unfollow; reply: null }
  'viewer.removeFollower': { request: RemoveFollower; reply: null }
  'viewer.accept': { request: Accept; reply: null }
  'viewer.reject': { request: Reject; reply: null }
  'viewer.block': { request: Block; reply: null }
  'viewer.unblock': { request: Unblock; reply: null }
  'viewer.mute': { request: Mute; reply: null }
  'viewer.unmute': { request: Unmute; reply: null }
  'viewer.followTopic': { request: FollowTopic; reply: null }
  'viewer.unfollowTopic': { request: UnfollowTopic; reply: null }
  'viewer.setHidden': { request: SetHidden; reply: null }
  'viewer.setPrivate': { request: SetPrivate; reply: null }
  'viewer.post': { request: GetPost; reply: PostView | null }
  'viewer.getPosts': { request: GetPosts; reply: Array<PostView | null> }
  'viewer.user': { request: GetUser; reply: UserView | null }
  'viewer.getUsers': { request: GetUsers; reply: Array<UserView | null> }
  'viewer.userByHandle': { request: GetUserByHandle; reply: UserView | null }
  'viewer.home': { request: GetHome; reply: HomeSlice }
  'viewer.countNew': { request: CountNew; reply: number }
  'viewer.thread': { request: GetThread; reply: Thread | null }
  'viewer.list': { request: GetList; reply: Slice }
  'viewer.top': { request: Top; reply: Slice }
  'viewer.notifications': { request: Notifications; reply: NotificationSlice }
  'viewer.unreadCount': { request: UnreadCount; reply: number }
  'viewer.markRead': { request: MarkRead; reply: number }
  'viewer.setNotifications': { request: SetNotifications; reply: null }
  'viewer.notificationSettings': { request: NotificationSettings; reply: { [key in string]: boolean } }
}
