import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { createClient } from 'feedwire'
import { z } from 'zod'
import { createApp } from './app.js'
import { startWorker } from './worker.js'

const Settings = z.object({
  PORT: z.coerce.number().int().min(0).max(65_535).default(3000),
  REDIS_URL: z.string().default('memory://'),
})

async function main(): Promise<void> {
  const given = Object.entries(process.env).filter(([, value]) => value?.trim())
  const settings = Settings.parse(Object.fromEntries(given))

  const client = createClient({ url: settings.REDIS_URL, logger: console })
  await startWorker(client)
  const server = createApp(client).listen(settings.PORT, '127.0.0.1')
  await once(server, 'listening')
  const stopRequested = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')])
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`)

  await stopRequested
  // The pages' event streams would keep the server open.
  server.close().closeAllConnections()
  // An import that is still running after this is handed back, for the next process.
  await client.close({ timeout: '1s' })
}

main().catch((error: Error) => {
  console.error(error instanceof z.ZodError ? z.prettifyError(error) : error.message)
  process.exit(1)
})
