import assert from 'node:assert/strict'
import { once } from 'node:events'
import { buffer } from 'node:stream/consumers'
import { finished } from 'node:stream/promises'
import { describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { startProxy } from '../support/proxy.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const PIECE = 256 * 1024
const VALUE = Buffer.alloc(8 * PIECE, 'a')

/** A client behind a proxy, as a user limited to a prefix. `app:value` holds 'old'. */
async function open(t, ...rules) {
  const server = await startRedis()
  const proxy = await startProxy(server)
  await server.cli('ACL', 'SETUSER', 'app', 'on', '>sample', '~app:*', '+@all', '-@dangerous', ...rules)
  await server.cli('SET', 'app:value', 'old')
  const client = createClient({ url: proxy.url, username: 'app', password: 'sample', keyPrefix: 'app:' })
  t.after(async () => {
    client.disconnect()
    await proxy.stop()
    await server.stop()
  })
  const draft = async () => (await server.cli('KEYS', 'app:value:feedwire1{*}:draft:*'))[0]
  return {
    server,
    proxy,
    client,
    store: () => finished(client.writeStream('value').end(VALUE)),
    /** A stream that has sent one piece and holds a byte more, and the name of its draft. */
    async begin() {
      const stream = client.writeStream('value')
      stream.write(VALUE.subarray(0, PIECE + 1))
      const name = await until(draft)
      await until(async () => (await server.cli('STRLEN', name)) === PIECE)
      return { stream, name }
    },
    async assertUntouched() {
      await until(async () => (await server.cli('DBSIZE')) === 1)
      assert.equal(await server.cli('GET', 'app:value'), 'old')
    },
  }
}

describe('a large value', () => {
  it('leaves nothing behind when its stream is destroyed', async (t) => {
    const { begin, assertUntouched } = await open(t)
    const { stream } = await begin()
    stream.destroy()
    await assertUntouched()
  })

  it('leaves only a draft that expires when its client vanishes', async (t) => {
    const { server, client, begin } = await open(t)
    const { name } = await begin()
    client.disconnect()
    const left = await server.cli('PTTL', name)
    assert.ok(left > 0 && left <= 600_000, `${left}`)
    assert.equal(await server.cli('GET', 'app:value'), 'old')
  })

  it('is not stored short when its draft is evicted', async (t) => {
    const { server, begin, assertUntouched } = await open(t)
    const { stream, name } = await begin()
    await server.cli('DEL', name)
    await assert.rejects(finished(stream.end()), { code: 'value_changed', message: /evicted/ })
    await assertUntouched()
  })

  it("is too_large past the server's limit", async (t) => {
    const { server, store, assertUntouched } = await open(t)
    await server.cli('CONFIG', 'SET', 'proto-max-bulk-len', '1mb')
    await assert.rejects(store(), { code: 'too_large', retryable: false })
    await assertUntouched()
  })

  it('gives its memory back when the server runs out', async (t) => {
    const { server, begin, assertUntouched } = await open(t)
    const { stream } = await begin()
    await server.cli('CONFIG', 'SET', 'maxmemory', 1)
    await assert.rejects(finished(stream.end(VALUE)), { message: /^OOM/, retryable: true })
    await assertUntouched()
  })

  it('is safe to write again when the reply to a piece is lost', async (t) => {
    const { proxy, client, store, assertUntouched } = await open(t)
    proxy.dropReplyTo(/APPEND/)
    await assert.rejects(store(), { code: 'connection_failed', retryable: true })
    await assertUntouched()
    await store()
    assert.ok(VALUE.equals(await buffer(client.readStream('value'))))
  })

  it('fails a read whose connection is cut', async (t) => {
    const { proxy, client, store } = await open(t)
    await store()
    const stream = client.readStream('value')
    await once(stream, 'readable')
    proxy.cutConnections()
    await assert.rejects(buffer(stream), { code: 'connection_failed' })
  })

  it('still notices a replacement for a user who may not run CLIENT INFO', async (t) => {
    const { server, client, store } = await open(t, '-client|info')
    await store()
    assert.ok(VALUE.equals(await buffer(client.readStream('value'))))
    const stream = client.readStream('value')
    await once(stream, 'readable')
    await server.cli('SETRANGE', 'app:value', 0, 'b')
    await assert.rejects(buffer(stream), { code: 'value_changed' })
  })

  it('takes a connection only when it is over a piece, and gives it back', async (t) => {
    const { server, proxy, client, store } = await open(t)
    await buffer(client.readStream('value'))
    assert.equal(proxy.accepted, 1)
    await store()
    const [read, dropped] = [client.readStream('value'), client.readStream('value')]
    await Promise.all([buffer(read), once(dropped, 'readable')])
    dropped.destroy()
    assert.equal(proxy.accepted, 3)
    await until(async () => (await server.cli('CLIENT', 'LIST')).match(/ user=app /g).length === 1)
  })
})

describe('a large value in memory', () => {
  it('loses a draft that gets no data for ten minutes', async (t) => {
    const client = createClient('memory://')
    t.after(() => client.close())
    const stream = client.writeStream('value')
    await new Promise((resolve) => stream.write(VALUE, resolve))
    await client.advanceTime('10m')
    await assert.rejects(finished(stream.end()), { code: 'value_changed' })
    await assert.rejects(buffer(client.readStream('value')), { code: 'key_not_found' })
  })
})
