// Random calls, in each spelling, over few enough keys and ids that they meet. A call is `[method, ...args]`.

/** A function for each kind of argument. */
export function vocabulary({ int, pick, chance }) {
  const some = (make, most = 3) => Array.from({ length: int(1, most) }, make)
  const anyKey = () => pick(['s1', 's2', 'text', 'w:a', 'w:b', 'h:a', 'h:b', 'set', 'list', 'zset', 'missing'])
  // Now and then, a key of another type.
  const key = (...names) => (chance(0.04) ? anyKey() : pick(names))
  const id = () => (chance(0.02) ? 'bad' : pick([`${int(0, 12)}-${int(0, 2)}`, `${int(0, 12)}`]))
  let clock = 0
  return {
    int,
    pick,
    some,
    anyKey,
    key,
    id,
    oneOrSome: (make) => (chance(0.5) ? make() : some(make)),
    maybe: (value) => (chance(0.4) ? value : undefined),
    words: (...words) => (chance(0.4) ? words : []),
    stream: () => key('s1', 's1', 's2'),
    text: () => key('text', 'w:a', 'w:b'),
    hash: () => key('h:a', 'h:b'),
    newId: () => (chance(0.1) ? id() : `${Math.floor(clock++ / 4)}-*`),
    from: () => pick(['-', '-', id(), `(${id()}`]),
    to: () => pick(['+', '+', id(), `(${id()}`]),
    group: () => pick(['g1', 'g1', 'g1', 'streams']),
    consumer: () => pick(['c1', 'block']),
    member: () => pick(['a', 'b', 'c', '1', '2', '10']),
    // Not the empty string, which only some servers take as a SORT weight.
    value: () => pick(['1', '2.5', '-3', 'x', 'é😀', '\ufeffbom', Buffer.from([0xff, 0, 0x41])]),
    score: () => pick([int(-3, 3), int(0, 8) / 4, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]),
    bound: () => pick(['-inf', '+inf', int(-3, 3), `(${int(-3, 3)}`]),
    idle: () => pick([0, 0, 0, 3_600_000]),
  }
}

