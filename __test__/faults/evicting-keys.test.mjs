// A full server whose policy evicts whatever has a TTL.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { numbered } from '../support/consuming.mjs'
import { describeFaults, setStage } from '../support/faults.mjs'

describeFaults('a volatile eviction policy', () => {
  it('takes no key and no receipt', async (t) => {
    const { server, client } = await setStage(t, ['--maxmemory-policy', 'volatile-lru'])
    const producer = client.createProducer()
    const addAll = () => Promise.all(numbered(200).map(({ n }) => producer.add('jobs', { n }, { key: n })))
    const ids = await addAll()
    await producer.add('jobs', { n: -1 }, { key: 'debounced', delay: '1h', replace: true })
    await client.set('cached', 'x', { EX: 3600 })

    await server.cli('CONFIG', 'SET', 'maxmemory', 1)
    await assert.rejects(client.set('more', 'x'), /OOM/)
    assert.match(await server.cli('INFO', 'stats'), /^evicted_keys:1\s/m)
    await server.cli('CONFIG', 'SET', 'maxmemory', 0)
    assert.deepEqual(await addAll(), ids)
  })
})
