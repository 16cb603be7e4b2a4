import { randomUUID } from 'node:crypto'
import { startSentinels } from '../redis-sentinel.mjs'

export async function start() {
  const { primary, options, stop } = await startSentinels({ password: randomUUID() })
  return { server: primary, options: () => ({ ...options, keyPrefix: `${randomUUID()}:` }), stop }
}
