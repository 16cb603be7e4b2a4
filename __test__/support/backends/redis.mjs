import { randomUUID } from 'node:crypto'
import { startRedis } from '../redis-server.mjs'

/** `serverOptions` go to `startRedis`, and `clientOptions` to each client. */
export async function start(serverOptions, clientOptions) {
  return backendOn(await startRedis(serverOptions), clientOptions)
}

export function backendOn(server, clientOptions) {
  return {
    server,
    options: () => ({ url: server.url, keyPrefix: `app:${randomUUID()}:`, ...clientOptions }),
    stop: () => server.stop(),
  }
}
