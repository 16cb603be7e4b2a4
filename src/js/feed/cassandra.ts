import { lendAuthorities } from '../core/authorities.js'
import { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { Logger } from '../core/log.js'
import type { CloseOptions, Duration } from '../core/types.js'
import { FeedStore } from './store.js'
import type { FeedStoreOptions, FeedTypes } from './types.js'

type Pem = string | Uint8Array

/** These fill in what the URL leaves out. `memory+cassandra://` accepts them, and needs none. */
export interface CassandraOptions {
  /** More nodes to try first, each as `host` or `host:port`. */
  contactPoints?: string[] | string | undefined
  keyspace?: string | undefined
  username?: string | undefined
  password?: string | undefined
  /** Needed when the cluster has more than one. */
  localDataCenter?: string | undefined
  /** Default `'LOCAL_QUORUM'`. */
  consistency?: 'LOCAL_QUORUM' | 'QUORUM' | 'ALL' | undefined
  /** For creating a missing keyspace, such as `{ class: 'NetworkTopologyStrategy', dc1: 3 }`. */
  replication?: Record<string, string | number> | undefined
  tls?: boolean | CassandraTlsOptions | undefined
  /** How long connecting, and each query, may take. Default `'10s'`. */
  requestTimeout?: Duration | undefined
  /** Receives background failures and warnings. By default they become process warnings, and `false` silences them. */
  logger?: Logger | false | undefined
}

/** As in Node's `tls.connect`. */
export interface CassandraTlsOptions {
  ca?: Pem | Pem[] | undefined
  cert?: Pem | undefined
  key?: Pem | undefined
  /** The name in every node's certificate. Default: the node's IP address. */
  servername?: string | undefined
  rejectUnauthorized?: boolean | undefined
}

export interface CassandraStoreOptions extends FeedStoreOptions {
  cassandra?: CassandraOptions | undefined
}

export function isCassandraUrl(target: unknown): target is `${string}:${string}` {
  return typeof target === 'string' && /^\s*(memory\+)?cassandra:/i.test(target)
}

/** The store has no client, so it gets a gateway of its own. */
export async function openCassandraStore<Types extends FeedTypes>(
  url: string,
  options: CassandraStoreOptions | undefined,
): Promise<FeedStore<Types>> {
  const { logger, ...cassandra } = options?.cassandra ?? {}
  const gateway = new Gateway(logger)
  try {
    if (cassandra.tls) lendAuthorities(gateway)
    const forCore = logger === undefined ? options : { ...options, cassandra }
    const { tables, ...opened } = await gateway.call('cassandra.open', { url, options: judgeable(forCore) })
    const owned = {
      async advanceTime(by: Duration) {
        await gateway.call('cassandra.advanceTime', { tables, by: judgeable(by) })
      },
      close: ({ timeout }: CloseOptions) => gateway.drain(Number(timeout)).then(() => gateway.dispose()),
    }
    return new FeedStore(gateway, opened, owned)
  } catch (error) {
    gateway.dispose()
    throw error
  }
}
