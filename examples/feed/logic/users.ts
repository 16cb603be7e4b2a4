import type { FeedStore, User } from 'feedwire'
import { found } from './route-parts.js'

const MAX_LISTED = 50

/** The users whom the page offers. An app with more of them would have a search. */
export async function listUsers(store: FeedStore): Promise<User[]> {
  const users: User[] = []
  for await (const user of store.users()) {
    if (users.push(user) === MAX_LISTED) break
  }
  return users.sort((a, b) => a.handle.localeCompare(b.handle))
}

export async function idOf(store: FeedStore, handle: string): Promise<string> {
  return found('user', await store.getUserByHandle(handle)).id
}
