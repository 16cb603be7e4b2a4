import { RedisClient } from '../client/client.js'
import type { ClientOptions } from '../client/options.js'
import { sessionOf } from '../client/session.js'
import { judgeable } from '../core/json.js'
import { type CassandraStoreOptions, isCassandraUrl, openCassandraStore } from './cassandra.js'
import { toStoreError } from './errors.js'
import { FeedStore } from './store.js'
import type { FeedStoreOptions, FeedTypes } from './types.js'

export type { CassandraOptions, CassandraStoreOptions, CassandraTlsOptions } from './cassandra.js'

/**
 * Opens a feed store on a client, or on a connection of its own to a URL such as `redis://`, `memory://` or
 * `cassandra://`.
 */
export async function openFeedStore<Types extends FeedTypes = object>(
  target: RedisClient | string,
  options?: (FeedStoreOptions & Pick<ClientOptions, 'allowEviction'>) | CassandraStoreOptions,
): Promise<FeedStore<Types>> {
  let ownClient: RedisClient | undefined
  try {
    if (isCassandraUrl(target)) return await openCassandraStore(target, options)
    let given = judgeable(options)
    if (typeof target === 'string') {
      // A client of the store's own takes the one option that is the client's.
      const { allowEviction, ...rest } = Object(given)
      ownClient = new RedisClient(target, { allowEviction })
      if (allowEviction !== undefined) given = rest
    }
    const { gateway } = sessionOf(ownClient ?? target)
    return new FeedStore(gateway, await gateway.call('feed.open', given), ownClient)
  } catch (error) {
    ownClient?.disconnect()
    throw toStoreError(error)
  }
}
