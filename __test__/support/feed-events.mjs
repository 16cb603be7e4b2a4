// Runs one suite on a store with events: on each client back end, and on the sharded layout, which relays them.
import { randomUUID } from 'node:crypto'
import { describe } from 'node:test'
import { openFeedStore } from 'feedwire'
import { forEachBackend } from './backends.mjs'
import { recordFormat } from './feed-format.mjs'
import { until } from './wait.mjs'

export const STREAM = 'changes'

/** Makes the store at the default prefix take the layout that a Cluster gets. */
export const useShards = (server, keyPrefix = '') => recordFormat(server, `${keyPrefix}feed:`, 16)

/**
 * Calls `defineTests(setUp, backend)` for each kind. `setUp(t, users?, options?)` resolves with `{ store, client, pass }`.
 * The users' handles are their ids.
 */
export function forEachEventStore(defineTests) {
  forEachBackend((backend) => {
    const setUpWith =
      (prepare) =>
      async (t, users = [], options = {}) => {
        const client = backend.connect(t, await prepare())
        const store = await openFeedStore(client, { events: STREAM, ...options })
        for (const id of users) await store.createUser({ id, handle: id })
        return { store, client, pass: (ms) => backend.pass(client, ms) }
      }
    defineTests(
      setUpWith(() => ({})),
      backend,
    )
    if (backend.name !== 'redis') return
    describe('with shards', () => {
      defineTests(
        setUpWith(async () => {
          const keyPrefix = `${randomUUID()}:`
          await useShards(backend.server, keyPrefix)
          return { keyPrefix }
        }),
        backend,
      )
    })
  })
}

/** All that the stream holds, as a consumer decodes it. It waits for at least `least` entries. */
export async function readEvents(client, least = 0) {
  await until(async () => (await client.xLen(STREAM)) >= least)
  const [length, entries] = [await client.xLen(STREAM), []]
  const tail = client.tail(STREAM, { from: '0' })
  while (entries.length < length) entries.push((await tail.next()).value)
  await tail.return()
  return entries
}

/** The events that `work` causes, but for those of inboxes and the fields that all have. It waits for `least` of them. */
export async function eventsAfter(client, least, work) {
  const start = await client.xLen(STREAM)
  await work()
  let events
  await until(async () => {
    events = (await readEvents(client)).slice(start).map(({ message: { id, version, store, at, ...own } }) => own)
    events = events.filter(({ type }) => !type.startsWith('notification'))
    return events.length >= least
  })
  return events
}

/** The ids of a subscription's next `count` posts. */
export async function takeIds(subscription, count) {
  const ids = []
  while (ids.length < count) {
    const { value } = await subscription.next()
    if (value.type !== 'reset') ids.push(value.post.id)
  }
  return ids
}
