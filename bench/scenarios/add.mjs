import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { isDeepStrictEqual, promisify } from 'node:util'
import { tool } from '../../scripts/lib/tools.mjs'
import { openFeedwire, openGlide, openIoredis, openNodeRedis } from '../lib/clients.mjs'
import { fieldList, flattened, messageKinds } from '../lib/messages.mjs'
import { keepInFlight } from '../lib/work.mjs'

const STREAM = 'events'

const adding = (add, close) => ({ run: (workload) => keepInFlight(workload, add), close })

const contenders = {
  async feedwire({ url, workload }) {
    const client = await openFeedwire(url)
    const producer = client.createProducer()
    const { make } = messageKinds[workload.kind]
    return adding(
      (index) => producer.add(STREAM, make(index)),
      () => client.close(),
    )
  },

  async 'node-redis'({ url, workload }) {
    const client = await openNodeRedis(url)
    const make = flattened(messageKinds[workload.kind])
    return adding(
      (index) => client.xAdd(STREAM, '*', make(index)),
      () => client.close(),
    )
  },

  async ioredis({ url, workload }) {
    const client = await openIoredis(url, { enableAutoPipelining: workload.inFlight > 1 })
    const make = flattened(messageKinds[workload.kind])
    return adding(
      (index) => client.xadd(STREAM, '*', ...fieldList(make(index))),
      () => client.quit(),
    )
  },

  async GLIDE({ url, workload }) {
    const client = await openGlide(url)
    const make = flattened(messageKinds[workload.kind])
    return adding(
      (index) => client.xadd(STREAM, Object.entries(make(index))),
      () => client.close(),
    )
  },
}

/** The server's limit: a C program that sends one fixed message. */
function redisBenchmark() {
  const program = tool('redis-server', 'redis-benchmark')
  const contender = async ({ url }) => ({
    async run({ count }) {
      const command = ['XADD', STREAM, '*', ...fieldList(messageKinds.small.make(count - 1))]
      await promisify(execFile)(program, ['-u', url, '-q', '-c', '1', '-P', '128', '-n', String(count), ...command])
    },
    close() {},
  })
  return { 'redis-benchmark': contender }
}

/** @returns {import('../lib/scenario.mjs').Scenario} */
function scenario({ kind, count, inFlight, more, ...rest }) {
  return {
    title: `add, ${inFlight === 1 ? 'one awaited at a time' : `${inFlight} in flight`}: ${messageKinds[kind].label}`,
    unit: 'entry',
    baseline: ['node-redis', 'ioredis', 'GLIDE'],
    workload: ({ quick }) => ({ kind, inFlight, count: quick ? 256 : count }),
    contenders: { ...contenders, ...more },
    reset: ({ server }) => server.cli('DEL', STREAM),

    /** The stream has as many entries as there were calls, and the last call's fields are among the last in flight. */
    async verify({ server, workload }) {
      const expected = fieldList(flattened(messageKinds[kind])(workload.count - 1)).map(String)
      // GLIDE does not keep concurrent calls in order.
      const last = await server.cli('XREVRANGE', STREAM, '+', '-', 'COUNT', inFlight)
      assert.ok(last.some(([, fields]) => isDeepStrictEqual(fields.slice(0, expected.length), expected)))
      assert.equal(await server.cli('XLEN', STREAM), workload.count)
      return workload.count
    },
    ...rest,
  }
}

export default [
  scenario({ kind: 'small', count: 256_000, inFlight: 512, more: redisBenchmark(), target: 2 }),
  scenario({ kind: 'small', count: 8000, inFlight: 1, baseline: 'node-redis', target: 0.85 }),
  scenario({ kind: 'nested', count: 30_000, inFlight: 512 }),
  scenario({ kind: 'unicode', count: 60_000, inFlight: 512 }),
  scenario({ kind: 'bytes', count: 2000, inFlight: 64 }),
]