export function nodeRedisCalls(random) {
  const v = vocabulary(random)
  const { int, pick, some, oneOrSome, maybe, key, stream, group, consumer, id, member, value, hash } = v
  const message = () => Object.fromEntries(some(() => [member(), value()]))
  const trim = () =>
    pick([
      ['MAXLEN', int(4, 20)],
      ['MINID', `${int(0, 4)}`],
    ])
  const addOptions = ([strategy, threshold]) => maybe({ TRIM: { strategy, threshold, strategyModifier: maybe('=') } })
  const streams = (start) => pick([{ key: stream(), id: start() }, ['s1', 's2'].map((key) => ({ key, id: start() }))])
  const count = () => maybe({ COUNT: int(0, 3) })
  const limit = () => maybe({ offset: int(-1, 2), count: int(-1, 3) })
  const claim = () => [stream(), group(), consumer(), v.idle()]
  const claimOptions = () => ({ RETRYCOUNT: maybe(7), FORCE: maybe(true), IDLE: maybe(5), LASTID: maybe(id()) })
  const zRange = () =>
    pick([
      [int(-4, 3), int(-4, 5), { REV: maybe(true) }],
      [v.bound(), v.bound(), { BY: 'SCORE', REV: maybe(true), LIMIT: limit() }],
    ])
  const sorting = () => ({
    ...pick([{}, { ALPHA: true }, { BY: 'w:*' }, { BY: 'h:*->a' }]),
    GET: maybe(oneOrSome(() => pick(['#', 'w:*', 'h:*->b']))),
    DIRECTION: maybe('DESC'),
    LIMIT: limit(),
  })
  return [
    ...Array(6).fill(() => ['xAdd', stream(), v.newId(), message(), addOptions(trim())]),
    () => ['xAddNoMkStream', stream(), v.newId(), message()],
    () => ['xLen', stream()],
    () => ['xRange', stream(), v.from(), v.to(), count()],
    () => ['xRevRange', stream(), v.to(), v.from(), count()],
    () => ['xRead', streams(() => pick([id(), '$'])), { ...count(), BLOCK: maybe(1) }],
    ...Array(4).fill(() => {
      const options = { ...count(), NOACK: random.chance(0.1) }
      return ['xReadGroup', group(), consumer(), streams(() => pick(['>', '>', id()])), options]
    }),
    () => ['xAck', stream(), group(), oneOrSome(id)],
    () => ['xPending', stream(), group()],
    () => [
      'xPendingRange',
      stream(),
      group(),
      v.from(),
      v.to(),
      int(0, 9),
      { IDLE: maybe(v.idle()), consumer: maybe(consumer()) },
    ],
    () => [pick(['xClaim', 'xClaimJustId']), ...claim(), oneOrSome(id), claimOptions()],
    () => [pick(['xAutoClaim', 'xAutoClaimJustId']), ...claim(), v.from(), maybe({ COUNT: int(1, 3) })],
    () => ['xDel', stream(), oneOrSome(id)],
    () => ['xTrim', stream(), ...trim()],
    ...Array(2).fill(() => ['xGroupCreate', stream(), group(), pick(['0', '$', id()]), { MKSTREAM: maybe(true) }]),
    () =>
      pick([
        ['xGroupSetId', stream(), group(), pick(['$', id()])],
        ['xGroupDestroy', 's2', group()],
      ]),
    () => [pick(['xGroupCreateConsumer', 'xGroupDelConsumer']), stream(), group(), consumer()],
    () => [pick(['xInfoStream', 'xInfoGroups']), stream()],
    () => ['xInfoConsumers', stream(), group()],
    () => ['ping', maybe('hello')],
    () => ['get', v.text()],
    () => {
      const expiry = pick([
        {},
        { EX: 900 },
        { PX: 0 },
        { KEEPTTL: true },
        { expiration: { type: 'PX', value: 900_000 } },
      ])
      return [
        'set',
        v.text(),
        value(),
        { ...expiry, ...pick([{}, { NX: true }, { condition: 'XX' }]), GET: maybe(true) },
      ]
    },
    () => [pick(['del', 'exists', 'exists']), oneOrSome(v.anyKey)],
    () => ['expire', v.anyKey(), pick([900, 900, -1]), maybe(pick(['NX', 'XX']))],
    () => ['pExpire', v.anyKey(), 900_000],
    () => ['pTTL', v.anyKey()],
    () => [
      'hSet',
      hash(),
      ...pick([
        [member(), int(9)],
        [message()],
        [new Map([[member(), value()]])],
        [
          [
            ['a', '1'],
            ['b', 2],
          ],
        ],
      ]),
    ],
    () => ['hGet', hash(), member()],
    () => [pick(['hmGet', 'hDel']), hash(), oneOrSome(member)],
    () => ['hGetAll', hash()],
    () => [pick(['sAdd', 'sAdd', 'sRem']), key('set'), oneOrSome(member)],
    () => ['sMembers', key('set')],
    () => ['rPush', key('list'), oneOrSome(member)],
    () => ['lRange', key('list'), int(-5, 4), int(-5, 6)],
    ...Array(2).fill(() => {
      const options = { condition: maybe(pick(['NX', 'XX'])), comparison: maybe(pick(['LT', 'GT'])), CH: maybe(true) }
      return ['zAdd', key('zset'), oneOrSome(() => ({ score: v.score(), value: member() })), maybe(options)]
    }),
    () => ['zRem', key('zset'), oneOrSome(member)],
    () => ['zCard', key('zset')],
    () => [pick(['zRange', 'zRangeWithScores']), key('zset'), ...zRange()],
    () => ['sort', key('set', 'list', 'zset'), sorting()],
    () => ['sortStore', key('set', 'zset'), 'list', { ...sorting(), GET: maybe('#') }],
  ]
}

