import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { startProxy } from '../support/proxy.mjs'
import { startRedis } from '../support/redis-server.mjs'

const SOURCE = { stream: 'shop', topic: 'orders', partition: 0 }
const at = (...offsets) => offsets.map((offset) => ({ offset, payload: '{}' }))

/** A sink behind a proxy. Offset 0 is written already, so the server has the script. */
async function open(t, sinkOptions, clientOptions) {
  const server = await startRedis()
  const proxy = await startProxy(server)
  const client = createClient({ url: proxy.url, ...clientOptions })
  t.after(async () => {
    client.disconnect()
    await proxy.stop()
    await server.stop()
  })
  const sink = client.createSink(sinkOptions)
  const write = (...offsets) => sink.write(SOURCE, at(...offsets))
  await client.connect()
  await write(0)
  async function offsets() {
    const entries = await server.cli('XRANGE', sink.keyFor(SOURCE), '-', '+')
    return entries.map(([, fields]) => Number(fields[fields.indexOf('offset') + 1]))
  }
  return { server, proxy, sink, write, offsets }
}

describe('the sink', () => {
  it('sends a batch again when its reply is dropped, and counts duplicates', async (t) => {
    const { proxy, sink, write, offsets } = await open(t)
    const dropped = proxy.dropReplyTo(/EVAL/)
    const [first, second] = await Promise.all([write(1, 2, 3), write(4), dropped])
    assert.deepEqual(first, { written: 0, duplicates: 3, invalid: 0 })
    assert.deepEqual(second, { written: 1, duplicates: 0, invalid: 0 })
    assert.deepEqual(sink.stats(), { written: 2, duplicates: 3, invalid: 0, retries: 1 })
    assert.deepEqual(await offsets(), [0, 1, 2, 3, 4])
  })

  it('sends nothing twice without deterministic ids', async (t) => {
    const { proxy, sink, write, offsets } = await open(t, { deterministicIds: false })
    proxy.dropReplyTo(/EVAL/)
    await assert.rejects(write(1, 2), { code: 'outcome_unknown', retryable: false })
    assert.equal(sink.stats().retries, 0)
    assert.deepEqual(await offsets(), [0, 1, 2])
  })

  it('gives up after maxAttempts, and says that a repeat is safe', async (t) => {
    const { proxy, sink, write, offsets } = await open(t, { maxAttempts: 2 })
    for (const _ of [1, 2]) proxy.dropReplyTo(/EVAL/)
    await assert.rejects(write(1), { code: 'outcome_unknown', retryable: true })
    assert.equal(sink.stats().retries, 1)
    assert.deepEqual(await write(1, 2), { written: 1, duplicates: 1, invalid: 0 })
    assert.deepEqual(await offsets(), [0, 1, 2])
  })

  it('leaves a silent connection after responseTimeout', async (t) => {
    const { proxy, sink, write, offsets } = await open(t, { responseTimeout: '1s' }, { commandTimeout: '10m' })
    proxy.goSilent()
    await write(1, 2)
    assert.ok(sink.stats().retries >= 1)
    assert.deepEqual(await offsets(), [0, 1, 2])
  })

  it('retries what was never sent, also without deterministic ids', async (t) => {
    const { server, sink, write } = await open(t, { deterministicIds: false, maxAttempts: 2 }, { commandTimeout: 700 })
    await server.kill()
    // This one may go out before the client knows of the loss.
    await assert.rejects(write(1))
    const before = sink.stats().retries
    await assert.rejects(write(2), { code: 'connection_failed', retryable: true })
    assert.equal(sink.stats().retries, before + 1)
  })

  it('loses no offset to a server that is out of memory', async (t) => {
    const { server, sink, write, offsets } = await open(t)
    await server.cli('CONFIG', 'SET', 'maxmemory', 1)
    const [refused, waiting] = [write(1, 2), write(3)]
    await Promise.all([
      assert.rejects(refused, { code: 'server_error', message: /^OOM/, retryable: true }),
      assert.rejects(waiting, { code: 'server_error', message: /^OOM/, retryable: true }),
    ])
    assert.equal(sink.stats().retries, 0)
    await server.cli('CONFIG', 'SET', 'maxmemory', 0)
    assert.deepEqual(await write(1, 2, 3), { written: 3, duplicates: 0, invalid: 0 })
    assert.deepEqual(await offsets(), [0, 1, 2, 3])
  })

  it('never takes an offset that was refused for memory for a duplicate', async (t) => {
    const { server, write } = await open(t)
    await server.cli('CONFIG', 'SET', 'maxmemory', 1)
    await assert.rejects(write(1), { message: /^OOM/ })
    await server.cli('CONFIG', 'SET', 'maxmemory', 0)
    await write(2)
    await assert.rejects(write(1), { code: 'sink_out_of_order' })
  })

  it('leaves no gap when memory runs out within a batch', async (t) => {
    const { server, sink, offsets } = await open(t, { payloadFormat: 'text' })
    const used = Number((await server.cli('INFO', 'memory')).match(/used_memory:(\d+)/)[1])
    await server.cli('CONFIG', 'SET', 'maxmemory', used + 5e6)
    const batch = Array.from({ length: 1000 }, (_, offset) => ({ offset, payload: 'x'.repeat(10_000) }))
    await assert.rejects(sink.write(SOURCE, batch), { message: /^OOM/ })
    await server.cli('CONFIG', 'SET', 'maxmemory', 0)
    const { written } = sink.stats()
    assert.ok(written > 1 && written < 1000, `${written}`)
    assert.deepEqual(await sink.write(SOURCE, batch), { written: 1000 - written, duplicates: written, invalid: 0 })
    assert.deepEqual(await offsets(), [...batch.keys()])
  })

  it('holds back a write that waits behind one that fails', async (t) => {
    const { server, proxy, write, offsets } = await open(t, { maxAttempts: 1 })
    await server.cli('CLIENT', 'PAUSE', 300, 'WRITE')
    proxy.dropReplyTo(/EVAL/)
    await Promise.all([
      assert.rejects(write(1), { code: 'outcome_unknown' }),
      assert.rejects(write(2), { code: 'connection_failed', message: /this one was not sent/ }),
    ])
    assert.deepEqual(await offsets(), [0, 1])
  })

  it('holds back a write of the same tick, however soon the one before it fails', async (t) => {
    const { sink, write, offsets } = await open(t, {}, { maxQueuedBytes: 20_000 })
    const headers = Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [n, '']))
    const stored = [0]
    for (const [flaw, code] of [
      [{ payload: JSON.stringify('x'.repeat(30_000)) }, 'queue_full'],
      [{ timestamp: 'soon' }, 'invalid_message'],
      [{ headers }, 'too_large'],
    ]) {
      const [first, second] = [stored.length, stored.length + 1]
      const failing = sink.write(SOURCE, [{ ...at(first)[0], ...flaw }])
      const heldBack = assert.rejects(write(second), { code, message: /this one was not sent/ })
      const elsewhere = sink.write({ ...SOURCE, partition: 1 }, at(first))
      // A write that is made on hearing of the failure goes through.
      await assert.rejects(failing, { code })
      await Promise.all([write(first), write(second), heldBack, elsewhere])
      stored.push(first, second)
      assert.deepEqual(await offsets(), stored)
    }
  })

  it('works for a user limited to a prefix, after the script cache is flushed', async (t) => {
    const { server } = await open(t)
    await server.cli('ACL', 'SETUSER', 'app', 'on', '>sample', '~app:*', '+@all', '-@dangerous')
    await server.cli('SCRIPT', 'FLUSH')
    const client = createClient({ url: server.url, username: 'app', password: 'sample', keyPrefix: 'app:' })
    t.after(() => client.disconnect())
    const sink = client.createSink()
    assert.deepEqual(await sink.write(SOURCE, at(1, 1)), { written: 1, duplicates: 1, invalid: 0 })
    await assert.rejects(sink.write(SOURCE, at(0)), { code: 'sink_out_of_order' })
  })
})
