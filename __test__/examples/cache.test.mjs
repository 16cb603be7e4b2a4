import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { startProcess } from '../support/processes.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

for (const storage of ['memory', 'Redis']) {
  describe(`the cache example on ${storage}`, () => {
    let redis, program, origin

    before(async () => {
      if (storage === 'Redis') redis = await startRedis()
      const env = { ...process.env, PORT: '0', MAX_AGE: ' 600 ', REDIS_URL: redis?.url ?? '' }
      program = startProcess(process.execPath, [fromRoot('examples/cache/dist/server.mjs')], { env })
      origin = (await program.waitFor(/Listening on (\S+)\n/))[1]
    })

    after(async () => {
      const end = await program.end()
      await redis?.stop()
      assert.deepEqual(end, { code: 0, signal: null })
    })

    async function get(rows) {
      const response = await fetch(`${origin}/reports/${rows}`, { headers: { connection: 'close' } })
      const { status, headers } = response
      return { status, cache: headers.get('x-cache'), type: headers.get('content-type'), body: await response.text() }
    }

    for (const rows of [0, 40_000]) {
      it(`renders a report of ${rows} rows once`, async () => {
        const [first, second] = [await get(rows), await get(rows)]
        assert.deepEqual([first.cache, second.cache, second.type], ['MISS', 'HIT', 'text/csv; charset=utf-8'])
        assert.equal(first.body.split('\n').length, rows + 2)
        assert.ok(second.body === first.body)
      })
    }

    it('does not cache a page that the caller left', async () => {
      for (const _ of [1, 2]) {
        const [leave, logged] = [new AbortController(), program.stderr.length]
        const response = await fetch(`${origin}/reports/1000000`, { signal: leave.signal })
        assert.equal(response.headers.get('x-cache'), 'MISS')
        leave.abort()
        await until(() => program.stderr.slice(logged).includes('Unfinished /reports/1000000'))
      }
    })

    it('refuses a bad number of rows', async () => {
      for (const rows of ['many', '-1', '1000001', '5?format=json']) assert.equal((await get(rows)).status, 400)
    })

    if (storage === 'Redis') {
      it('stores the page as a plain string with its expiry', async () => {
        const { body } = await get(3)
        assert.equal(await redis.cli('GET', 'cache:report:3'), body)
        const left = await redis.cli('TTL', 'cache:report:3')
        assert.ok(left > 500 && left <= 600, `${left}`)
      })

      it('serves pages while Redis is down', async () => {
        await redis.kill()
        const { status, cache, body } = await get(2)
        assert.deepEqual([status, cache], [200, 'BYPASS'])
        assert.match(body, /\n2,4,/)
      })
    }
  })
}
