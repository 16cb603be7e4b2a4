import { createClient, type FeedStore, FeedwireError, openFeedStore } from 'feedwire'
import { printable } from '../../../core/printable.js'
import { UsageError } from '../values.js'

/** Where a store lies. */
export interface Place {
  url: string
  isCluster?: boolean | undefined
  /** The client's. */
  keyPrefix: string | undefined
  /** The store's. */
  prefix: string | undefined
}

/** A failure of the connection also fails a call, and is told then. */
const LOGGER = { warn: (line: string) => console.error(printable(line)), error() {} }

/** Opens the store for as long as `work` runs. Unless it is `strict`, it takes all that any store can hold. */
export async function withStore<Result>(
  place: Place,
  work: (store: FeedStore) => Promise<Result>,
  strict = false,
): Promise<Result> {
  const { url, isCluster, keyPrefix, prefix } = place
  const options = { prefix, strict, maxBodyLength: 65_536 }
  if (/^\s*cassandra:/i.test(url)) {
    if (keyPrefix !== undefined || isCluster) {
      throw new UsageError("Cassandra has no keyPrefix and no Cluster mode. It takes only the store's own prefix.")
    }
    const store = await openFeedStore(url, options)
    return work(store).finally(() => store.close())
  }

  const client = createClient({ ...(isCluster ? { cluster: [url] } : { url }), keyPrefix, logger: LOGGER })
  try {
    const store = await openFeedStore(client, options).catch((error) => {
      if (isCluster || !isClusterNode(error)) throw error
    })
    if (store) return await work(store)
  } finally {
    client.disconnect()
  }
  return withStore({ ...place, isCluster: true }, work, strict)
}

function isClusterNode(error: unknown): boolean {
  return error instanceof FeedwireError && error.message.includes('is a node of a Redis Cluster')
}
