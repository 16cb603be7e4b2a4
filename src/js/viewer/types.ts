import type { Json } from '../core/json.js'
import type { Duration } from '../core/types.js'
import type {
  DataOf,
  FeedTypes,
  FollowCounts,
  Post,
  PostChanges,
  PostInput,
  Space,
  SpaceRole,
  User,
} from '../feed/types.js'

/** A page of one of a viewer's lists. Both may be as they come from a query string. */
export interface SlicePage {
  /** Default 20, and at most 1,000. */
  limit?: number | string | undefined
  /** The `next` of the page before. */
  cursor?: string | null | undefined
}

/** A page is short only at the end of its list. */
export interface Slice<Item> {
  items: Item[]
  /** The `cursor` of the next page, or `null` at the end. It is opaque, and safe in a URL. */
  next: string | null
}

export type Audience = 'public' | 'followers' | { space: string }

/** A post as a viewer's `publish` takes one. */
export type ViewerPostInput<Data = Json> = Omit<PostInput<Data>, 'authorId'>

export type ViewerPostChanges<Data = Json> = PostChanges<Data>

export interface PostView<Types extends FeedTypes = object> extends Post<DataOf<Types, 'post'>> {
  author: User<DataOf<Types, 'user'>>
  /** Who may see it now. A reply has the audience of its thread's first post. */
  audience: Audience
  /** A hidden post shows only to its author, and to those who may bring it back. */
  isHidden?: true
  expiresAt?: number
  /** Where the post is on a page because it was reposted: the first three through whom it came. */
  repostedBy?: User<DataOf<Types, 'user'>>[]
  /** When the first of `repostedBy` reposted it, which is its place on the page. */
  repostedAt?: number
  /**
   * The same for every viewer. A kind that nobody holds is absent. `replies` counts the direct replies, and `thread`
   * those at any depth.
   */
  counts: { reactions: Record<string, number | undefined>; replies: number; reposts: number; thread: number }
  /** What this viewer has done with the post, and whether they mute its author. */
  viewer: { reactions: string[]; reposted: boolean; muted?: true }
}

export interface HomeSlice<Types extends FeedTypes = object> extends Slice<PostView<Types>> {
  /** Marks the top of home when its first page was read. Pass it to `countNew`. */
  head: string
}

/** All may be as they come from a query string. */
export interface ThreadOptions {
  /** The order of each post's replies. `'best'` goes by their reactions and replies. Default `'oldest'`. */
  sort?: 'oldest' | 'newest' | 'best' | undefined
  /** How many levels of replies. Default 3, and at most 32. */
  depth?: number | string | undefined
  /** How many replies to each post. Default 100. A page has at most 1,000 in all, and the upper levels come first. */
  limit?: number | string | undefined
  /** The `next` of the page before. */
  cursor?: string | null | undefined
}

export interface Reply<Types extends FeedTypes = object> extends PostView<Types> {
  replies: Reply<Types>[]
  /** Whether it has further replies for this viewer, which `thread` or `replies` gives for its id. */
  hasMore: boolean
}

/** Its `items` are the direct replies to `post`, and `next` leads to more of those. */
export interface Thread<Types extends FeedTypes = object> extends Slice<Reply<Types>> {
  /** From the thread's first post down to the parent. */
  ancestors: PostView<Types>[]
  post: PostView<Types>
}

export type Member<Types extends FeedTypes = object> = User<DataOf<Types, 'user'>> & { role: SpaceRole }

export type Membership<Types extends FeedTypes = object> = Space<DataOf<Types, 'space'>> & { role: SpaceRole }

export interface UserView<Types extends FeedTypes = object> extends User<DataOf<Types, 'user'>> {
  isPrivate: boolean
  counts: FollowCounts
  /** `followedBy` is the user's doing, and the others are this viewer's. */
  viewer: { following: boolean; followedBy: boolean; requested: boolean; muted: boolean; blocked: boolean }
}

export type FollowState = 'following' | 'requested'

export interface MuteOptions {
  /** Default: until `unmute`. */
  for?: Duration | undefined
}

export interface ReactorsPage extends SlicePage {
  /** Default: every kind. */
  kind?: string | undefined
}

/** A post's score is (1 + its weighted counts) × 2^(−age / halfLife). Beside a `cursor`, these can only be the first page's. */
export interface TopOptions extends SlicePage {
  /** Default: the viewer's home. */
  topic?: string | undefined
  /** The greatest age of a post. Default `'2d'`. */
  window?: Duration | undefined
  /** Default `'6h'`. */
  halfLife?: Duration | undefined
  /** Default 1, 2 and 3. */
  weights?: { reaction?: number | undefined; repost?: number | undefined; reply?: number | undefined } | undefined
}
