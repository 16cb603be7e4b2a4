// EVAL in memory against EVAL on a real server: what crosses between Lua and Redis, in both directions.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { useEngines } from './differential/engines.mjs'
import { SCRIPTS, SET_UP } from './differential/scripts.mjs'

describe('scripts in memory, beside a server', () => {
  const engines = useEngines()
  const { both, compare } = engines

  for (const [subject, scripts] of Object.entries(SCRIPTS)) {
    it(`agree on ${subject}`, async () => {
      // Redis 7.0 lets no script call a command that can block, and passes large integers with an exponent.
      const usable = scripts.filter((script) => engines.version >= 702 || !/BLPOP|'ECHO', (-0|\d{18})/.test(script))
      for (const script of usable) {
        await both((client) => Promise.all([['flushall'], ...SET_UP].map((words) => client.call(...words))))
        await compare('eval', script, 1, 'key', 'first', 2)
        await engines.assertSameContents(script)
      }
    })
  }

  it('agree on loading, finding and flushing scripts', async () => {
    const write = "return redis.call('SET', KEYS[1], ARGV[1])"
    const { reply: hash } = await compare('script', 'LOAD', write)
    for (const name of ['evalsha', 'evalsha_ro']) await compare(name, hash.toUpperCase(), 1, 'a', 'b')
    await compare('eval_ro', write, 1, 'a', 'b')
    await compare('eval_ro', "return redis.call('GET', 'a')", 0)
    for (const count of [-1, 3, 'x']) await compare('eval', write, count, 'a', 'b')
    await compare('script', 'EXISTS', hash, 'other')
    for (const words of [['KILL'], ['LOAD'], ['EXISTS'], ['FLUSH', 'x'], ['FLUSH', 'SYNC']])
      await compare('script', ...words)
    assert.match((await compare('evalsha', hash, 0)).refused, /^NOSCRIPT/)
  })
})
