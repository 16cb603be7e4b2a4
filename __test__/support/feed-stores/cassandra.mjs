import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { openFeedStore } from 'feedwire'
import { sharedCassandra } from '../cassandra-server.mjs'

export async function start() {
  const server = await sharedCassandra()
  return {
    place() {
      const own = randomUUID()
      return {
        open({ prefix = 'feed:', ...options } = {}) {
          const isolated = typeof prefix === 'string' ? `${own}:${prefix}` : prefix
          return openFeedStore(server.url, { ...options, prefix: isolated, cassandra: { requestTimeout: '1m' } })
        },
        pass: sleep,
      }
    },
    stop: () => server.stop(),
  }
}
