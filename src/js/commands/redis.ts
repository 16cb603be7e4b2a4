import { RedisClient } from '../client/client.js'
import type { ClientTarget } from '../client/options.js'
import { sessionOf } from '../client/session.js'
import { asPairs, type Batch, type CommandList, type ReplyPairs } from './batch.js'

export type RedisStatus = 'wait' | 'connecting' | 'connect' | 'ready' | 'reconnecting' | 'end'

/** A client with ioredis's habits: it connects at once, it has a `status`, and `exec` gives `[error, reply]` pairs. */
export class Redis extends RedisClient {
  constructor(...target: ClientTarget) {
    super(...target)
    // A failure is an 'error' event, and the client goes on trying.
    if (sessionOf(this).settings.lazyConnect === null) this.connect().catch(() => {})
  }

  get status(): RedisStatus {
    const { gateway, isOpen, lastEvent } = sessionOf(this)
    if (gateway.isDisposed) return 'end'
    if (lastEvent === undefined) return isOpen ? 'connecting' : 'wait'
    return lastEvent === 'error' ? 'reconnecting' : lastEvent
  }

  override multi(commands?: CommandList): Batch<ReplyPairs> {
    return super.multi(commands) as Batch<ReplyPairs>
  }

  override pipeline(commands?: CommandList): Batch<ReplyPairs> {
    return super.pipeline(commands) as Batch<ReplyPairs>
  }

  /** @internal */
  protected override presentReplies(replies: unknown[]): unknown[] {
    return asPairs(replies)
  }
}
