// Generated from src/api by `npm run types`. Do not edit.

export type Badge = { unread: number, 
/**
 * Lies past every group that is there now, and before any later. Its form is the back end's own.
 */
upTo: string, };

export type Counts = { 
/**
 * A JSON object of each kind's count.
 */
reactions: Record<string, number>, replies: number, reposts: number, };

export type Draft = { id: string | null, authorId: string, body: JsonValue, 
/**
 * JSON text.
 */
data: string | null, ttl: JsonValue, };

export type FollowCounts = { following: number, followers: number, };

export type Item = PostView | User | string | Notification;

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type LiveItem = { "type": "post", post: PostView, } | { "type": "updated", post: PostView, } | { "type": "deleted", postId: string, } | { "type": "notification", unread: number, };

export type News = { 
/**
 * The event's `type`.
 */
kind: string, 
/**
 * Empty for an inbox.
 */
postId: string, authorId: string, 
/**
 * The digits of a new post's time, which tell it from any other that had the same id.
 */
createdAt: string, topicKeys: Array<string>, 
/**
 * Who has just reposted it or undone that, or else the post's first reposters.
 */
reposters: Array<string>, hasMoreReposters: boolean, };

export type Notification = { id: string, type: string, post?: Post, actors: Array<User>, actorCount: number, at: number, isUnread: boolean, };

export type OwnMarks = { reactions: Array<string>, reposted: boolean, };

export type Post = { id: string, authorId: string, body: string, createdAt: number, editedAt?: number, 
/**
 * Stays text all the way, so it is never rebuilt, and no parser's limit on nesting applies.
 */
data?: JsonValue, replyTo?: string, 
/**
 * As they were typed.
 */
topics?: Array<string>, mentions?: Array<string>, };

export type PostView = { author: User, expiresAt?: number, repostedBy?: Array<User>, counts: Counts, viewer: OwnMarks, id: string, authorId: string, body: string, createdAt: number, editedAt?: number, 
/**
 * Stays text all the way, so it is never rebuilt, and no parser's limit on nesting applies.
 */
data?: JsonValue, replyTo?: string, 
/**
 * As they were typed.
 */
topics?: Array<string>, mentions?: Array<string>, };

export type Request = { store: number, 
/**
 * `None` for a visitor.
 */
viewer: string | null, 
/**
 * The public method's name.
 */
verb: string, 
/**
 * The post, user or topic that the method takes first.
 */
subject: string, 
/**
 * What it takes next.
 */
detail: JsonValue, now: JsonValue, };

export type Slice = { items: Array<Item>, next: string | null, };

export type Standing = { following: boolean, followedBy: boolean, requested: boolean, muted: boolean, blocked: boolean, };

export type User = { id: string, 
/**
 * As it was typed, or empty.
 */
handle: string, createdAt: number, data?: JsonValue, };

export type UserView = { isPrivate: boolean, counts: FollowCounts, viewer: Standing, id: string, 
/**
 * As it was typed, or empty.
 */
handle: string, createdAt: number, data?: JsonValue, };

export interface Calls {
  'viewer.post': { request: Request; reply: PostView | null }
  'viewer.edit': { request: Request; reply: PostView }
  'viewer.delete': { request: Request; reply: null }
  'viewer.react': { request: Request; reply: PostView | null }
  'viewer.repost': { request: Request; reply: PostView | null }
  'viewer.followTopic': { request: Request; reply: boolean }
  'viewer.user': { request: Request; reply: UserView | null }
  'viewer.relate': { request: Request; reply: boolean }
  'viewer.setPrivate': { request: Request; reply: boolean }
  'viewer.list': { request: Request; reply: Slice }
  'viewer.top': { request: Request; reply: Slice }
  'viewer.notifications': { request: Request; reply: [Slice, Badge] }
  'viewer.unreadCount': { request: Request; reply: number }
  'viewer.markRead': { request: Request; reply: number }
  'viewer.publish': { request: [Request, Draft]; reply: PostView }
  'viewer.liveItem': { request: [Request, News]; reply: LiveItem | null }
}
