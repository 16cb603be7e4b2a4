import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { Readable, Transform, Writable } from 'node:stream'
import { buffer, text } from 'node:stream/consumers'
import { finished, pipeline } from 'node:stream/promises'
import { it } from 'node:test'
import { promisify } from 'node:util'
import { createClient } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'

const PIECE = 256 * 1024

/** Bytes with no repeating pattern, the same on every run. */
const noise = (outputLength) => createHash('shake128', { outputLength }).update('seed').digest()
const store = (client, key, value, maxAge) => finished(client.writeStream(key, maxAge).end(value))
const write = (stream, bytes) => promisify(stream.write).call(stream, bytes)

function* slices(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size)
}

forEachBackend((backend) => {
  it('stores and reads values of every size around a piece', async (t) => {
    const client = backend.connect(t)
    for (const size of [0, 1, PIECE - 1, PIECE, PIECE + 1, 2 * PIECE, 5 * PIECE + 17]) {
      for (const chunk of [1000, 3 * PIECE]) {
        const value = noise(size)
        await pipeline(slices(value, chunk), client.writeStream('value'))
        assert.ok(value.equals(await buffer(client.readStream('value'))), `${size} in chunks of ${chunk}`)
      }
    }
  })

  it("gives Node's own streams, of one plain string", async (t) => {
    const client = backend.connect(t)
    const long = 'é😀'.repeat(PIECE)
    await client.set('set', long)
    const [readable, writable, transform] = [
      client.readStream('set'),
      client.writeStream('a{'),
      client.writeThrough('b'),
    ]
    assert.ok(readable instanceof Readable && writable instanceof Writable && transform instanceof Transform)
    await pipeline(readable, transform, writable)
    assert.ok((await client.get('a{')) === long && (await client.get('b')) === long)
    await finished(client.writeStream('hex').end('6869', 'hex'))
    assert.deepEqual(await client.readStream('hex').toArray(), [Buffer.from('hi')])
  })

  it('lets the writer reuse its buffer', async (t) => {
    const client = backend.connect(t)
    const [stream, reused] = [client.writeStream('value'), Buffer.alloc(PIECE)]
    for (const letter of 'abc') await write(stream, reused.fill(letter))
    await finished(stream.end())
    assert.ok((await client.get('value')) === [...'abc'].map((letter) => letter.repeat(PIECE)).join(''))
  })

  for (const size of [10, 3 * PIECE]) {
    it(`gives a value of ${size} bytes its own expiry, or none`, async (t) => {
      const client = backend.connect(t)
      await client.hset('value', 'another', 'type')
      for (const maxAge of [3600, ' 3600 ', '1h']) {
        await store(client, 'value', noise(size), maxAge)
        const left = await client.pttl('value')
        assert.ok(left > 3_500_000 && left <= 3_600_000, `${left}`)
      }
      await store(client, 'value', noise(size))
      assert.equal(await client.pttl('value'), -1)
      await store(client, 'value', noise(size), 0.02)
      await backend.pass(client, 50)
      await assert.rejects(buffer(client.readStream('value')), { code: 'key_not_found' })
    })
  }

  it('shows the old value until the end, and keeps it if there is none', async (t) => {
    const client = backend.connect(t)
    await client.set('value', 'old')
    for (const stream of [client.writeStream('value'), client.writeThrough('value').resume()]) {
      async function* failing() {
        yield* slices(noise(4 * PIECE), PIECE)
        assert.equal(await client.get('value'), 'old')
        throw new Error('The source broke.')
      }
      await assert.rejects(pipeline(failing, stream), /The source broke/)
      assert.equal(await text(client.readStream('value')), 'old')
    }
  })

  it('does not mix two writes to one key', async (t) => {
    const client = backend.connect(t)
    const [first, second] = [client.writeStream('value'), client.writeStream('value')]
    for (const _ of [1, 2, 3]) await Promise.all([write(first, 'a'.repeat(PIECE)), write(second, 'b'.repeat(PIECE))])
    await finished(second.end())
    await finished(first.end())
    assert.ok((await client.get('value')) === 'a'.repeat(3 * PIECE))
  })

  const LENGTH = 8 * PIECE
  for (const [what, change] of [
    ['replaced by one of equal length', (client) => store(client, 'value', 'b'.repeat(LENGTH))],
    ['changed only in what was read', (client) => client.set('value', 'b'.padEnd(LENGTH, 'a'))],
    ['made longer', (client) => client.set('value', 'a'.repeat(LENGTH + 1))],
    ['made shorter', (client) => client.set('value', 'a')],
    ['deleted', (client) => client.del('value')],
    ['replaced by a list', (client) => client.del('value').then(() => client.rpush('value', 'a'))],
    ['expired', (client) => client.pexpire('value', 1).then(() => backend.pass(client, 20))],
  ]) {
    it(`fails a read, with no foreign byte, when the value is ${what}`, async (t) => {
      const client = backend.connect(t)
      await store(client, 'value', 'a'.repeat(LENGTH))
      let length = 0
      async function read() {
        for await (const piece of client.readStream('value')) {
          if (length === 0) await change(client)
          assert.ok(piece.equals(Buffer.alloc(piece.length, 'a')))
          length += piece.length
        }
      }
      await assert.rejects(read, { code: 'value_changed', retryable: true })
      assert.ok(length < LENGTH)
    })
  }

  it('reads no further ahead than a piece, and asks a fast writer to wait', async (t) => {
    const client = backend.connect(t)
    const writable = client.writeStream('value')
    assert.equal(writable.write(noise(LENGTH)), false)
    await finished(writable.end())
    const readable = client.readStream('value')
    await once(readable, 'readable')
    await buffer(client.readStream('value'))
    assert.equal(readable.readableLength, PIECE)
    readable.destroy()
  })

  it('finishes an ended write before the client closes, and waits for no other', async (t) => {
    const options = backend.options()
    const [closing, other] = [createClient(options), createClient(options)]
    t.after(() => other.close())
    const unfinished = closing.writeStream('unfinished')
    unfinished.write('a')
    closing.writeStream('value').end(noise(LENGTH))
    await closing.close({ timeout: '1h' })
    assert.ok(noise(LENGTH).equals(await buffer(other.readStream('value'))))
    await assert.rejects(finished(unfinished.end()), { code: 'client_closed' })
    assert.throws(() => closing.readStream('value'), { code: 'client_closed' })
  })

  it('refuses a missing key, another type and bad arguments', async (t) => {
    const client = backend.connect(t)
    await client.rpush('list', 'a')
    await assert.rejects(buffer(client.readStream('missing')), { code: 'key_not_found', message: /"missing"/ })
    await assert.rejects(buffer(client.readStream('list')), { code: 'server_error', message: /^WRONGTYPE/ })
    assert.throws(() => client.readStream(), { code: 'invalid_option' })
    for (const [method, ...args] of [
      ['readStream', { start: 5 }],
      ['writeStream', 60, { NX: true }],
      ['writeThrough', 60, { NX: true }],
    ]) {
      assert.throws(() => client[method]('value', ...args), { code: 'invalid_option', message: /too many/ })
    }
    for (const maxAge of [0, -1, Number.NaN, Infinity, 1e18, Date.now() / 1000 + 60, 'soon', '', {}]) {
      assert.throws(() => client.writeStream('value', maxAge), { code: 'invalid_option', message: /maxAgeSeconds/ })
    }
  })
})
