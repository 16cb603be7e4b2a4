import { RedisClient } from '../client/client.js'
import { sessionOf } from '../client/session.js'
import { judgeable } from '../core/json.js'
import { type CassandraStoreOptions, isCassandraUrl, openCassandraStore } from './cassandra.js'
import { toStoreError } from './errors.js'
import { FeedStore } from './store.js'
import type { FeedStoreOptions, FeedTypes } from './types.js'

export type { CassandraOptions, CassandraStoreOptions, CassandraTlsOptions } from './cassandra.js'

/** Opens the feed store on a client, or on a connection of its own to a URL: a client's, or Cassandra's. */
export async function openFeedStore<Types extends FeedTypes = object>(
  target: RedisClient | string,
  options?: FeedStoreOptions | CassandraStoreOptions,
): Promise<FeedStore<Types>> {
  let ownClient: RedisClient | undefined
  try {
    if (isCassandraUrl(target)) return await openCassandraStore(target, options)
    if (typeof target === 'string') ownClient = new RedisClient(target)
    const { gateway } = sessionOf(ownClient ?? target)
    return new FeedStore(gateway, await gateway.call('feed.open', judgeable(options)), ownClient)
  } catch (error) {
    ownClient?.disconnect()
    throw toStoreError(error)
  }
}
