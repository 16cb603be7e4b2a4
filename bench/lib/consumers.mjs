// Ways to consume a stream. Each calls `handle({ id, message })` for every entry, acknowledges it, and resolves with
// a function that stops it once all acknowledgements are in.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { connect } from 'node:net'
import { openFeedwire, openIoredis } from './clients.mjs'

export const STREAM = 'events'
export const GROUP = 'workers'
/** The most that feedwire reads at once from a near server: `MAX_READ` in src/stream/consumer/scheduler/pace.rs. */
const BATCH = 512

export async function feedwireConsumer(url, { concurrency } = {}) {
  const client = await openFeedwire(url)
  return {
    async start(handle) {
      const consumer = client.createConsumer({ group: GROUP, concurrency })
      await consumer.listen({ name: STREAM, executable: handle })
      return () => consumer.close()
    },
    close: () => client.close(),
  }
}

/** The loop that an expert writes by hand: the next batch is on its way while this one is being handled. */
export async function ioredisLoop(url, { restore, isBinary } = {}) {
  const [reader, writer] = await Promise.all([openIoredis(url, {}), openIoredis(url, {})])
  const command = isBinary ? 'xreadgroupBuffer' : 'xreadgroup'
  const read = () => reader[command]('GROUP', GROUP, 'loop', 'COUNT', BATCH, 'BLOCK', 100, 'STREAMS', STREAM, '>')

  async function loop(handle, state) {
    let acknowledged
    for (let next = read(); next; ) {
      const entries = (await next)?.[0][1] ?? []
      next = state.isStopping ? undefined : read()
      const ids = []
      for (const [id, fields] of entries) {
        const message = {}
        for (let at = 0; at < fields.length; at += 2) message[fields[at]] = fields[at + 1]
        await handle({ id, message: restore ? restore(message) : message })
        ids.push(id)
      }
      if (ids.length > 0) acknowledged = writer.xack(STREAM, GROUP, ids)
    }
    await acknowledged
  }

  return {
    async start(handle) {
      const state = { isStopping: false }
      const running = loop(handle, state)
      return () => {
        state.isStopping = true
        return running
      }
    },
    close: () => Promise.all([reader.quit(), writer.quit()]),
  }
}

export async function bullWorker(url, { concurrency = 100 } = {}) {
  const { Worker } = await import('bullmq')
  const connection = await openIoredis(url, { maxRetriesPerRequest: null })
  return {
    async start(handle) {
      const options = { connection, concurrency, removeOnComplete: { count: 0 } }
      const worker = new Worker(STREAM, (job) => handle({ id: job.id, message: job.data }), options)
      return () => worker.close()
    },
    close: () => connection.quit(),
  }
}

const encode = (...words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`

/**
 * What the server's CPU allows. The reads and acknowledgements of all these ids are encoded beforehand and sent at once,
 * and the replies are thrown away unparsed, so the server never waits for its client. Gives the seconds that it took.
 */
export async function timeServerAlone(url, ids) {
  const commands = []
  for (let at = 0; at < ids.length; at += BATCH) {
    commands.push(encode('XREADGROUP', 'GROUP', GROUP, 'raw', 'COUNT', `${BATCH}`, 'STREAMS', STREAM, '>'))
    commands.push(encode('XACK', STREAM, GROUP, ...ids.slice(at, at + BATCH)))
  }
  const request = Buffer.from([...commands, encode('QUIT')].join(''))
  const { hostname: host, port } = new URL(url)
  const socket = connect({ host, port, onread: { buffer: Buffer.alloc(1 << 20), callback() {} } })
  await once(socket, 'connect')
  const startedAt = performance.now()
  socket.write(request)
  await once(socket, 'close')
  return (performance.now() - startedAt) / 1000
}

/** Adds a job for each message to the queue that `bullWorker` works off. */
export async function fillBull(url, count, make) {
  const { Queue } = await import('bullmq')
  const connection = await openIoredis(url, {})
  const queue = new Queue(STREAM, { connection })
  for (const batch of batchesOf(count, make)) await queue.addBulk(batch.map((data) => ({ name: 'event', data })))
  await queue.close()
  await connection.quit()
}

/** Adds the messages to the stream, and gives their ids. */
export async function fillStream(url, count, make) {
  const [client, ids] = [await openFeedwire(url), []]
  for (const batch of batchesOf(count, make)) ids.push(...(await client.createProducer().addMany(STREAM, batch)))
  await client.close()
  return ids
}

function* batchesOf(count, make) {
  for (let at = 0; at < count; at += 500)
    yield Array.from({ length: Math.min(500, count - at) }, (_, n) => make(at + n))
}

/** Throws if the contender has left an entry or a job unread or unacknowledged. */
export async function assertAllDone(server, contender) {
  if (contender === 'BullMQ') {
    return assert.equal(await server.cli('EXISTS', `bull:${STREAM}:wait`, `bull:${STREAM}:active`), 0)
  }
  assert.equal((await server.cli('XPENDING', STREAM, GROUP))[0], 0)
  assert.equal(await server.cli('XREADGROUP', 'GROUP', GROUP, 'check', 'COUNT', 1, 'STREAMS', STREAM, '>'), null)
}
