// Rate limits on the clock of memory://.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient } from 'feedwire'
import { consume, numbered } from '../support/consuming.mjs'

const KINDS = {
  'one at a time': {},
  'side by side, with handlers that take a moment': { concurrency: 4, handler: () => sleep(3) },
  'by value': { by: 'key' },
}

describe('a rate limit in memory', () => {
  for (const [kind, { by, ...options }] of Object.entries(KINDS)) {
    async function limited(t) {
      const client = createClient({ url: 'memory://' })
      t.after(() => client.close())
      await client.createProducer().addMany(
        'jobs',
        numbered(130).map(({ n }) => ({ n, key: 'a' })),
      )
      return { client, ...(await consume(client, 'jobs', { rateLimit: { max: 10, per: '1m', by }, ...options })) }
    }

    it(`lets advanceTime run each window's entries, ${kind}`, async (t) => {
      const { client, seen } = await limited(t)
      await client.advanceTime('10m')
      assert.equal(seen.length, 110)
    })

    it(`lets drain count what it holds back as due later, ${kind}`, async (t) => {
      const { client, consumer, seen } = await limited(t)
      await consumer.drain({ timeout: '10s' })
      assert.equal(seen.length, 10)
      await client.advanceTime('1m')
      assert.equal(seen.length, 20)
    })
  }
})
