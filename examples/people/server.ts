import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { createClient } from 'feedwire'
import { Repository } from 'feedwire/om'
import { createApp } from './app.js'
import { personSchema } from './person.js'
import { addSamples } from './samples.js'

const REQUEST_GRACE_MS = 10_000

const setting = (name: string) => process.env[name]?.trim() || undefined

async function main(): Promise<void> {
  const port = setting('PORT') ?? '3000'
  if (!/^\d+$/.test(port) || Number(port) > 65_535) {
    throw new Error(`PORT must be a number from 0 to 65535, not ${JSON.stringify(port)}.`)
  }
  const samples = setting('SAMPLES')?.toLowerCase()
  if (samples && samples !== 'true' && samples !== 'false') throw new Error('SAMPLES must be true or false.')

  const client = createClient(setting('REDIS_URL') ?? 'memory://')
  client.on('error', (error) => console.error(`Redis: ${error.message}`))
  await client.connect()

  const people = new Repository(personSchema, client)
  await people.createIndex()
  // A server may hold someone's real data, so it gets samples only on request.
  if (samples ? samples === 'true' : client.address.startsWith('memory:')) await addSamples(people)

  const server = createApp(people, client).listen(Number(port), '127.0.0.1')
  await once(server, 'listening')
  const stopRequested = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')])
  console.log(`Storing data at ${client.address}`)
  console.log(`Try the API at http://127.0.0.1:${(server.address() as AddressInfo).port}/`)

  await stopRequested
  setTimeout(() => server.closeAllConnections(), REQUEST_GRACE_MS).unref()
  await once(server.close(), 'close')
  await client.close()
  console.log('Stopped')
}

main().catch((error: Error) => {
  console.error(error.message)
  process.exit(1)
})
