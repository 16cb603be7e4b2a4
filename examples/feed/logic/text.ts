// The store does not parse bodies, so what counts as a mention or a topic is the app's choice.
import type { FeedStore } from 'feedwire'

const MENTION = /(?<=\B@)\w+/g
const HASHTAG = /(?<=(?:^|[\s(])#)[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/gu

/** A body that is no text has none. The store refuses it later, and says why. */
function findAll(pattern: RegExp, body: unknown): string[] {
  return typeof body === 'string' ? [...new Set(body.toLowerCase().match(pattern))] : []
}

/** A body with its topics and mentions, as `publish` and `edit` take them. */
export async function withLinks(store: FeedStore, body: string) {
  return { body, topics: findAll(HASHTAG, body), mentions: await mentionsIn(store, body) }
}

/** The ids of the users whom `body` names as @handle. */
export async function mentionsIn(store: FeedStore, body: unknown): Promise<string[]> {
  // Before the store has judged its length, a body could name thousands.
  const handles = findAll(MENTION, body).slice(0, 100)
  const users = await Promise.all(handles.map((handle) => store.getUserByHandle(handle)))
  return users.flatMap((user) => (user ? [user.id] : []))
}
