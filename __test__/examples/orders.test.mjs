import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { startProcess } from '../support/processes.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

for (const storage of ['memory', 'Redis']) {
  describe(`the orders example on ${storage}`, () => {
    let redis, program, origin

    before(async () => {
      if (storage === 'Redis') redis = await startRedis()
      const env = { ...process.env, PORT: ' 0 ', REVIEW_AFTER: '2s', SHIP_WITHIN: '2s', REDIS_URL: redis?.url ?? '' }
      program = startProcess(process.execPath, [fromRoot('examples/orders/dist/server.mjs')], { env })
      origin = (await program.waitFor(/Listening on (\S+)\n/))[1]
    })

    after(async () => {
      const end = await program.end()
      await redis?.stop()
      assert.deepEqual(end, { code: 0, signal: null })
    })

    async function call(method, path, body) {
      const headers = { connection: 'close', 'content-type': 'application/json' }
      const response = await fetch(origin + path, { method, headers, body: JSON.stringify(body) })
      return { status: response.status, ...(await response.json()) }
    }
    const place = (id, account) => call('POST', '/orders', { id, account, cents: 1900 })
    const refund = (id) => call('POST', `/orders/${id}/refund`)
    const reaches = (id, state) => until(async () => (await call('GET', `/orders/${id}`)).state === state)
    const stepsOf = (id) => [...program.stdout.matchAll(new RegExp(`billing: (\\w+) "${id}"`, 'g'))].map((it) => it[1])

    it('charges a repeated order once, and journals it', async () => {
      await Promise.all([place('a', 'plain'), place('a', 'plain'), place('a', 'plain')])
      await program.waitFor(/please review "a"/)
      assert.deepEqual(stepsOf('a'), ['charge'])
      assert.deepEqual(await call('GET', '/journal'), { status: 200, lines: 1 })
    })

    it('lets a refund wait for its charge, through a failure and a 429, and calls the mail off', async () => {
      for (const id of ['flaky', 'busy']) {
        await place(id, id)
        await refund(id)
        await until(() => stepsOf(id).length === 2)
        assert.deepEqual(stepsOf(id), ['charge', 'refund'])
        await reaches(id, 'refunded')
      }
      await place('b', 'plain')
      await program.waitFor(/please review "b"/)
      assert.doesNotMatch(program.stdout, /please review "(flaky|busy)"/)
    })

    if (storage === 'Redis') {
      it('stops an account at a declined charge, until it is replayed', async (t) => {
        const client = createClient({ url: redis.url })
        t.after(() => client.close())
        await place('c', 'declined')
        await refund('c')
        const letters = client.deadLetters('{shop}:payments', 'billing')
        await until(async () => (await letters.count()) === 1)
        await place('d', 'plain')
        await reaches('d', 'paid')
        assert.deepEqual(stepsOf('c'), [])

        await letters.replay()
        await until(() => stepsOf('c').length === 2)
        assert.deepEqual(stepsOf('c'), ['charge', 'refund'])
        const [nightly] = await client.schedules('{shop}:mail').list()
        assert.equal(nightly.cron, '0 3 * * *')
      })

      it('refunds nothing for a charge that was declined and purged', async (t) => {
        const client = createClient({ url: redis.url })
        t.after(() => client.close())
        await place('unpaid', 'declined-too')
        await refund('unpaid')
        const letters = client.deadLetters('{shop}:payments', 'billing')
        await until(async () => (await letters.count()) === 1)
        await letters.purge()
        await reaches('unpaid', 'cancelled')
        assert.deepEqual(stepsOf('unpaid'), [])
      })
    }

    describe('its checkout', () => {
      const begin = (id, account = 'plain') => call('POST', '/checkouts', { id, account, cents: 1900 })
      const ship = (id) => call('POST', `/checkouts/${id}/shipped`, { tracking: 'T-1' })
      const effectsOf = (id) => program.stdout.match(new RegExp(`(?<=checkout: )\\w+(?= "${id}")`, 'g')) ?? []
      const inState = (id, state) =>
        until(async () => {
          const found = await call('GET', `/checkouts/${id}`)
          return found.state === state && found
        })

      it('charges once through a failure, and mails when an early webhook has come', async () => {
        await Promise.all([begin('shipped', 'flaky'), begin('shipped', 'flaky')])
        await ship('shipped')
        assert.equal((await inState('shipped', 'completed')).tracking, 'T-1')
        await program.waitFor(/checkout: mail "shipped"/)
        assert.deepEqual(effectsOf('shipped'), ['charge', 'mail'])
        assert.deepEqual([(await ship('shipped')).status, (await begin('shipped', 'other')).status], [409, 409])
        assert.equal((await ship('nobody')).status, 404)
      })

      it('refunds an order that is cancelled or never shipped, and not one that was declined', async () => {
        await Promise.all([begin('late'), begin('cancelled'), begin('declined', 'declined')])
        await inState('cancelled', 'sleeping')
        assert.equal((await call('POST', '/checkouts/cancelled/cancel')).state, 'cancelled')
        assert.match((await inState('late', 'failed')).error, /not shipped in time/)
        assert.match((await inState('declined', 'failed')).error, /declined/)
        await until(() => effectsOf('late').length + effectsOf('cancelled').length === 4)
        assert.deepEqual(['late', 'cancelled', 'declined'].map(effectsOf), [
          ['charge', 'refund'],
          ['charge', 'refund'],
          [],
        ])
      })
    })

    it('refuses what it would otherwise ignore', async () => {
      await place('f', 'plain')
      assert.equal((await place('f', 'other')).status, 409)
      assert.equal(
        (await call('POST', '/orders', { id: 'g', account: 'plain', cents: 5, currency: 'JPY' })).status,
        400,
      )
      assert.equal((await call('POST', '/orders/f/refund', { cents: 500 })).status, 400)
      assert.equal((await fetch(`${origin}/orders/f/refund`, { method: 'POST', body: 'cents=500' })).status, 400)
      assert.equal((await call('GET', '/journal?account=plain')).status, 400)
    })

    it('refuses a bad order and an unknown one', async () => {
      const { status, error } = await call('POST', '/orders', { id: 'e', account: 'plain', cents: -1 })
      assert.equal(status, 400)
      assert.match(error.message, /cents/)
      assert.equal((await refund('e')).status, 404)
    })
  })
}
