// The page's routes without their transport: Express serves them, and the playground calls them.
import { type FeedStore, FeedwireError } from 'feedwire'
import { CLUB_ROUTES } from './club-routes.js'
import { PLAIN_ROUTES } from './plain-routes.js'
import type { Input } from './route-parts.js'
import { VIEWER_ROUTES } from './viewer-routes.js'

const SOCIAL_ROUTES = { ...VIEWER_ROUTES, ...CLUB_ROUTES }

export const ROUTES = Object.keys(SOCIAL_ROUTES)

export const SOCIAL_OFF = 'Cassandra has no viewer, so there are only posts and follows: no likes, replies or topics.'

/** Runs one of `ROUTES` as the user `myId`. */
export async function runRoute(store: FeedStore, myId: string, route: string, input: Input): Promise<unknown> {
  const running = store.capabilities.social
    ? SOCIAL_ROUTES[route]?.({ store, myId, me: store.as(myId) }, input)
    : PLAIN_ROUTES[route]?.({ store, myId }, input)
  if (!running) throw new FeedwireError('unsupported', SOCIAL_OFF)
  return running
}
