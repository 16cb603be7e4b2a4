// The layout that a Cluster gets, on one server: a store keeps the number of shards that it finds.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient, openFeedStore } from 'feedwire'
import { recordFormat } from '../feed-format.mjs'
import { startRedis } from '../redis-server.mjs'

export async function start() {
  const server = await startRedis()
  return {
    place(t) {
      const keyPrefix = `${randomUUID()}:`
      const client = createClient({ url: server.url, keyPrefix })
      t.after(() => client.close())
      return {
        async open(options) {
          const prefix = typeof options?.prefix === 'string' ? options.prefix : 'feed:'
          await recordFormat(server, keyPrefix + prefix, 16)
          return openFeedStore(client, options)
        },
        pass: sleep,
      }
    },
    stop: () => server.stop(),
  }
}
