// Every command of the memory engine, with random and with spoilt arguments, against a real server.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { Redis } from 'feedwire'
import { createRandom } from '../support/random.mjs'
import { argumentMakers } from './differential/commands.mjs'
import { useEngines } from './differential/engines.mjs'
import { observe, send } from './differential/observe.mjs'

const SEEDS = Number(process.env.FEEDWIRE_SEEDS ?? 3)
const ROUNDS = 6
/** These run more often, since most of the others only read or remove. */
const FILLERS = ['xadd', 'xadd', 'xadd', 'xreadgroup', 'xgroup|create', 'zadd', 'zadd', 'sadd', 'rpush', 'hset', 'set']
const JUNK = ['', 'x', '-1', '0', '1.5', '+1', '01', 'nan', 'inf', '9223372036854775807', '-9223372036854775808']

function spoil({ int, pick }, args) {
  const at = int(args.length)
  return pick([args.toSpliced(at, 1), args.slice(0, at), args.toSpliced(at, 1, pick(JUNK)), [...args, pick(JUNK)]])
}

function shuffled(random, items) {
  const weighed = items.map((item) => [random.float(), item])
  return weighed.sort(([a], [b]) => a - b).map(([, item]) => item)
}

describe('the memory engine, beside a server', () => {
  const engines = useEngines()
  const { both, compare, assertSameContents } = engines

  it('has no command that this test lacks', async () => {
    const tested = [...argumentMakers(createRandom(0)).keys()]
    assert.deepEqual((await send(engines.inMemory, 'COMMAND', 'LIST')).sort(), tested.sort())
  })

  /** Sends each command that the server has, `ROUNDS` times. Gives those that were never accepted. */
  async function sendAll(random, change) {
    const makers = argumentMakers(random)
    const known = await send(engines.onRedis, 'COMMAND', 'LIST')
    const names = [...makers.keys()].filter((name) => known.includes(name))
    const neverAccepted = new Set(names)
    const run = async (name, args) => {
      const [command, subcommand] = name.split('|')
      const words = [command, ...(subcommand ? [subcommand.toUpperCase()] : []), ...args]
      if (isKnownToDiffer(engines.version, words)) return neverAccepted.delete(name)
      if ('reply' in (await compare(...words))) neverAccepted.delete(name)
    }
    const [flushes, others] = [true, false].map((is) => names.filter((name) => name.startsWith('flush') === is))
    for (let round = 0; round < ROUNDS; round++) {
      for (const name of shuffled(random, others)) {
        const filler = random.pick(FILLERS)
        await run(filler, makers.get(filler)())
        await run(name, change(makers.get(name)()))
      }
      await assertSameContents(`round ${round}`)
    }
    for (const name of flushes) await run(name, change(makers.get(name)()))
    await assertSameContents('a flush')
    return [...neverAccepted]
  }

  for (let seed = 1; seed <= SEEDS; seed++) {
    it(`gives the same replies and keeps the same data, with seed ${seed}`, async () => {
      const neverAccepted = await sendAll(createRandom(`commands:${seed}`), (args) => args)
      assert.ok(neverAccepted.length < 8, `little was compared of ${neverAccepted}`)
    })

    it(`refuses spoilt arguments in the same words, with seed ${seed}`, async (t) => {
      if (!engines.isModel) return t.skip('servers differ in what they let pass')
      const random = createRandom(`spoilt:${seed}`)
      await sendAll(random, (args) => spoil(random, args))
    })
  }

  it('keeps ranks right as a sorted set grows to thousands and shrinks to nothing', async () => {
    const { int, pick } = createRandom('ranks')
    const member = () => `m${int(6000)}`
    for (let round = 0; round < 40; round++) {
      if (round < 15) await compare('zadd', 'z', ...Array.from({ length: 400 }, () => [int(500), member()]).flat())
      const [rank, score] = [int(3000), int(500)]
      await compare(pick(['zrank', 'zrevrank']), 'z', member())
      await compare(pick(['zrange', 'zrevrange']), 'z', rank, rank + 40, 'WITHSCORES')
      await compare('zrevrangebyscore', 'z', `(${score}`, '-inf', 'LIMIT', int(100), 40)
      await compare('zcount', 'z', score, '+inf')
      await compare('zremrangebyscore', 'z', score, score + round)
      await compare(pick(['zpopmin', 'zpopmax']), 'z', round * 6)
      if (round === 15) await compare('zscan', 'z', 0, 'COUNT', 300)
    }
    await assertSameContents('the test')
  })

  it('adds decimals as a server does', async () => {
    for (const terms of [
      ['0.1', '0.2'],
      ['10.5', '0.1'],
      ['5.0e3', '2.0e2'],
      ['1.1', '-1.1'],
      ['9007199254740993', '2'],
    ]) {
      await compare('del', 'n', 'h')
      for (const term of terms) {
        await compare('incrbyfloat', 'n', term)
        await compare('hincrbyfloat', 'h', 'n', term)
      }
    }
  })

  it('prints scores as a server does', async (t) => {
    if (engines.version < 702) return t.skip('Redis 7.0 prints 17 digits')
    for (const digits of ['1', '-1.5', '1.234567', '4.6116860184274']) {
      for (let exponent = -12; exponent <= 22; exponent++)
        await compare('zadd', 'z', 0, 'm', `${digits}e${exponent}`, digits + exponent)
    }
    await assertSameContents('the test')
  })

  const collections = {
    SCAN: { key: [], add: (name) => ['SET', name, 1], remove: (name) => ['DEL', name] },
    HSCAN: { key: ['c'], add: (name) => ['HSET', 'c', name, 1], remove: (name) => ['HDEL', 'c', name] },
    SSCAN: { key: ['c'], add: (name) => ['SADD', 'c', name], remove: (name) => ['SREM', 'c', name] },
    ZSCAN: { key: ['c'], add: (name) => ['ZADD', 'c', 1, name], remove: (name) => ['ZREM', 'c', name] },
  }
  for (const [scan, { key, add, remove }] of Object.entries(collections)) {
    it(`gives all that stays throughout a ${scan}, in small pages, while the rest comes and goes`, async () => {
      await both(async (client) => {
        const { int } = createRandom(scan)
        const sendEach = (commands) => Promise.all(commands.map((words) => client.call(...words)))
        const names = (stem, count, number = (at) => at) => Array.from({ length: count }, (_, at) => stem + number(at))
        const unseen = new Set(names('stays', 400))
        await sendEach([...unseen].flatMap((name, at) => [name, `goes${at}`]).map(add))
        let cursor = '0'
        do {
          const [next, items] = await send(client, scan, ...key, cursor, 'COUNT', 20)
          assert.ok(items.length < 200, `a page had ${items.length} items`)
          for (const item of items) unseen.delete(item)
          const some = (stem, count) => names(stem, count, () => int(400))
          await sendEach([...some('goes', 30).map(remove), ...[...some('goes', 5), ...some('stays', 10)].map(add)])
          cursor = next
        } while (cursor !== '0')
        assert.deepEqual([...unseen], [])
      })
    })
  }

  it('empties one database with FLUSHDB, and all with FLUSHALL', async (t) => {
    const stranger = new Redis({ url: 'memory://' })
    t.after(() => stranger.quit())
    await stranger.set('a', '1')
    const outcomes = await both(async (client) => {
      const other = client.duplicate({ db: 3 })
      t.after(() => other.quit())
      await other.set('a', '1')
      await client.call('FLUSHDB')
      const { reply: usage } = await observe(other, ['info', 'keyspace'])
      await client.call('EVAL', "redis.call('FLUSHALL')", 0)
      return [usage, await other.get('a')]
    })
    assert.deepEqual(outcomes, Array(2).fill(['# Keyspace\r\ndb3:keys=1,expires=0\r\n', null]))
    assert.equal(await stranger.get('a'), '1')
  })

  it('wakes a blocked pop when its key is filled', async () => {
    const outcomes = await both(async (client) => {
      const waiting = [
        send(client, 'BLMOVE', 'a', 'b', 'LEFT', 'LEFT', 0),
        send(client, 'BLPOP', 'none', 'b', 0),
        send(client, 'BZPOPMIN', 'z', 0),
      ]
      assert.equal(await send(client, 'BRPOP', 'none', 0.05), null)
      await Promise.all([send(client, 'RPUSH', 'a', 'item'), send(client, 'ZADD', 'z', 1, 'm')])
      return Promise.all(waiting)
    })
    assert.deepEqual(outcomes, Array(2).fill(['item', ['b', 'item'], ['z', 'm', '1']]))
  })

  it('is not held up by a pattern that backtracks, or by a count without end', async () => {
    await compare('sadd', 'a'.repeat(200), 'member')
    await compare('keys', `${'a*'.repeat(50)}b`)
    await assert.rejects(send(engines.inMemory, 'SRANDMEMBER', 'a'.repeat(200), -(2 ** 50)), /out of range/)
  })

  it('refuses a value over 512 MiB', async () => {
    assert.match((await compare('setrange', 'text', 2 ** 29, 'x')).refused, /exceeds maximum allowed size/)
    await assertSameContents('the test')
  })
})

function isKnownToDiffer(version, words) {
  const has = (...wanted) => words.some((word) => wanted.includes(word))
  const [name, key] = words
  // A server adds fractions with 64 bits where the engine has 53, and its LSET wraps a huge index round.
  if (/byfloat|lset/.test(name) && has(...JUNK.slice(-2))) return true
  // Redis does not define a range by member over unequal scores, or the order of a set that SORT leaves unsorted.
  if ((/^z.*lex/.test(name) || has('BYLEX')) && !has('lex')) return true
  if (name === 'zadd' && key === 'lex' && has(...JUNK)) return true
  if (has('BY') && !has('w:*', 'h:*->a')) return true
  if (version < 704 && has('NOVALUES')) return true
  // Redis 7.0 does not create a consumer that reads nothing.
  return version < 702 && has('WITHSCORE', 'GROUPS', 'CONSUMERS', 'CREATECONSUMER')
}
