// Every option and argument of a command is used or refused, and one value never becomes several words.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { inspect } from 'node:util'
import { commandOptions } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'

const FORGED = ['Ann', 'role', 'admin']
const MEMBER = { score: 1, value: 'a' }
const STREAM = { key: 'k', id: '0' }

const ARRAYS = [
  ['hSet', 'k', 'name', FORGED],
  ['hSet', 'k', FORGED, 'value'],
  ['hSet', 'k', ['name', FORGED]],
  ['hSet', 'k', [['name', ...FORGED]]],
  ['hset', 'k', { name: FORGED }],
  ['hmset', 'k', new Map([['name', FORGED]])],
  ['mset', 'k', FORGED],
  ['set', 'k', ['text', 'EX', '5']],
  ['set', ['k', 'text'], 'NX'],
  ['setEx', 'k', [5, 'text']],
  ['get', ['k']],
  ['sAdd', ['k', 'admin'], 'a'],
  ['lPop', ['k', 100]],
  ['zadd', 'k', 1, ['a', 9, 'b']],
  ['xadd', 'k', '*', 'name', FORGED],
  ['xadd', 'k', 'MAXLEN', '~', 9, '*', 'name', FORGED],
  ['xAdd', 'k', '*', { name: FORGED }],
  ['xreadgroup', 'GROUP', 'g', ['c', 'NOACK'], 'STREAMS', 'k', '>'],
  ['eval', 'return 1', 1, 'k', FORGED, 'last'],
  ['eval', 'return 1', 1, ['k', 'first'], 'second'],
  ['call', 'HSET', 'k', 'name', FORGED],
  ['scan', 0, 'MATCH', ['*', 'COUNT', 5]],
]

const UNUSED = [
  ['set', 'k', 'v', { nx: true }],
  ['set', 'k', 'v', new Date()],
  ['set', 'k', 'v', { EX: 5 }, { NX: true }],
  ['set', 'k', 'v', { EX: 5, expiration: { type: 'PX', value: 9 } }],
  ['set', 'k', 'v', { expiration: { type: 'KEEPTTL', vaule: 9 } }],
  ['set', 'k', 'v', { condition: 'XX', NX: true }],
  ['set', 'k', 'v', { matchValue: 'old' }],
  ['getEx', 'k', { type: 'EX', value: 5, PX: 1 }],
  ['hSet', 'k', { a: 1 }, { b: 2 }],
  ['mSet', { k: 1 }, { EX: 5 }],
  ['expireAt', 'k', 1, 'NX', 'GT'],
  ['sort', 'k', { alpha: true }],
  ['sortStore', 'k', 'k', { LIMIT: { offset: 0, count: 1, step: 2 } }],
  ['zAdd', 'k', MEMBER, { nx: true }],
  ['zAdd', 'k', MEMBER, { comparison: 'GT', LT: true }],
  ['zAdd', 'k', { ...MEMBER, NX: true }],
  ['zAdd', 'k', MEMBER, undefined, MEMBER],
  ['zRange', 'k', 0, -1, 'WITHSCORES'],
  ['zRange', 'k', 0, -1, { rev: true }],
  ['zPopMin', 'k', 5],
  ['zUnionStore', 'k', { key: 'k', weight: 1, AGGREGATE: 'MAX' }],
  ['xAdd', 'k', '*', { a: 1 }, { MAXLEN: 5 }],
  ['xAdd', 'k', '*', { a: 1 }, { TRIM: { threshold: 5, modifier: '~' } }],
  ['xAdd', 'k', '*', { a: 1 }, { IDMP: { pid: 'p', iid: 'i' }, IDMPAUTO: { pid: 'p' } }],
  ['xTrim', 'k', 'MAXLEN', 0, { limit: 1 }],
  ['xRange', 'k', '-', '+', { count: 1 }],
  ['xRead', STREAM, { NOACK: true }],
  ['xRead', { ...STREAM, COUNT: 1 }],
  ['xReadGroup', 'g', 'c', STREAM, { block: 1 }],
  ['xPending', 'k', 'g', '-', '+', 9],
  ['xPendingRange', 'k', 'g', '-', '+', 9, { CONSUMER: 'c' }],
  ['xClaim', 'k', 'g', 'c', 0, '1-0', { JUSTID: true }],
  ['xAutoClaim', 'k', 'g', 'c', 0, '0', { count: 1 }],
  ['xGroupCreate', 'k', 'g', '$', { mkstream: true }],
  ['xGroupSetId', 'k', 'g', '$', { MKSTREAM: true }],
  ['xInfoStream', 'k', 'FULL'],
  ['blPop', 'k', 1, () => {}],
  ['eval', 'return 1', { keys: [] }, 'argument'],
  ['sendCommand', ['SET', 'k', 'v'], { asap: true }],
]

forEachBackend((backend) => {
  for (const [what, calls] of [
    ['an array where one value goes', ARRAYS],
    ['an option or an argument that it would leave out', UNUSED],
  ]) {
    it(`refuses ${what}, alone and in a batch`, async (t) => {
      const client = backend.connect(t)
      for (const [method, ...args] of calls) {
        const shown = inspect([method, ...args], { depth: 4 })
        await assert.rejects(client[method](...args), { code: 'invalid_option' }, shown)
        await assert.rejects(
          client
            .multi()
            [method](...args)
            .exec(),
          { code: 'invalid_option' },
          shown,
        )
      }
      assert.equal(await client.exists('k'), 0)
    })
  }

  it('takes an array where a command takes a list', async (t) => {
    const client = backend.connect(t)
    const echo = 'return {#KEYS, unpack(ARGV)}'
    for (const [reply, method, ...args] of [
      [2, 'hset', 'h', ['a', 1, 'b', 2]],
      [3, 'sadd', 's', [1, 2], 3],
      [2, 'zadd', 'z', 'NX', [1, 'a', 2, 'b']],
      ['1-0', 'xadd', 'x', 'MAXLEN', '~', 9, '1-0', ['a', 1]],
      ['2-0', 'xadd', 'x', ['2-0', 'a', 2]],
      [[], 'xrange', 'x', '3', '+'],
      [null, 'xread', 'COUNT', 1, 'STREAMS', ['x'], ['2-0']],
      [[1, 'a'], 'eval', echo, 1, ['k'], ['a']],
      [[1, 'a'], 'eval', echo, 1, ['k', 'a']],
      [[1, 'a', 'b'], 'eval', echo, 1, 'k', ['a', 'b']],
      ['1', 'call', 'HGET', ['h', 'a']],
      [1, 'del', ['h']],
    ]) {
      assert.deepEqual(await client[method](...args), reply, method)
    }
  })

  it('leaves an option that it cannot judge to the server', async (t) => {
    const client = backend.connect(t)
    await client.xAdd('s', '*', { a: 1 })
    await assert.rejects(client.xTrim('s', 'MAXLEN', 0, { LIMIT: 1 }), { code: 'server_error', message: /LIMIT/ })
    assert.equal(await client.xLen('s'), 1)
  })

  it("refuses the peers' other arguments to a client and a batch", async (t) => {
    const client = backend.connect(t)
    for (const call of [
      () => client.multi().get('k').exec(true),
      () => client.connect(() => {}),
      () => client.quit(() => {}),
    ]) {
      await assert.rejects(call, { code: 'invalid_option' })
    }
    assert.throws(() => client.disconnect(true), { code: 'unsupported' })
    assert.throws(() => commandOptions({ isolated: false }), { code: 'unsupported' })
  })
})
