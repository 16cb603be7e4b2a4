// What each of the page's routes takes beside its path. Anything else is refused, since it would be ignored.
import type { Input } from './route-parts.js'

const PAGE = ['limit', 'cursor'] as const

/** A route that is not here takes nothing. */
export const INPUTS: Record<string, readonly (keyof Input)[]> = {
  'PUT /me/private': ['isPrivate'],
  'GET /home': PAGE,
  'GET /top': PAGE,
  'POST /posts': ['id', 'body', 'replyTo'],
  'PATCH /posts/:postId': ['body'],
  'GET /posts/:postId/replies': PAGE,
  'GET /topics': PAGE,
  'GET /topics/:topic/posts': PAGE,
  'GET /people': ['search'],
  'GET /profiles/:handle/posts': PAGE,
  'GET /requests': PAGE,
  'GET /notifications': PAGE,
  'PUT /notifications/read': ['upTo'],
}
