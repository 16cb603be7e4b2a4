// All that one tab hears, whatever carries it. A tab that loses the connection starts a new watch and reads again.
import { type FeedStore, FeedwireError } from 'feedwire'
import type { Pulse } from './pulse.js'

/**
 * | `type`                                       | Means                                                   |
 * | -------------------------------------------- | ------------------------------------------------------- |
 * | `start`                                      | Nothing is missed from now on. Read what came before    |
 * | `post`, `updated`, `deleted`, `notification` | From `me.live`                                          |
 * | `reset`                                      | Also from `me.live`: read home again                    |
 * | `posts`, `counts`, `people`, `up`            | A beat of the pulse                                     |
 * | `down`, `gone`                               | The last message: Redis is down, or the user is unknown |
 */
export type Send = (message: { type: string }) => void

export type Watch = (userId: string, send: Send, signal: AbortSignal) => Promise<void>

export function watcher(store: FeedStore, pulse: Pulse): Watch {
  return async (userId, send, signal) => {
    if (!pulse.isUp()) return send({ type: 'down' })

    const over = new AbortController()
    const running = AbortSignal.any([signal, over.signal])
    pulse.listen((type) => {
      send({ type })
      if (type === 'down') over.abort()
    }, over.signal)

    try {
      const live = store.as(userId).live({ signal: running })
      await live.ready()
      if (!running.aborted) send({ type: 'start' })
      for await (const message of live) send(message)
    } catch (error) {
      if (error instanceof FeedwireError && error.code === 'user_not_found') send({ type: 'gone' })
      else if (!running.aborted) throw error
    } finally {
      over.abort()
    }
  }
}
