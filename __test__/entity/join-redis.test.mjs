import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { startRedis } from '../support/redis-server.mjs'

const QUERY = { hash: 'books:*', fields: ['title'] }
const ROWS = [
  { id: '1', fields: { title: 'One' } },
  { id: '2', fields: null },
]

describe('loadRelated on a server', () => {
  let server
  before(async () => {
    server = await startRedis()
    await server.cli('RPUSH', 'app:list', 1, 2)
    await server.cli('SADD', 'app:set', 1, 2, 3)
    await server.cli('HSET', 'app:books:1', 'title', 'One')
  })
  after(() => server.stop())

  function connect(t, options) {
    const client = createClient({ url: server.url, keyPrefix: 'app:', ...options })
    t.after(() => client.close())
    return client
  }

  /** How often the server was sent SORT_RO and HMGET during `work`, refusals included. */
  async function sentDuring(work) {
    await server.cli('CONFIG', 'RESETSTAT')
    await work()
    const stats = await server.cli('INFO', 'commandstats')
    return ['sort_ro', 'hmget'].map((name) => {
      const [, calls = 0, rejected = 0] = stats.match(`cmdstat_${name}:calls=(\\d+).*rejected_calls=(\\d+)`) ?? []
      return Number(calls) + Number(rejected)
    })
  }

  it('takes one SORT where that gives the page', async (t) => {
    const client = connect(t)
    for (const [key, options, expected] of [
      ['list', { count: 1 }, [1, 0]],
      ['set', {}, [1, 0]],
      ['set', { sortBy: 'year', count: 1 }, [1, 0]],
      ['set', { sortBy: 'title', alpha: true }, [1, 0]],
      ['set', { count: 2 }, [1, 2]],
      ['set', { count: 2 }, [1, 2]],
      ['list', { count: 2 }, [1, 0]],
      ['list', { strategy: 'pipeline' }, [0, 2]],
    ]) {
      const sent = await sentDuring(() => client.loadRelated(key, { ...QUERY, ...options }))
      assert.deepEqual(sent, expected, `${key} ${JSON.stringify(options)}`)
    }
  })

  for (const [username, ...rules] of [
    ['no-sort', '~*', '+@all', '-@dangerous'],
    ['no-patterns', '~app:*', '+@all'],
  ]) {
    it(`gives the user ${username} the same rows, and asks for SORT only once`, async (t) => {
      await server.cli('ACL', 'SETUSER', username, 'on', '>sample', ...rules)
      const client = connect(t, { username, password: 'sample' })
      const sent = await sentDuring(async () => {
        for (const _ of [1, 2, 3]) assert.deepEqual(await client.loadRelated('list', QUERY), ROWS)
      })
      assert.deepEqual(sent, [1, 6])
      await assert.rejects(client.loadRelated('list', { ...QUERY, strategy: 'sort' }), { code: 'unsupported' })
    })
  }

  it('does not show a hash that the user may not read as missing', async (t) => {
    await server.cli('ACL', 'SETUSER', 'ids-only', 'on', '>sample', '~app:list', '+@all')
    const rows = connect(t, { username: 'ids-only', password: 'sample' }).loadRelated('list', QUERY)
    await assert.rejects(rows, { code: 'server_error', message: /^NOPERM/ })
  })

  it('refuses the strategy sort where SORT would misread the pattern', async (t) => {
    const rows = connect(t, { keyPrefix: 'a*:' }).loadRelated('list', { ...QUERY, strategy: 'sort' })
    await assert.rejects(rows, { code: 'unsupported', message: /keyPrefix/ })
  })
})
