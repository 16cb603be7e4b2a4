// Private clubs. The viewer keeps a space's posts to its members. Who joins is the app's business: here, whom its admin adds.
import { FeedwireError, type Viewer } from 'feedwire'
import { type Actor, found, page, type Routes } from './route-parts.js'
import { idOf } from './users.js'

/** A club that the user is not in is the same as one that does not exist. */
async function membershipOf(me: Viewer, clubId: string) {
  let cursor: string | null = null
  do {
    const { items, next }: Awaited<ReturnType<Viewer['spaces']>> = await me.spaces({ limit: 100, cursor })
    const club = items.find(({ id }) => id === clubId)
    if (club) return club
    cursor = next
  } while (cursor)
  throw new FeedwireError('space_not_found', 'There is no such club.')
}

async function requireAdmin(me: Viewer, clubId: string): Promise<void> {
  const { role } = await membershipOf(me, clubId)
  if (role !== 'admin') throw new FeedwireError('forbidden', 'Only the club’s admin may do that.')
}

export const CLUB_ROUTES: Routes<Actor> = {
  'GET /clubs': ({ me }, input) => me.spaces(page(input)),
  'POST /clubs': async ({ myId, store }, { clubId }) => {
    found('user', await store.getUser(myId))
    const club = await store.createSpace({ id: clubId })
    await store.addMember(club.id, myId, { role: 'admin' })
    return club
  },
  'GET /clubs/:clubId': ({ me }, { clubId }) => membershipOf(me, clubId),
  'DELETE /clubs/:clubId': async ({ me, store }, { clubId }) => {
    await requireAdmin(me, clubId)
    await store.deleteSpace(clubId)
  },
  'GET /clubs/:clubId/posts': ({ me }, input) => me.space(input.clubId, page(input)),

  'GET /clubs/:clubId/members': ({ me }, input) => me.members(input.clubId, page(input)),
  'PUT /clubs/:clubId/members/:handle': async ({ me, myId, store }, { clubId, handle }) => {
    await requireAdmin(me, clubId)
    // The viewer does not find a user who has blocked the admin.
    const { id } = found('user', await me.userByHandle(handle))
    if (id === myId) return
    await store.addMember(clubId, id)
    await store.notify(id, { type: 'club', key: clubId, actorId: myId, data: { clubId } })
  },
  'DELETE /clubs/:clubId/members/:handle': async ({ me, myId, store }, { clubId, handle }) => {
    const [{ role }, id] = await Promise.all([membershipOf(me, clubId), idOf(store, handle)])
    if (id !== myId) await requireAdmin(me, clubId)
    else if (role === 'admin') throw new FeedwireError('forbidden', 'An admin cannot leave. Delete the club instead.')
    await store.removeMember(clubId, id)
  },
}
