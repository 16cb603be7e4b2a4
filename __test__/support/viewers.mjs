// Runs one suite of the viewer on each client back end. A Cluster spreads the users over its shards.

import assert from 'node:assert/strict'
import { openFeedStore } from 'feedwire'
import { forEachBackend } from './backends.mjs'
import { STREAM } from './feed-events.mjs'
import { scanKeys } from './keys.mjs'

export { idsOf, numbered, refusal } from './feed-stores.mjs'

const USERS = ['ann', 'ben', 'cat', 'dan', 'eve']

/**
 * Calls `defineTests(setUp)` for each back end. `setUp(t, options?)` resolves with:
 *
 *   store, client   a store that has events only if `options` has `events: true`
 *   ann … eve       a viewer for each of five users
 *   visitor
 *   join(ids)       creates more users, and gives their viewers
 *   pass(ms)        lets `ms` go by on the store's clock
 *   keys()          the store's keys, without their shard's root, but for those that a store keeps for life
 */
export function forEachViewerStore(defineTests) {
  forEachBackend((backend) => {
    defineTests(async (t, { events, ...options } = {}) => {
      const client = backend.connect(t)
      const store = await openFeedStore(client, { events: events ? STREAM : undefined, ...options })
      const join = (ids) =>
        Promise.all(ids.map(async (id) => store.as((await store.createUser({ id, handle: id })).id)))
      const viewers = Object.fromEntries((await join(USERS)).map((viewer) => [viewer.id, viewer]))
      const keys = async () =>
        (await scanKeys(client, 'feed:{*'))
          .map((key) => key.slice(key.indexOf('}:') + 2))
          .filter((key) => !/^(stamp|has-events|copied|outbox:.*|relay:.*)$/.test(key))
          .sort()
      return { store, client, ...viewers, visitor: store.as(null), join, pass: (ms) => backend.pass(client, ms), keys }
    })
  })
}

/** The ids on a first page. */
export const shown = async (slice) => (await slice).items.map((item) => item.id)

/** The items of all of a list's pages, of which only the last may be short. */
export async function allPages(read, limit) {
  const items = []
  for (let cursor; cursor !== null; ) {
    const slice = await read({ limit, cursor })
    if (slice.next !== null) assert.equal(slice.items.length, limit)
    if (cursor) assert.notEqual(slice.items.length, 0)
    items.push(...slice.items)
    cursor = slice.next
  }
  return items
}

/** Publishes a post whose body is its id. */
export const say = (viewer, id, rest = {}, now = undefined) => viewer.publish({ id, body: id, ...rest }, now)

/** A viewer's notifications as `type post actors`, with a star on the unread. It checks the badge against them. */
export async function inboxOf(viewer) {
  const groups = await allPages((page) => viewer.notifications(page), 100)
  assert.equal(await viewer.unreadCount(), groups.filter((group) => group.isUnread).length)
  return groups.map(({ type, post, actors, isUnread }) =>
    [type + (isUnread ? '*' : ''), ...(post ? [post.id] : []), actors.map((actor) => actor.id).join()].join(' '),
  )
}
