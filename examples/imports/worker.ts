import { setTimeout as sleep } from 'node:timers/promises'
import { type RedisClient, UnrecoverableError } from 'feedwire'
import { z } from 'zod'
import { addressesKey, importAddresses, uploadKey } from './job.js'

const CHUNK = 10
/** It stands for a slow service that checks each chunk of addresses. */
const CHECK_MS = 100

const Address = z.email()

/** One tenant can take only two of the three slots, however many imports it starts. */
export async function startWorker(client: RedisClient): Promise<void> {
  const worker = client.createWorker({ concurrency: 3, tenantConcurrency: 2 })
  worker.handle(importAddresses, async (_input, { id, tenant = '', signal, progress }) => {
    const text = await client.get(uploadKey(id))
    if (text === null) throw new UnrecoverableError('The uploaded file has expired.')
    const lines = text.split(/[\r\n]/).flatMap((line) => line.trim().toLowerCase() || [])
    const addresses = lines.filter((line) => Address.safeParse(line).success)
    if (addresses.length === 0) throw new UnrecoverableError('No line of the file is an email address.')

    for (let done = 0; done < addresses.length; done += CHUNK) {
      progress({ done, total: addresses.length })
      // A cancel aborts the signal, which ends the handler here.
      await sleep(CHECK_MS, undefined, { signal })
      // A set, so that a second attempt after a crash adds nothing twice.
      await client.sAdd(addressesKey(tenant), addresses.slice(done, done + CHUNK))
    }
    return { imported: addresses.length, invalid: lines.length - addresses.length }
  })
  await worker.start()
}
