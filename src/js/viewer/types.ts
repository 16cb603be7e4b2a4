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

/** Chooses a page of one of a viewer's lists. Both fields may be strings, as they come from a query. */
export interface SlicePage {
  /** At most 1,000. The default of 20 also replaces what is not a number of 1 or more. */
  limit?: number | string | undefined
  /** The `next` of the page before. */
  cursor?: string | null | undefined
}

/** One page of a list. Only the last page is short. */
export interface Slice<Item> {
  items: Item[]
  /** The `cursor` of the next page, or `null` at the end. It is opaque, and safe in a URL. */
  next: string | null
}

/** Who may see a post: everybody, the author's followers, or the members of a space. */
export type Audience = 'public' | 'followers' | { space: string }

/** A post as a viewer's `publish` takes one. */
export type ViewerPostInput<Data = Json> = Omit<PostInput<Data>, 'authorId'>

export type ViewerPostChanges<Data = Json> = PostChanges<Data>

/** A post as one viewer sees it, with all that a page needs to draw it. */
export interface PostView<Types extends FeedTypes = object> extends Post<DataOf<Types, 'post'>> {
  author: User<DataOf<Types, 'user'>>
  /** Who may see it now. A reply has the audience of its thread's first post. */
  audience: Audience
  /** A hidden post shows only to its author, and to those who may bring it back. */
  isHidden?: true
  expiresAt?: number
  /** If the post is on this page because it was reposted, the first three users who brought it there. */
  repostedBy?: User<DataOf<Types, 'user'>>[]
  /** When the first of `repostedBy` reposted it, which is its place on the page. */
  repostedAt?: number
  /**
   * The counts are the same for every viewer. A kind of reaction that nobody has given is absent. `replies` counts the
   * direct replies, and `thread` those at any depth.
   */
  counts: { reactions: Record<string, number | undefined>; replies: number; reposts: number; thread: number }
  /** What this viewer has done with the post, and whether they mute its author. */
  viewer: { reactions: string[]; reposted: boolean; muted?: true }
}

export interface HomeSlice<Types extends FeedTypes = object> extends Slice<PostView<Types>> {
  /** Marks the top of home when its first page was read. Pass it to `countNew`. */
  head: string
}

/** The options of `thread`. Numbers may be strings, as they come from a query. */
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
  /**
   * `followedBy` says whether the user follows the viewer. The other fields say what the viewer has done to the user.
   */
  viewer: { following: boolean; followedBy: boolean; requested: boolean; muted: boolean; blocked: boolean }
}

export type FollowState = 'following' | 'requested'

export interface MuteOptions {
  /** How long the mute lasts. By default it lasts until `unmute`. A second `mute` replaces the first one's end. */
  for?: Duration | undefined
}

export interface ReactorsPage extends SlicePage {
  /** Default: every kind. */
  kind?: string | undefined
}

/**
 * A post's score is (1 + its weighted counts) × 2^(−age / `halfLife`). With a `cursor`, leave the other options out or
 * repeat the first page's.
 */
export interface TopOptions extends SlicePage {
  /** Ranks this topic's posts instead of the viewer's home. */
  topic?: string | undefined
  /** The greatest age of a post. Default `'2d'`. */
  window?: Duration | undefined
  /** The time in which a post's score halves. Default `'6h'`. */
  halfLife?: Duration | undefined
  /** What each count is worth, from 0 to 10⁹. Default `{ reaction: 1, repost: 2, reply: 3 }`. */
  weights?: { reaction?: number | undefined; repost?: number | undefined; reply?: number | undefined } | undefined
}
