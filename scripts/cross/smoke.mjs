// node smoke.mjs [--certificates FOLDER] REDIS_URL...
// Reaches what differs between platforms: loading, threads, sockets, the C and assembly of TLS, and the Lua engine.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { isMainThread, Worker } from 'node:worker_threads'
import { createClient, defineJob, openFeedStore } from 'feedwire'

const { values, positionals } = parseArgs({ options: { certificates: { type: 'string' } }, allowPositionals: true })
const pem = (name) => readFileSync(join(values.certificates, name), 'utf8')

async function runJob(client) {
  const double = defineJob({ name: 'double' })
  const worker = client.createWorker()
  await worker.handle(double, async (number) => number * 2).start()
  const job = await client.jobs(double).add(21)
  assert.equal(await job.result(), 42)
}

async function retryEntry(client) {
  await client.createProducer().add('jobs', { text: 'héllo' })
  const consumer = client.createConsumer({ group: 'workers', retryTime: ['10ms'] })
  const handled = await new Promise((resolve, reject) => {
    const executable = ({ message }, _stream, { attempt }) => {
      if (attempt === 1) throw new Error('Once more')
      resolve([message.text, attempt])
    }
    consumer.on('process-error', () => {})
    consumer.listen({ name: 'jobs', executable }).catch(reject)
  })
  assert.deepEqual(handled, ['héllo', 2])
}

async function readFeed(client) {
  const store = await openFeedStore(client)
  for (const id of ['reader', 'writer']) await store.createUser({ id, handle: id })
  await store.follow('reader', 'writer')
  const post = await store.publish({ authorId: 'writer', body: 'Hello' })
  assert.deepEqual(await store.feed('reader'), [post])
}

async function tryUrl(url) {
  const tls = url.startsWith('rediss:') && { ca: pem('ca.crt'), cert: pem('client.crt'), key: pem('client.key') }
  const client = createClient({ url, keyPrefix: `${randomUUID()}:`, commandTimeout: '2m', ...(tls && { tls }) })
  await runJob(client)
  await retryEntry(client)
  await readFeed(client)
  await client.close()
}

if (isMainThread) {
  // Node unloads an addon with the last thread that loaded it, which the addon's own threads must survive.
  assert.deepEqual(await once(new Worker(new URL(import.meta.url)), 'exit'), [0])

  const { glibcVersionRuntime: glibc } = process.report.getReport().header
  const host = `Node ${process.version} on ${process.platform}-${process.arch}${glibc ? `, glibc ${glibc}` : ''}`
  for (const url of ['memory://', ...positionals]) {
    await tryUrl(url)
    console.log(`${host}: a job, a retry and a feed work on ${url}`)
  }
} else {
  await tryUrl('memory://')
}
