/** The version that a new feed store has on Redis. */
export const FORMAT_VERSION = 6

/** Records a new store's format under its whole prefix. Sixteen shards are the layout that a Cluster gets. */
export const recordFormat = (server, prefix, shards) =>
  server.cli('HSET', `${prefix}format`, 'version', FORMAT_VERSION, 'shards', shards)
