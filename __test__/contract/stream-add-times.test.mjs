// Where ids are not times, retention, the age gauge and a seek by time must still agree on each entry's age.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'
import { until } from '../support/wait.mjs'

const SOURCE = { stream: 'shop', topic: 'orders', partition: 0 }
const [MINUTE, DAY] = [60_000, 86_400_000]

/** The stream of add times. SCAN finds it, since a limited user may not run KEYS. */
async function indexOf(client) {
  for await (const keys of client.scanIterator({ MATCH: '*:added' })) if (keys.length > 0) return [keys].flat()[0]
}

forEachBackend((backend) => {
  async function open(t) {
    const client = backend.connect(t, { groupName: 'g' })
    const sink = client.createSink()
    const key = sink.keyFor(SOURCE)
    await client.createGroup(key, '0')
    const group = client.group(key)
    const stats = async () => (await client.streamStats(key)).groups[0]
    const write = (...offsets) =>
      sink.write(
        SOURCE,
        offsets.map((offset) => ({ offset, payload: '{}' })),
      )
    async function unreadFrom(time) {
      await group.seek(new Date(time))
      return (await stats()).lag
    }
    /** Finishes every entry, and applies the retention once. Its round ends by dropping the witness's entry. */
    async function retain(finished) {
      await group.seek('$')
      await client.xadd('witness', `${Date.now() - 30 * DAY}-0`, 'a', '1')
      const consumer = client.createConsumer({ retention: { finished } })
      for (const name of [key, 'witness']) await consumer.listen({ name, executable() {} })
      await until(async () => (await client.xlen('witness')) === 0)
      await consumer.close()
      return (await client.xrange(key, '-', '+')).map(([id]) => id)
    }
    return { client, key, group, stats, write, unreadFrom, retain }
  }

  for (const [kind, first] of Object.entries({ small: 1n, 'time-like': 1_600_000_000_000n, huge: 2n ** 63n })) {
    for (const isMarked of [true, false]) {
      it(`takes ${isMarked ? 'a write' : 'unmarked entries'} with ${kind} offsets as new`, async (t) => {
        const { client, key, stats, write, unreadFrom, retain } = await open(t)
        const offsets = [first, first + 1n]
        if (isMarked) await write(...offsets)
        else for (const offset of offsets) await client.xadd(key, `${offset}-1`, 'payload', '', 'offset', `${offset}`)

        await stats()
        await backend.pass(client, 30)
        const { oldestAge } = await stats()
        assert.ok(oldestAge >= 20 && oldestAge < MINUTE, `${oldestAge}`)
        assert.equal(await unreadFrom(Date.now() - MINUTE), 2)
        assert.equal(await unreadFrom(Date.now() + 1000), 0)
        await write(first + 2n)
        assert.equal((await stats()).lag, 1)
        assert.equal((await retain('7d')).length, 3)
        assert.deepEqual(await client.streams(), [key, 'witness'])
      })
    }
  }

  it('tells the writes of a stream apart by their times', async (t) => {
    const { client, group, write, unreadFrom } = await open(t)
    const offsets = [1, 2, 3, 4, 5, 6, 7]
    for (const offset of offsets) {
      await write(10 * offset, 10 * offset + 1)
      await backend.pass(client, 3)
    }
    for (const offset of offsets) {
      const { addedAt } = await group.explain(`${10 * offset}-1`)
      assert.equal(await unreadFrom(addedAt), 2 * (8 - offset))
      assert.equal(await unreadFrom(addedAt + 1), 2 * (7 - offset))
    }
  })

  it('skips nothing after a seek by time on a stream that is still empty', async (t) => {
    const { stats, write, unreadFrom } = await open(t)
    await unreadFrom(Date.now())
    await write(1)
    assert.equal((await stats()).lag, 1)
  })

  it('trims what is old, and leaves what is young', async (t) => {
    const { client, key, write, retain } = await open(t)
    await write(1, 2)
    const index = await indexOf(client)
    await client.del(index)
    await client.xadd(index, `${Date.now() - 8 * DAY}-0`, 'last', '2-1')
    await write(3)
    const [{ oldestAge }] = (await client.streamStats(key)).groups
    assert.equal(Math.round(oldestAge / DAY), 8)
    assert.deepEqual(await retain('7d'), ['3-1'])
  })

  it('forgets the times of a stream that was deleted, and of entries that were trimmed', async (t) => {
    const { client, key, write } = await open(t)
    for (const offset of [1, 2, 3]) await write(offset)
    const index = await indexOf(client)
    await client.del(key)
    await write(1)
    assert.equal(await client.xlen(index), 1)
    for (let offset = 2; offset < 128; offset++) await write(offset)
    await client.xtrim(key, 'MAXLEN', 0)
    await backend.pass(client, 3)
    await write(128)
    assert.equal(await client.xlen(index), 1)
  })
})
