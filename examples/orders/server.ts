import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { createClient } from 'feedwire'
import { z } from 'zod'
import { createApp } from './app.js'
import { startCheckout } from './checkout.js'
import { startBilling, startJournal, startMail } from './workers.js'

const Settings = z.object({
  PORT: z.coerce.number().int().min(0).max(65_535).default(3000),
  REDIS_URL: z.string().default('memory://'),
  REVIEW_AFTER: z.string().default('3d'),
  SHIP_WITHIN: z.string().default('2d'),
})

async function main(): Promise<void> {
  const given = Object.entries(process.env).filter(([, value]) => value?.trim())
  const settings = Settings.parse(Object.fromEntries(given))

  const client = createClient({ url: settings.REDIS_URL, logger: console })
  await Promise.all([
    startBilling(client, settings.REVIEW_AFTER),
    startJournal(client),
    startMail(client),
    startCheckout(client, settings.SHIP_WITHIN),
  ])

  const server = createApp(client).listen(settings.PORT, '127.0.0.1')
  await once(server, 'listening')
  const stopRequested = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')])
  console.log(`Orders are in ${client.address}`)
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`)

  await stopRequested
  await once(server.close(), 'close')
  // This waits for running handlers, and hands the rest back to their groups.
  await client.close()
  console.log('Stopped')
}

main().catch((error: Error) => {
  console.error(error instanceof z.ZodError ? z.prettifyError(error) : error.message)
  process.exit(1)
})
