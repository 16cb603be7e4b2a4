// node smoke.mjs REDIS_URL [CERTIFICATES]
// Reaches what differs between platforms: loading, threads, sockets, the C and assembly of TLS, and the Lua engine.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createClient, openFeedStore } from 'feedwire'

const [redisUrl, certificates] = process.argv.slice(2)
const pem = (name) => readFileSync(join(certificates, name), 'utf8')
const tls = certificates && { ca: pem('ca.crt'), cert: pem('client.crt'), key: pem('client.key') }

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

const { glibcVersionRuntime: glibc } = process.report.getReport().header
const host = `Node ${process.version} on ${process.platform}-${process.arch}${glibc ? `, glibc ${glibc}` : ''}`

for (const options of [{ url: 'memory://' }, { url: redisUrl, tls }]) {
  const client = createClient({ ...options, commandTimeout: '2m' })
  await retryEntry(client)
  await readFeed(client)
  await client.close()
  console.log(`${host}: a retry and a feed work on ${options.url}`)
}
