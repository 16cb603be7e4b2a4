import { type FeedStore, FeedwireError, type User } from 'feedwire'
import { found } from './route-parts.js'

const MAX_LISTED = 50
const MAX_SEARCHED = 2000

/**
 * The users whom the page offers, or those whose handle holds `search`. A whole handle is always found, but a part
 * only among so many users: a large app would keep an index of its own.
 */
export async function listUsers(store: FeedStore, search: unknown = ''): Promise<User[]> {
  if (typeof search !== 'string') throw new FeedwireError('invalid_option', 'Give search once, as text.')
  const part = search.trim().replace(/^@/, '').toLowerCase()
  const exact = part === '' ? null : await store.getUserByHandle(part)
  const others: User[] = []
  let searched = 0
  for await (const user of store.users()) {
    if (user.id !== exact?.id && user.handle.toLowerCase().includes(part)) others.push(user)
    if (others.length === MAX_LISTED || ++searched === MAX_SEARCHED) break
  }
  others.sort((a, b) => a.handle.localeCompare(b.handle))
  return exact ? [exact, ...others] : others
}

export async function idOf(store: FeedStore, handle: string): Promise<string> {
  return found('user', await store.getUserByHandle(handle)).id
}
