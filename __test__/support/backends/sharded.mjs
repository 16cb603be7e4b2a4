// Shards behind one endpoint: a client takes it for a single server, and it enforces slots.
import { randomUUID } from 'node:crypto'
import { startShardedEndpoint } from '../sharded-endpoint.mjs'

export const enforcesSlots = true

export async function start() {
  const { server, url, stop } = await startShardedEndpoint()
  return { server, options: () => ({ url, keyPrefix: `app:${randomUUID()}:` }), stop }
}
