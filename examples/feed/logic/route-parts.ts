// What the tables of routes share.
import { type FeedStore, FeedwireError, type Post, type Viewer, type ViewerPostInput } from 'feedwire'

export interface Actor {
  store: FeedStore
  myId: string
  /** `store.as(myId)` */
  me: Viewer
}

/** A request's path, query and body in one. The store judges each value, so they are passed on as they came. */
export interface Input {
  userId: string
  handle: string
  postId: string
  topic: string
  clubId: string
  /** A new post's id. The sender chooses it, which makes the request safe to repeat. */
  id?: string
  body: string
  replyTo?: string
  audience?: ViewerPostInput['audience']
  isPrivate: boolean
  search?: string
  upTo?: string
  limit?: string | number
  cursor?: string
}

/** Keyed by method and path, as in `'GET /posts/:postId'`. */
export type Routes<Actor> = Record<string, (me: Actor, input: Input) => Promise<unknown>>

export const page = ({ limit, cursor }: Input) => ({ limit, cursor })

export function found<Thing>(kind: 'user' | 'post', thing: Thing | null): Thing {
  if (thing === null) throw new FeedwireError(`${kind}_not_found`, `There is no such ${kind}.`)
  return thing
}

/** If the reply to a `publish` is lost, its sender repeats it. The repeat gets the post that the first one stored. */
export async function publishOnce<Stored extends Post>(
  authorId: string,
  publishing: Promise<Stored>,
  readStored: () => Promise<Stored | null>,
): Promise<Stored> {
  try {
    return await publishing
  } catch (error) {
    const stored = error instanceof FeedwireError && error.code === 'post_exists' ? await readStored() : null
    if (stored?.authorId === authorId) return stored
    throw error
  }
}
