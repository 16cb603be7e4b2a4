// Replies that are too large, that never end, or that do not fit what was asked.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { Readable } from 'node:stream'
import { after, before, describe, it } from 'node:test'
import { Redis, RedisClient } from 'feedwire'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'

const MiB = 2 ** 20

describe('a reply', () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  after(() => server.stop())

  function open(t, options, Client = RedisClient) {
    const client = new Client({ commandTimeout: '60s', logger: false, ...options })
    t.after(() => client.disconnect())
    return client
  }

  /** The port of a proxy that itself answers a request which matches, with what `answer` yields. */
  async function answering(t, pattern, answer) {
    const proxy = createServer((client) => {
      const real = connect(server.port, '127.0.0.1').on('error', () => {})
      real.pipe(client)
      client.on('error', () => {}).on('close', () => real.destroy())
      client.on('data', (bytes) => {
        if (pattern.test(bytes)) Readable.from(answer()).pipe(client, { end: false })
        else real.write(bytes)
      })
    })
    await once(proxy.listen(0, '127.0.0.1'), 'listening')
    t.after(() => proxy.close())
    return { host: '127.0.0.1', port: proxy.address().port }
  }

  for (const [kind, head, part, options] of [
    ['string', '$4000000000\r\n', 'x'.repeat(MiB)],
    ['array', '*4000000000\r\n', ':1\r\n'.repeat(MiB)],
    ['array of strings', '*10000\r\n', `$${MiB}\r\n${'x'.repeat(MiB)}\r\n`, { maxReplyBytes: 4 * MiB }],
  ]) {
    it(`that is an endless ${kind} is refused at the limit, and not asked for again`, async (t) => {
      let [asked, sent] = [0, 0]
      const target = await answering(t, /endless/, function* () {
        asked++
        for (yield head; ; sent += part.length) yield part
      })
      const client = open(t, { ...target, ...options })
      const message = new RegExp(`over the ${options?.maxReplyBytes ?? 512 * MiB} bytes of maxReplyBytes`)
      await assert.rejects(client.get('endless'), { code: 'too_large', message, retryable: false })
      assert.equal(await client.ping(), 'PONG')
      assert.equal(asked, 1)
      assert.ok(sent < 128 * MiB, `${sent}`)
    })
  }

  it('over maxReplyBytes fails its own call and no other read, on any connection', async (t) => {
    const cluster = await startCluster({ masters: 1 })
    t.after(() => cluster.stop())
    for (const target of [{ url: server.url }, { cluster: cluster.urls }]) {
      const client = open(t, { ...target, maxReplyBytes: MiB })
      await client.set('fits', 'x'.repeat(MiB))
      await client.set('large', 'x'.repeat(MiB + 1))
      await client.xAdd('jobs', '*', { large: 'x'.repeat(MiB + 1) })
      const [before, large, after] = ['fits', 'large', 'fits'].map((key) => client.multi().get(key).execAsPipeline())
      await assert.rejects(large, { code: 'too_large' })
      for (const [value] of await Promise.all([before, after])) assert.equal(value.length, MiB)
      await assert.rejects(client.xRead({ key: 'jobs', id: '0' }, { BLOCK: 1000 }), { code: 'too_large' })
      await assert.rejects(client.getDel('large'), { code: 'outcome_unknown', message: /maxReplyBytes/ })
    }
  })

  for (const [answer, code, retryable = false] of [
    ['*0', 'outcome_unknown'],
    ['*1\r\n+OK', 'outcome_unknown'],
    ['*3\r\n+OK\r\n+OK\r\n+OK', 'outcome_unknown'],
    ['+OK', 'outcome_unknown'],
    ['*-1', 'server_error'],
    [
      '-EXECABORT Transaction discarded because of: NOREPLICAS Not enough good replicas to write.',
      'server_error',
      true,
    ],
  ]) {
    it(`to EXEC of ${JSON.stringify(answer.slice(0, 20))} is ${code}`, async (t) => {
      const target = await answering(t, /EXEC/, () => [`+OK\r\n+QUEUED\r\n+QUEUED\r\n${answer}\r\n`])
      for (const client of [open(t, target), open(t, target, Redis)]) {
        await assert.rejects(client.multi().set('a', 1).set('b', 2).exec(), { name: 'FeedwireError', code, retryable })
      }
    })
  }
})
