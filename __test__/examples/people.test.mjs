import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, before, describe, it } from 'node:test'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { launchBrowser, skipWithoutBrowser } from '../support/browser.mjs'
import { startProcess } from '../support/processes.mjs'
import { startRedis } from '../support/redis-server.mjs'

for (const storage of ['memory', 'Redis']) {
  describe(`the people example on ${storage}`, () => {
    let folder, redis, program, origin

    before(async () => {
      folder = mkdtempSync(join(tmpdir(), 'feedwire-people-'))
      redis = storage === 'Redis' ? await startRedis() : undefined
      writeFileSync(
        join(folder, '.env'),
        `PORT=0\nREDIS_URL=${redis?.url ?? 'memory://'}\nSAMPLES=${redis ? true : ''}\n`,
      )
      const args = [`--env-file=${join(folder, '.env')}`, fromRoot('examples/people/dist/server.mjs')]
      program = startProcess(process.execPath, args, { env: { ...process.env, PORT: undefined, REDIS_URL: undefined } })
      origin = (await program.waitFor(/Try the API at (\S+)\n/))[1]
    })

    after(async () => {
      await program?.end('SIGTERM')
      await redis?.stop()
      rmSync(folder, { recursive: true })
    })

    async function send(method, path, body) {
      const request = { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
      const response = await fetch(new URL(path, origin), request)
      return { status: response.status, body: response.status === 204 ? undefined : await response.json() }
    }

    const search = async (query) => (await send('GET', `/people?${query}`)).body.people.map((each) => each.firstName)

    it('searches by last name, age, verified, statement and distance', async () => {
      assert.deepEqual(await search('lastName=sample'), ['Alice', 'Bob'])
      assert.deepEqual(await search('minAge=21&maxAge=40'), ['Alice'])
      assert.deepEqual(await search('verified=false'), ['Bob'])
      assert.deepEqual(await search('statement=walk+raining'), ['Alice'])
      assert.deepEqual(await search('near=-0.13,+51.51&km=100&sortBy=age'), ['Bob', 'Alice'])
      const { body } = await send('GET', '/people?offset=2&count=5')
      assert.deepEqual([body.total, body.people.length], [3, 1])
    })

    it('creates, reads, changes, moves and deletes a person', async () => {
      const created = await send('POST', '/people', { firstName: 'Dee', age: 30 })
      const { id } = created.body
      assert.deepEqual(created, { status: 201, body: { id, firstName: 'Dee', age: 30 } })
      await send('PATCH', `/people/${id}`, { age: 31 })
      assert.deepEqual((await send('GET', `/people/${id}`)).body, { id, firstName: 'Dee', age: 31 })

      await send('PUT', `/people/${id}/location`, { longitude: 10, latitude: 20 })
      const moved = await send('PUT', `/people/${id}/location`, { longitude: 30.5, latitude: 40 })
      assert.ok(Date.parse(moved.body.locationUpdated) > 0)
      assert.deepEqual([await search('near=10,20'), await search('near=30.5,40')], [[], ['Dee']])
      if (redis) {
        const history = await redis.cli('XRANGE', `person:${id}:locationHistory`, '-', '+')
        const longitudes = history.map(([, fields]) => fields[fields.indexOf('longitude') + 1])
        assert.deepEqual(longitudes, ['10', '30.5'])
      }

      assert.equal((await send('DELETE', `/people/${id}`)).status, 204)
      assert.equal((await send('GET', `/people/${id}`)).status, 404)
      assert.deepEqual(await search('near=30.5,40'), [])
      if (redis) assert.deepEqual(await redis.cli('KEYS', `*${id}*`), [])
    })

    it('takes back a person as it gave them', async () => {
      const { body: person } = await send('GET', '/people/sample-1')
      assert.deepEqual(await send('PATCH', '/people/sample-1', person), await send('GET', '/people/sample-1'))
      assert.deepEqual((await send('GET', '/people/sample-1')).body, person)
    })

    it('finds nobody by a stop word', async () => assert.deepEqual(await search('statement=the'), []))

    it('explains bad input', async () => {
      for (const [request, status, message] of [
        [['POST', '/people', { age: 'old' }], 400, /"age" must be a number/],
        [['POST', '/people', { agee: 1 }], 400, /"agee" is not a field/],
        [['POST', '/people', []], 400, /JSON object/],
        [['PATCH', '/people/nobody', { age: 1 }], 404, /no person/],
        [['PUT', '/people/sample-1/location', { longitude: 0, latitude: 99 }], 400, /"location" is out of range/],
        [['PATCH', '/people/sample-1', { id: 'sample-2' }], 400, /"id" cannot be changed/],
        [['GET', '/people?lastname=sample'], 400, /"lastname" is not a parameter.*lastName/],
        [['DELETE', '/people/sample-1?dryRun=true'], 400, /"dryRun" is not a parameter/],
        [['PUT', '/people/sample-1/location', { longitude: 0, latitude: 0, at: 1 }], 400, /"at" is not a field/],
        [['GET', '/people?km=5'], 400, /"km" needs "near"/],
        [['GET', '/people?near=0,51&km=abc'], 400, /"km" must be a number/],
        [['GET', '/people?near=0,51&km=-1'], 400, /"km" must be a number/],
        [['GET', '/people?minAge=old'], 400, /"minAge" must be a number/],
        [['GET', '/people?near=here,there'], 400, /"near"/],
        [['GET', '/people?near=London'], 400, /"near"/],
        [['GET', '/people?count=101'], 400, /"count"/],
      ]) {
        const reply = await send(...request)
        assert.equal(reply.status, status)
        assert.match(reply.body.error.message, message)
      }
    })

    if (storage === 'Redis') {
      it('keeps no location of a person who is deleted while they move', async () => {
        const { id } = (await send('POST', '/people', {})).body
        const move = () => send('PUT', `/people/${id}/location`, { longitude: 1, latitude: 2 })
        const moves = Array.from({ length: 30 }, move)
        await Promise.race(moves)
        await Promise.all([send('DELETE', `/people/${id}`), ...moves])
        assert.deepEqual(await redis.cli('KEYS', `*${id}*`), [])
      })

      it('adds no sample people to a server unasked', async (t) => {
        const env = { ...process.env, PORT: '0', REDIS_URL: `${redis.url}/1`, SAMPLES: '' }
        const other = startProcess(process.execPath, [fromRoot('examples/people/dist/server.mjs')], { env })
        t.after(() => other.end('SIGTERM'))
        const [, address] = await other.waitFor(/Try the API at (\S+)\n/)
        assert.deepEqual((await send('GET', `${address}people`)).body, { total: 0, people: [] })
      })
      return
    }

    it('can be tried in its OpenAPI page', { skip: skipWithoutBrowser() }, async (t) => {
      const browser = await launchBrowser()
      t.after(() => browser.close())
      const page = await browser.newPage()
      const foreign = []
      await page.route(
        (url) => !url.href.startsWith(origin),
        (route) => foreign.push(route.request().url()) && route.abort(),
      )
      await page.goto(origin)
      await page.getByText('Read a person').click()
      await page.getByRole('button', { name: 'Execute' }).click()
      assert.match(await page.locator('.live-responses-table').innerText(), /"firstName": "Alice"/)
      assert.deepEqual(foreign, [])
    })
  })
}
