// The everyday commands, in both spellings. Keys that one command uses together share a hash tag, for Cluster.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { commandOptions } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'

const IN_2100 = new Date('2100-01-01T00:00:00Z')
const [a, b, c] = ['{k}a', '{k}b', '{k}c']
const scored = (value, score) => ({ value, score })

/** Each family's calls in order, as `[method, arguments, reply]`. A `Set` stands for a reply in any order. */
const FAMILIES = {
  counters: [
    ['incr', [a], 1],
    ['incrBy', [a, 2 ** 40], 2 ** 40 + 1],
    ['decrby', [a, `${2 ** 40}`], 1],
    ['decr', [a], 0],
    ['decrBy', [a, 3], -3],
    ['incrByFloat', [a, 0.5], '-2.5'],
    ['incrbyfloat', [a, '3'], '0.5'],
  ],
  strings: [
    ['mSet', [{ [a]: 1, [b]: 'two' }], 'OK'],
    ['mGet', [[a, b, c]], ['1', 'two', null]],
    ['mSet', [[[a, 'pair']]], 'OK'],
    ['mset', [new Map([[b, 'map']])], 'OK'],
    ['mget', [a, b], ['pair', 'map']],
    ['mset', [a, 'x', b, 'y'], 'OK'],
    ['mSetNX', [[b, 'no', c, 'no']], 0],
    ['mgetBuffer', [b, c], [Buffer.from('y'), null]],
    ['setNX', [a, 'no'], 0],
    ['setnx', [c, 'yes'], 1],
    ['getSet', [a, 'he'], 'x'],
    ['append', [a, 'llo'], 5],
    ['setRange', [a, 0, 'j'], 5],
    ['getRange', [a, 0, -2], 'jell'],
    ['strlen', [a], 5],
    ['getDel', [a], 'jello'],
    ['getdel', [a], null],
  ],
  keys: [
    ['mSet', [{ [a]: 'x', [b]: 'y' }], 'OK'],
    ['ttl', [a], -1],
    ['expireAt', [a, IN_2100], 1],
    ['expireTime', [a], IN_2100 / 1000],
    ['pexpireat', [a, +IN_2100 - 1, 'GT'], 0],
    ['pExpireAt', [a, new Date(+IN_2100 + 1)], 1],
    ['pExpireTime', [a], +IN_2100 + 1],
    ['persist', [a], 1],
    ['getEx', [a, { type: 'EXAT', value: IN_2100 }], 'x'],
    ['expiretime', [a], IN_2100 / 1000],
    ['getEx', [a, { PERSIST: true }], 'x'],
    ['pTTL', [a], -1],
    ['getex', [a, 'PXAT', +IN_2100], 'x'],
    ['pexpiretime', [a], +IN_2100],
    ['copy', [a, b], 0],
    ['copy', [a, b, { REPLACE: true }], 1],
    ['copy', [a, b, 'REPLACE'], 1],
    ['renameNX', [a, b], 0],
    ['rename', [a, c], 'OK'],
    ['type', [c], 'string'],
    ['touch', [[a, b, c]], 2],
    ['unlink', [a, b, c], 2],
    ['ttl', [c], -2],
  ],
  hashes: [
    ['hmset', [a, { n: 1, name: 'Sample' }], 'OK'],
    ['hSetNX', [a, 'n', '5'], 0],
    ['hIncrBy', [a, 'n', 2], 3],
    ['hincrbyfloat', [a, 'n', 0.25], '3.25'],
    ['hExists', [a, 'n'], 1],
    ['hLen', [a], 2],
    ['hStrLen', [a, 'name'], 6],
    ['hKeys', [a], new Set(['n', 'name'])],
    ['hvals', [a], new Set(['3.25', 'Sample'])],
  ],
  sets: [
    ['sAdd', [a, ['x', 'y']], 2],
    ['sadd', [b, 'y', 'z'], 2],
    ['sCard', [a], 2],
    ['sIsMember', [a, 'x'], 1],
    ['smIsMember', [a, ['z', 'y']], [0, 1]],
    ['sInter', [[a, b]], ['y']],
    ['sunion', [a, b], new Set(['x', 'y', 'z'])],
    ['sDiff', [[a, b]], ['x']],
    ['sUnionStore', [c, [a, b]], 3],
    ['sdiffstore', [c, b, a], 1],
    ['sInterStore', [c, [a, b]], 1],
    ['sRandMember', [c], 'y'],
    ['sRandMemberCount', [c, -2], ['y', 'y']],
    ['sMove', [a, b, 'x'], 1],
    ['sPop', [a], 'y'],
    ['spop', [c, 5], ['y']],
    ['sPopCount', [c, 5], []],
  ],
  lists: [
    ['lPush', [a, ['3', '2']], 2],
    ['lpush', [a, 1], 3],
    ['rPushX', [a, ['2', '5', '6']], 6],
    ['lpushx', [b, 'no'], 0],
    ['lPos', [a, '2', { RANK: 2 }], 3],
    ['lPosCount', [a, '2', 0], [1, 3]],
    ['lpos', [a, 'none'], null],
    ['lRem', [a, -1, '2'], 1],
    ['lInsert', [a, 'BEFORE', '5', '4'], 6],
    ['lSet', [a, 0, 'one'], 'OK'],
    ['lTrim', [a, 0, 4], 'OK'],
    ['lIndex', [a, -1], '5'],
    ['lLen', [a], 5],
    ['lPop', [a], 'one'],
    ['lMove', [a, b, 'LEFT', 'RIGHT'], '2'],
    ['rpoplpush', [a, b], '5'],
    ['rPopCount', [a, 9], ['4', '3']],
    ['rpop', [a, 1], null],
    ['lpop', [b, 2], ['5', '2']],
  ],
  'sorted sets': [
    ['zadd', [a, 1, 'x', 2, 'y', '+inf', 'z'], 3],
    ['zScore', [a, 'z'], Infinity],
    ['zscore', [a, 'z'], 'inf'],
    ['zScore', [a, 'none'], null],
    ['zIncrBy', [a, 0.5, 'x'], 1.5],
    ['zincrby', [a, -1, 'x'], '0.5'],
    ['zAddIncr', [a, scored('x', 0.5)], 1],
    ['zAddIncr', [a, scored('x', 1), { condition: 'NX' }], null],
    ['zmScore', [a, ['x', 'none']], [1, null]],
    ['zmscore', [a, 'x', 'none'], ['1', null]],
    ['zRank', [a, 'x'], 0],
    ['zrevrank', [a, 'x'], 2],
    ['zCount', [a, -Infinity, '(2'], 1],
    ['zRevRange', [a, 0, 1], ['z', 'y']],
    ['zrevrange', [a, 1, 1, 'WITHSCORES'], ['y', '2']],
    ['zRangeByScore', [a, 1, Infinity, { LIMIT: { offset: 1, count: 1 } }], ['y']],
    ['zRangeByScoreWithScores', [a, '(1', 2], [scored('y', 2)]],
    ['zrangebyscore', [a, '-inf', 1, 'WITHSCORES'], ['x', '1']],
    ['zrevrangebyscore', [a, 2, 1, 'LIMIT', 0, 1], ['y']],
    ['zRemRangeByScore', [a, '(2', '+inf'], 1],
    ['zadd', [b, 0, 'w', 0, 'x', 0, 'y'], 3],
    ['zRangeByLex', [b, '(w', '+'], ['x', 'y']],
    ['zrevrangebylex', [b, '[x', '-'], ['x', 'w']],
    ['zLexCount', [b, '-', '(y'], 2],
    ['zunionstore', [c, 2, a, b, 'AGGREGATE', 'MAX'], 3],
    ['zInterStore', [c, [a, b].map((key) => ({ key, weight: 10 }))], 2],
    ['zPopMax', [c], scored('y', 20)],
    ['zPopMinCount', [c, 2], [scored('x', 10)]],
    ['zPopMin', [c], null],
    ['zpopmin', [a], ['x', '1']],
    ['zremrangebylex', [b, '-', '[w'], 1],
    ['zRemRangeByRank', [b, 0, -1], 2],
  ],
  streams: [
    ['xAdd', [a, '1-0', { n: '1' }], '1-0'],
    ['xSetId', [a, '5-0', { ENTRIESADDED: 4, MAXDELETEDID: '3-0' }], 'OK'],
    ['xadd', [a, '5-*', 'n', 2], '5-1'],
    ['xsetid', [a, '7-0'], 'OK'],
    ['xadd', [a, '7-*', 'n', 3], '7-1'],
  ],
  'the server': [
    ['echo', ['hello'], 'hello'],
    ['publish', ['news', 'hello'], 0],
  ],
}

