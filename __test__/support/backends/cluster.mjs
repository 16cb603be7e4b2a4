import { randomUUID } from 'node:crypto'
import { startCluster } from '../redis-cluster.mjs'

export const enforcesSlots = true

export async function start() {
  const cluster = await startCluster()
  return {
    cluster,
    options: () => ({ cluster: cluster.urls, keyPrefix: `${randomUUID()}:` }),
    stop: () => cluster.stop(),
  }
}
