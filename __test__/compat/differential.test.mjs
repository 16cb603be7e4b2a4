// The same random calls go through a peer, through feedwire on Redis and through feedwire in memory.
import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { inspect } from 'node:util'
import { createClient, Redis } from 'feedwire'
import { Redis as Ioredis } from 'ioredis'
import { createClient as createNodeRedis } from 'redis'
import { createRandom } from '../support/random.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { ioredisCalls, nodeRedisCalls } from './differential/calls.mjs'
import { comparable, outcomeOf, refusal } from './differential/outcomes.mjs'

const SEEDS = Number(process.env.FEEDWIRE_SEEDS ?? 6)
const CALLS = 300

const spellings = {
  'node-redis': {
    calls: nodeRedisCalls,
    ours: createClient,
    theirs: (options) => createNodeRedis(options).connect(),
    repliesOf: (exec) => exec.catch((error) => error.replies ?? Promise.reject(error)),
  },
  ioredis: {
    calls: ioredisCalls,
    ours: (options) => new Redis(options),
    theirs: ({ url, ...options }) => new Ioredis(url, options),
    repliesOf: async (exec) => (await exec).map(([error, reply]) => error ?? reply),
  },
}

/** Memory follows later servers: Redis 7.0 does not create a consumer that reads nothing. */
let comparesMemory

describe('random calls', () => {
  let server
  before(async () => {
    server = await startRedis()
    comparesMemory = !(await server.cli('INFO', 'server')).includes('redis_version:7.0.')
  })
  after(() => server?.stop())

  async function open(t, { ours, theirs }, keyPrefix) {
    await server.cli('FLUSHALL')
    const prefix = keyPrefix ? { keyPrefix } : {}
    const clients = {
      peer: await theirs({ url: `${server.url}/1`, ...prefix }),
      onRedis: ours({ url: `${server.url}/2`, ...prefix }),
      inMemory: ours({ url: 'memory://', ...prefix }),
    }
    t.after(() => Promise.all(Object.values(clients).map((client) => client.quit())))
    return clients
  }

  for (const [name, spelling] of Object.entries(spellings)) {
    for (let seed = 1; seed <= SEEDS; seed++) {
      // Only ioredis puts its prefix before the patterns of SORT.
      const keyPrefix = name === 'ioredis' && seed % 2 === 0 ? 'app:' : undefined

      it(`get ${name}'s replies, with seed ${seed}`, async (t) => {
        const { peer, onRedis, inMemory } = await open(t, spelling, keyPrefix)
        const random = createRandom(`${name}:${seed}`)
        const makers = spelling.calls(random)
        let refused = 0
        for (let step = 0; step < CALLS; step++) {
          const call = random.pick(makers)()
          const [expected, ...actual] = await Promise.all([peer, onRedis, inMemory].map((c) => outcomeOf(c, call)))
          assertSame(call, expected, actual, `step ${step}`)
          if (expected instanceof Error) refused++
        }
        assert.ok(refused < CALLS / 2, `${refused} calls were refused, so little was compared`)
      })
    }

    it(`get ${name}'s replies in transactions`, async (t) => {
      const { peer, onRedis, inMemory } = await open(t, spelling)
      const random = createRandom(`${name}:multi`)
      const makers = spelling.calls(random)
      for (let round = 0; round < 30; round++) {
        // ioredis gives text for these inside a transaction.
        const calls = Array.from({ length: 10 }, () => random.pick(makers)()).filter(([m]) => !/Buffer$|^call$/.test(m))
        const run = (client) =>
          calls.reduce((batch, [method, ...args]) => batch[method](...args), client.multi()).exec()
        const [expected, ...actual] = await Promise.all(
          [peer, onRedis, inMemory].map((c) => spelling.repliesOf(run(c))),
        )
        for (const [at, call] of calls.entries()) {
          assertSame(
            call,
            expected[at],
            actual.map((replies) => replies[at]),
            `round ${round}`,
          )
        }
      }
    })
  }
})

function assertSame(call, expected, [onRedis, inMemory], when) {
  for (const [where, actual] of Object.entries(comparesMemory ? { onRedis, inMemory } : { onRedis })) {
    const [ours, theirs] = [actual, expected].map((outcome) =>
      outcome instanceof Error ? refusal(outcome) : comparable(call, outcome, where === 'inMemory'),
    )
    const [shownCall, shownOurs, shownTheirs] = [call, ours, theirs].map((value) =>
      inspect(value, { depth: 9, breakLength: 400, compact: 9 }),
    )
    assert.deepEqual(ours, theirs, `${when}, ${where}: ${shownCall}\ngave ${shownOurs}\nnot  ${shownTheirs}`)
  }
}