function assertReplies(calls, replies) {
  for (const [at, [method, args, expected]] of calls.entries()) {
    const reply = expected instanceof Set ? new Set(replies[at]) : replies[at]
    assert.deepEqual({ method, args, reply }, { method, args, reply: expected })
  }
}

forEachBackend((backend) => {
  const skip = backend.name === 'acl' && 'this user has neither INFO nor channels'

  for (const [family, calls] of Object.entries(FAMILIES)) {
    it(`has the commands for ${family}, alone and in batches`, { skip: family === 'the server' && skip }, async (t) => {
      const client = backend.connect(t)
      assertReplies(calls, await Promise.all(calls.map(([method, args]) => client[method](...args))))
      for (const batch of [backend.connect(t).multi(), backend.connect(t).pipeline()]) {
        assertReplies(calls, await calls.reduce((chain, [method, args]) => chain[method](...args), batch).exec())
      }
    })
  }

  it('forgets what SETEX and GETEX gave a time', async (t) => {
    const client = backend.connect(t)
    await Promise.all([client.setEx(a, 1000, 'x'), client.psetex(b, 50, 'y'), client.set(c, 'z')])
    assert.equal(await client.getEx(c, { PX: 50 }), 'z')
    await backend.pass(client, 120)
    assert.deepEqual(await client.mGet([a, b, c]), ['x', null, null])
    const seconds = await client.ttl(a)
    assert.ok(seconds > 900 && seconds <= 1000, `${seconds}`)
  })

  it('deletes entries as it acknowledges them, where the server can', async (t) => {
    const client = backend.connect(t)
    await Promise.all([1, 2, 3, 4].map((n) => client.xAdd('s', `${n}-0`, { n })))
    await client.xGroupCreate('s', 'g', '0')
    await client.xReadGroup('g', 'c', { key: 's', id: '>' })
    // Redis 8.2 added XDELEX and XACKDEL.
    const lacksThem = !backend.isMemory && (await client.sendCommand(['COMMAND', 'INFO', 'XDELEX']))[0] === null
    if (lacksThem) return assert.rejects(client.xDelEx('s', '1-0'), /unknown command/)
    assert.deepEqual(await client.xDelEx('s', ['1-0', '2-0'], 'ACKED'), [2, 2])
    assert.deepEqual(await client.xDelEx('s', '9-0'), [-1])
    assert.deepEqual(await client.xAckDel('s', 'g', '1-0', 'ACKED'), [1])
    assert.deepEqual(await client.xackdel('s', 'g', 'IDS', 1, '2-0'), [1])
    assert.deepEqual(await client.xdelex('s', 'DELREF', 'IDS', 1, '3-0'), [1])
    assert.deepEqual([await client.xLen('s'), (await client.xPending('s', 'g')).pending], [1, 1])
  })

  it('tells of the server, and its time', { skip }, async (t) => {
    const client = backend.connect(t)
    assert.match(await client.info(), /^redis_version:\d+\.\d+/m)
    assert.match(await client.info('server'), /^# Server\r\n/)
    const [seconds] = await client.time()
    assert.ok(Math.abs(seconds - Date.now() / 1000) < 60)
  })

  it("takes node-redis 4's commandOptions before a blocking read", async (t) => {
    const client = backend.connect(t)
    const isolated = commandOptions({ isolated: true })
    await client.xGroupCreate('s', 'g', '$', { MKSTREAM: true })
    const reads = [
      client.xRead(isolated, { key: 's', id: '$' }, { BLOCK: 0 }),
      client.xReadGroup(isolated, 'g', 'c', [{ key: 's', id: '>' }], { BLOCK: 0 }),
    ]
    const id = await client.xAdd('s', '*', { n: '1' })
    for (const [{ messages }] of await Promise.all(reads)) assert.deepEqual(messages, [{ id, message: { n: '1' } }])
    assert.throws(() => commandOptions({ returnBuffers: true }), { code: 'invalid_option', message: /returnBuffers/ })
  })

  it('waits for an element of a list', async (t) => {
    const options = backend.options()
    const client = backend.connect(t, options)
    const stored = `${options.keyPrefix ?? ''}${a}`
    const popped = client.blPop(commandOptions({ isolated: true }), [b, a], 0)
    await client.rPush(a, ['1', '2', '3'])
    assert.deepEqual(await popped, { key: stored, element: '1' })
    assert.deepEqual(await client.brpop(b, a, 0), [stored, '3'])
    assert.equal(await client.blMove(a, b, 'LEFT', 'LEFT', 0), '2')
    assert.equal(await client.brPop(a, 0.01), null)
  })

  it('refuses a misspelt option', async (t) => {
    const client = backend.connect(t)
    for (const call of [
      client.getEx(a, { ex: 5 }),
      client.copy(a, b, { replace: true }),
      client.zRangeByScore(a, 0, 1, { limit: { offset: 0, count: 1 } }),
      client.eval('return 1', { args: [] }),
    ]) {
      await assert.rejects(call, { code: 'invalid_option', message: /There is no option/ })
    }
  })
})
