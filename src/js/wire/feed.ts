// Generated from src/api by `npm run types`. Do not edit.

export type AddMember = { store: number, space: string, user: string, options: JsonValue, };

export type Capabilities = { 
/**
 * It appends an event for each change, and has an [`EventPort`](super::EventPort) to read them back.
 */
events: boolean, 
/**
 * It keeps what users do with each other's posts.
 */
social: boolean, };

export type CountFollows = { store: number, user: string, };

export type CreateSpace = { store: number, fields: JsonValue, now: JsonValue, };

export type CreateUser = { store: number, draft: UserDraft, now: JsonValue, };

export type DeletePost = { store: number, id: string, };

export type DeleteSpace = { store: number, id: string, };

export type DeleteUser = { store: number, id: string, };

export type Draft = { id: string | null, authorId: string, body: JsonValue, 
/**
 * JSON text.
 */
data: string | null, ttl: JsonValue, 
/**
 * Its other fields.
 */
links: JsonValue, };

export type Edges = { store: number, user: string, side: Side, page: JsonValue, };

export type ExpirePost = { store: number, id: string, ttl: JsonValue, };

export type Feed = { store: number, user: string, page: JsonValue, };

export type Follow = { store: number, follower: string, followee: string, };

export type FollowCounts = { following: number, followers: number, };

export type GetPost = { store: number, id: string, };

export type GetPosts = { store: number, ids: Array<string>, };

export type GetSpace = { store: number, id: string, };

export type GetUser = { store: number, id: string, };

export type GetUserByHandle = { store: number, handle: string, };

export type GetUsers = { store: number, ids: Array<string>, };

export type IsFollowing = { store: number, follower: string, followee: string, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Notify = { store: number, users: Array<string>, notification: JsonValue, };

export type Opened = { store: number, capabilities: Capabilities, };

export type Post = { id: string, authorId: string, body: string, createdAt: number, editedAt?: number, 
/**
 * Stays text all the way, so it is never rebuilt, and no parser's limit on nesting applies.
 */
data?: JsonValue, replyTo?: string, 
/**
 * As they were typed.
 */
topics?: Array<string>, mentions?: Array<string>, };

export type PostsByAuthor = { store: number, author: string, page: JsonValue, };

export type Publish = { store: number, draft: Draft, now: JsonValue, };

export type RemoveMember = { store: number, space: string, user: string, };

export type SetHidden = { store: number, post: string, value: JsonValue, };

export type SetSuspended = { store: number, user: string, value: JsonValue, };

export type Side = "following" | "followers";

export type Space = { id: string, isPrivate: boolean, createdAt: number, data?: JsonValue, };

export type Unfollow = { store: number, follower: string, followee: string, };

export type UpdatePost = { store: number, id: string, changes: JsonValue, };

export type UpdateSpace = { store: number, id: string, changes: JsonValue, };

export type UpdateUser = { store: number, id: string, changes: JsonValue, };

export type User = { id: string, 
/**
 * As it was typed, or empty.
 */
handle: string, createdAt: number, data?: JsonValue, };

export type UserDraft = { id: string, handle: JsonValue, 
/**
 * JSON text.
 */
data: string | null, isPrivate: boolean, };

export interface Calls {
  'feed.open': { request: JsonValue; reply: Opened }
  'feed.createUser': { request: CreateUser; reply: User }
  'feed.getUser': { request: GetUser; reply: User | null }
  'feed.getUserByHandle': { request: GetUserByHandle; reply: User | null }
  'feed.getUsers': { request: GetUsers; reply: Array<User | null> }
  'feed.updateUser': { request: UpdateUser; reply: User }
  'feed.deleteUser': { request: DeleteUser; reply: boolean }
  'feed.follow': { request: Follow; reply: null }
  'feed.unfollow': { request: Unfollow; reply: null }
  'feed.isFollowing': { request: IsFollowing; reply: boolean }
  'feed.edges': { request: Edges; reply: Array<string> }
  'feed.followCounts': { request: CountFollows; reply: FollowCounts }
  'feed.publish': { request: Publish; reply: Post }
  'feed.getPost': { request: GetPost; reply: Post | null }
  'feed.getPosts': { request: GetPosts; reply: Array<Post | null> }
  'feed.updatePost': { request: UpdatePost; reply: Post | null }
  'feed.expirePost': { request: ExpirePost; reply: boolean }
  'feed.deletePost': { request: DeletePost; reply: boolean }
  'feed.postsByAuthor': { request: PostsByAuthor; reply: Array<Post> }
  'feed.feed': { request: Feed; reply: Array<Post> }
  'feed.setHidden': { request: SetHidden; reply: null }
  'feed.setSuspended': { request: SetSuspended; reply: null }
  'feed.createSpace': { request: CreateSpace; reply: Space }
  'feed.getSpace': { request: GetSpace; reply: Space | null }
  'feed.updateSpace': { request: UpdateSpace; reply: Space }
  'feed.deleteSpace': { request: DeleteSpace; reply: boolean }
  'feed.addMember': { request: AddMember; reply: null }
  'feed.removeMember': { request: RemoveMember; reply: null }
  'feed.notify': { request: Notify; reply: null }
}
