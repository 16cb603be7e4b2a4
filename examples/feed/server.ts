import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { createApp } from './app.js'
import { readConfig } from './config.js'
import { addSamples } from './logic/samples.js'
import { serveSockets } from './socket.js'
import { openStorage } from './storage.js'

const REQUEST_GRACE_MS = 10_000

async function main(): Promise<void> {
  const config = readConfig(process.env)

  const storage = await openStorage(config)
  if (config.wantsSamples) await addSamples(storage.store)

  const stopping = new AbortController()
  const server = createApp(storage, config.wantsSamples, stopping.signal).listen(config.port, '127.0.0.1')
  if (storage.watch) serveSockets(server, storage.watch, stopping.signal)
  await once(server, 'listening')
  const stopRequested = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')])

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  console.log(`Storing data ${storage.description}`)
  console.log(`Listening on ${origin} (open it in a browser)`)
  console.log(`Try: curl ${origin}${config.wantsSamples ? '/users/alice/feed' : '/users'}`)

  await stopRequested
  stopping.abort()
  await finishRequests(server)
  await storage.close()
  console.log('Stopped')
}

async function finishRequests(server: Server): Promise<void> {
  setTimeout(() => server.closeAllConnections(), REQUEST_GRACE_MS).unref()
  await once(server.close(), 'close')
}

main().catch((error: Error) => {
  console.error(error.message)
  process.exit(1)
})
