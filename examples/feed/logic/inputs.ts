// What each of the page's routes takes beside its path. Anything else is refused, since it would be ignored.
import type { Input } from './route-parts.js'

const PAGE = ['limit', 'cursor'] as const

/** A route that is not here takes nothing. */
export const INPUTS: Record<string, readonly (keyof Input)[]> = {
  'PUT /me/private': ['isPrivate'],
  'GET /home': PAGE,
  'GET /top': PAGE,
  'POST /posts': ['id', 'body', 'replyTo', 'audience'],
  'PATCH /posts/:postId': ['body'],
  'GET /posts/:postId/replies': PAGE,
  'GET /posts/:postId/thread': PAGE,
  'GET /topics': PAGE,
  'GET /topics/:topic/posts': PAGE,
  'GET /people': ['search'],
  'GET /profiles/:handle/posts': PAGE,
  'GET /profiles/:handle/followers': PAGE,
  'GET /profiles/:handle/following': PAGE,
  'GET /clubs': PAGE,
  'POST /clubs': ['clubId'],
  'GET /clubs/:clubId/posts': PAGE,
  'GET /clubs/:clubId/members': PAGE,
  'GET /requests': PAGE,
  'GET /notifications': PAGE,
  'PUT /notifications/read': ['upTo'],
}
