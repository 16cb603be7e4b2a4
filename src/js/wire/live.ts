// Generated from src/api by `npm run types`. Do not edit.

export type Arrival = { eventId: string, news: News, };

export type Audience = "public" | "followers" | { "space": string };

export type Code = "invalid_option" | "invalid_message" | "too_large" | "queue_full" | "connection_failed" | "auth_failed" | "timeout" | "outcome_unknown" | "client_closed" | "unsupported" | "server_error" | "internal_error" | "invalid_id" | "invalid_handle" | "invalid_body" | "user_exists" | "handle_taken" | "post_exists" | "self_follow" | "user_not_found" | "position_lost" | "post_not_found" | "space_not_found" | "space_exists" | "forbidden" | "invalid_cursor" | "cursor_expired" | "group_not_found" | "group_in_use" | "sink_out_of_order" | "key_not_found" | "value_changed" | "invalid_entity" | "invalid_query" | "index_missing";

export type Counts = { 
/**
 * A JSON object of each kind's count.
 */
reactions: Record<string, number>, replies: number, reposts: number, 
/**
 * The replies at any depth.
 */
thread: number, };

export type Delivery = { post: Post, readers: Array<string>, };

export type Failure = { code: Code, 
/**
 * Names the cause and the remedy, and never holds a password.
 */
message: string, 
/**
 * Whether the same call is safe to make again, and may then succeed.
 */
retryable: boolean, };

export type HomeItem = { "type": "post", post: PostView, } | { "type": "updated", post: PostView, } | { "type": "deleted", postId: string, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type News = { 
/**
 * The event's `type`, or else `notification` or `reset`, which have none of the other fields.
 */
kind: string, postId: string, authorId: string, 
/**
 * The digits of a new post's time, which tell it from any other that had the same id.
 */
createdAt: string, topicKeys: Array<string>, 
/**
 * Empty unless the post is in a space.
 */
spaceId: string, isForFollowers: boolean, isAuthorDeleted: boolean, 
/**
 * Who has just reposted it or undone that, or else the post's first reposters.
 */
reposters: Array<string>, 
/**
 * It may have come into homes by further reposters, or by topics whose names went with its author.
 */
isReachPartial: boolean, };

export type OwnReactions = { reactions: Array<string>, reposted: boolean, 
/**
 * Whether the viewer mutes the author.
 */
muted?: boolean, };

export type Post = { id: string, authorId: string, body: string, createdAt: number, editedAt?: number, 
/**
 * Stays text all the way, so it is never rebuilt, and no parser's limit on nesting applies.
 */
data?: JsonValue, replyTo?: string, 
/**
 * As they were typed.
 */
topics?: Array<string>, mentions?: Array<string>, };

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

export type Round = { arrivals: Array<[Arrival, Array<number>]>, 
/**
 * These get their arrivals first, and are then no longer served.
 */
failures: Array<[Failure, Array<number>]>, };

export type User = { id: string, 
/**
 * As it was typed, or empty.
 */
handle: string, createdAt: number, data?: JsonValue, };

export type Verdicts = { 
/**
 * An item is `None` if it went while it was loaded.
 */
items: Array<HomeItem | null>, 
/**
 * For each viewer, the index of their item, if they get one.
 */
picks: Array<number | null>, };

export interface Asks {
  'live.attach': { request: [number, number]; reply: Round | null }
  'live.detach': { request: [number, number]; reply: null }
  'live.leave': { request: [number, number]; reply: null }
}

export interface Calls {
  'live.join': { request: [number, number, string | null, boolean, JsonValue]; reply: string }
  'live.catchUp': { request: [number, number]; reply: Round }
  'live.nextRound': { request: number; reply: Round }
  'live.deliver': { request: [number, News, Array<string>]; reply: Delivery | null }
  'live.judge': { request: [number, News, Array<string>]; reply: Verdicts }
  'live.topics': { request: [number, string, Array<string>]; reply: Array<string> }
}
