// A user's new posts as Server-Sent Events. A browser that reconnects sends the last id that it saw, and misses nothing.
import { once } from 'node:events'
import { Router } from 'express'
import { type FeedStore, StoreError, type Subscription } from 'feedwire'
import { takes } from './requests.js'

/** Proxies close a connection that stays silent. */
const HEARTBEAT_MS = 15_000

export function liveRoutes(store: FeedStore, stopping: AbortSignal): Router {
  const routes = Router()

  routes.get('/users/:id/live', takes(), async (request, response) => {
    const gone = new AbortController()
    response.on('close', () => gone.abort())
    const signal = AbortSignal.any([gone.signal, stopping])
    const { posts, startedAt } = await subscribe(store, request.params.id, request.get('Last-Event-ID'), signal)

    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store', connection: 'close' })
    response.write('retry: 1000\n\n')
    // This tells the page to read the feed, and gives the browser an id to resume from before any post has come.
    if (startedAt) response.write(`event: start\nid: ${startedAt}\ndata: {}\n\n`)
    const heartbeat = setInterval(() => response.write(':\n\n'), HEARTBEAT_MS)
    try {
      for await (const { eventId, post } of posts) {
        const hasRoom = response.write(`id: ${eventId}\ndata: ${JSON.stringify(post)}\n\n`)
        if (!hasRoom) await once(response, 'drain', { signal })
      }
    } catch (error) {
      // The browser reconnects, and that request can have a status.
      if (!signal.aborted) console.error(`A live feed ended: ${error}`)
    } finally {
      clearInterval(heartbeat)
      response.end()
    }
  })

  return routes
}

/** Resumes if it can. Otherwise it starts from now, and says at which position. */
async function subscribe(
  store: FeedStore,
  userId: string,
  after: string | undefined,
  signal: AbortSignal,
): Promise<{ posts: Subscription; startedAt: string | undefined }> {
  const posts = store.subscribe(userId, { after, signal })
  try {
    const position = await posts.ready()
    return { posts, startedAt: after ? undefined : position }
  } catch (error) {
    if (error instanceof StoreError && error.code === 'position_lost')
      return subscribe(store, userId, undefined, signal)
    throw error
  }
}
