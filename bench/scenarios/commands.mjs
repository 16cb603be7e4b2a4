// The peers' own calls, unchanged, on each library.
import assert from 'node:assert/strict'
import { openFeedwire, openIoredis, openNodeRedis } from '../lib/clients.mjs'
import { fieldList, messageKinds } from '../lib/messages.mjs'
import { keepInFlight } from '../lib/work.mjs'

const STREAM = 'events'
const { make, label } = messageKinds.small

const xAdd = (client, index) => client.xAdd(STREAM, '*', make(index))
const xadd = (client, index) => client.xadd(STREAM, '*', ...fieldList(make(index)))

function contender(open, add) {
  return async ({ url }) => {
    const client = await open(url)
    return { run: (workload) => keepInFlight(workload, (index) => add(client, index)), close: () => client.quit() }
  }
}

/** @type {import('../lib/scenario.mjs').Scenario} */
const bulk = {
  title: `the peers’ own \`xAdd\` and \`xadd\`, 512 in flight: ${label}`,
  unit: 'entry',
  baseline: ['node-redis', 'ioredis'],
  workload: ({ quick }) => ({ inFlight: 512, count: quick ? 256 : 128_000 }),
  contenders: {
    feedwire: contender(openFeedwire, xAdd),
    'feedwire’s xadd': contender(openFeedwire, xadd),
    'node-redis': contender(openNodeRedis, xAdd),
    ioredis: contender(openIoredis, xadd),
  },
  reset: ({ server }) => server.cli('DEL', STREAM),

  /** The stream has as many entries as there were calls, and ends with the last call's fields. */
  async verify({ server, workload }) {
    const [[, fields]] = await server.cli('XREVRANGE', STREAM, '+', '-', 'COUNT', 1)
    assert.deepEqual(fields, fieldList(make(workload.count - 1)))
    assert.equal(await server.cli('XLEN', STREAM), workload.count)
    return workload.count
  },
  target: 1,
  rounds: 3,
}

const transaction = (client) => client.multi().incr('count').set('last', 'done').exec()

/** @type {import('../lib/scenario.mjs').Scenario} */
const transactions = {
  title: '`multi()` of two commands, 64 in flight',
  unit: 'transaction',
  baseline: ['node-redis', 'ioredis'],
  workload: ({ quick }) => ({ inFlight: 64, count: quick ? 256 : 32_000 }),
  contenders: {
    feedwire: contender(openFeedwire, transaction),
    'node-redis': contender(openNodeRedis, transaction),
    ioredis: contender(openIoredis, transaction),
  },
  reset: ({ server }) => server.cli('DEL', 'count'),

  async verify({ server, workload }) {
    assert.equal(Number(await server.cli('GET', 'count')), workload.count)
    return workload.count
  },
  target: 1,
  rounds: 3,
}

export default [bulk, transactions]