export function ioredisCalls(random) {
  const v = vocabulary(random)
  const { int, pick, some, oneOrSome, words, key, stream, group, consumer, id, member, value, hash } = v
  const fields = () => some(() => [member(), value()]).flat()
  const trim = () =>
    pick([
      ['MAXLEN', ...words('='), int(-1, 20)],
      ['minid', int(0, 4), ...pick([[], [], ['LIMIT', 2]])],
    ])
  const streams = (start) =>
    pick([
      [stream(), start()],
      ['s1', 's2', start(), start()],
    ])
  const count = () => words('COUNT', int(0, 3))
  const limit = () => words('LIMIT', int(-1, 2), int(-1, 3))
  const claim = () => [stream(), group(), consumer(), v.idle()]
  const bytes = (name) => pick([name, name, `${name}Buffer`])
  return [
    ...Array(6).fill(() => ['xadd', stream(), ...words(...trim()), v.newId(), ...fields()]),
    () => ['xadd', stream(), 'NOMKSTREAM', v.newId(), [...fields(), ...words('odd')]],
    () => ['xlen', stream()],
    () => [bytes('xrange'), stream(), v.from(), v.to(), ...count()],
    () => ['xrevrange', stream(), v.to(), v.from(), ...count()],
    () => [
      bytes('xread'),
      ...count(),
      ...words('BLOCK', pick([1, 1, -1])),
      'STREAMS',
      ...streams(() => pick([id(), '$'])),
    ],
    ...Array(4).fill(() => {
      const options = [...count(), ...pick([[], [], ['BLOCK', 1], ['NOACK']])]
      return [
        'xreadgroup',
        'GROUP',
        group(),
        consumer(),
        ...options,
        'STREAMS',
        ...streams(() => pick(['>', '>', id()])),
      ]
    }),
    () => ['xack', stream(), group(), ...some(id)],
    () => ['xpending', stream(), group()],
    () => [
      'xpending',
      stream(),
      group(),
      ...words('IDLE', v.idle()),
      v.from(),
      v.to(),
      int(-1, 9),
      ...words(consumer()),
    ],
    () => ['xclaim', ...claim(), ...some(id), ...words('FORCE'), ...words('JUSTID'), ...words('RETRYCOUNT', 7)],
    () => ['xautoclaim', ...claim(), v.from(), ...count(), ...words('JUSTID')],
    () => ['xdel', stream(), ...some(id)],
    () => ['xtrim', stream(), ...trim()],
    ...Array(2).fill(() => ['xgroup', 'CREATE', stream(), group(), pick([0, '$', id()]), ...words('MKSTREAM')]),
    () => [
      'xgroup',
      ...pick([
        ['SETID', stream(), group(), pick(['$', id()])],
        ['DESTROY', 's2', group()],
      ]),
    ],
    () => ['xgroup', pick(['CREATECONSUMER', 'delconsumer']), stream(), group(), consumer()],
    () => [
      'xinfo',
      ...pick([
        ['STREAM', stream()],
        ['GROUPS', stream()],
        ['CONSUMERS', stream(), group()],
      ]),
    ],
    () => ['ping', ...words('hello')],
    () => [bytes('get'), v.text()],
    () => [
      'set',
      v.text(),
      value(),
      ...words(pick(['EX', 'px']), pick([900_000, 0, 'soon'])),
      ...words(pick(['NX', 'XX', 'GET', 'KEEPTTL'])),
    ],
    () => [pick(['del', 'exists', 'exists']), oneOrSome(v.anyKey)],
    () => [pick(['expire', 'pexpire']), v.anyKey(), pick([900_000, '900000', -1]), ...words(pick(['NX', 'XX', 'NO']))],
    () => ['pttl', v.anyKey()],
    () => [
      'hset',
      hash(),
      ...pick([fields(), [{ a: int(9), b: value() }], [new Map([[member(), value()]])], ['a', 1, 'b']]),
    ],
    () => ['hget', hash(), member()],
    () => [pick(['hmget', 'hdel']), hash(), ...some(member)],
    () => [bytes('hgetall'), hash()],
    () => [pick(['sadd', 'sadd', 'srem']), key('set'), oneOrSome(member)],
    () => ['smembers', key('set')],
    () => ['rpush', key('list'), ...some(member)],
    () => ['lrange', key('list'), int(-5, 4), int(-5, 6)],
    ...Array(2).fill(() => {
      const flags = [...words(pick(['NX', 'XX'])), ...words(pick(['GT', 'LT', 'CH', 'INCR']))]
      return ['zadd', key('zset'), ...flags, ...some(() => [v.score(), member()], 2).flat()]
    }),
    () => ['zrem', key('zset'), ...some(member)],
    () => ['zcard', key('zset')],
    () => {
      const range = pick([
        [int(-4, 3), int(-4, 5)],
        [v.bound(), v.bound(), 'BYSCORE', ...limit()],
      ])
      return ['zrange', key('zset'), ...range, ...words('REV'), ...words('WITHSCORES')]
    },
    () => {
      const order = pick([[], ['ALPHA'], ['BY', 'w:*'], ['BY', 'h:*->a']])
      const gets = [...words('GET', '#'), ...words('GET', pick(['w:*', 'h:*->b']))]
      return ['sort', key('set', 'list', 'zset'), ...order, ...gets, ...limit(), ...words('DESC')]
    },
    () => ['call', pick(['get', 'xlen', 'zcard']), v.anyKey()],
  ]
}
