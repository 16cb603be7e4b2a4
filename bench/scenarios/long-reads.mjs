import assert from 'node:assert/strict'
import { fillTimelines } from '../../__test__/support/feed-backlog.mjs'

const PLAIN = '200 followees'
const TIED = 'page 2 of 2,500 followees whose posts share a time'

/** Each contender reads one page of its own data. */
const CROWDS = {
  '200,000 expired posts by one author': { authors: 1, each: 200_020, livingEvery: 10_001 },
  '200,000 expired posts by 2,000 authors': { authors: 2000, each: 100, livingEvery: 10_001 },
  [TIED]: { authors: 2500, each: 4, livingEvery: 1, isTied: true },
  [PLAIN]: { authors: 200, each: 20, livingEvery: 1 },
}

function reading(name) {
  return async ({ url }) => {
    const { createClient, openFeedStore } = await import('feedwire')
    const client = createClient(url)
    async function run() {
      // A store for each run, so that no clearing goes on into the next.
      const store = await openFeedStore(client)
      const before = name === TIED ? (await store.feed('reader')).at(-1) : undefined
      await client.sendCommand(['SLOWLOG', 'RESET'])
      const startedAt = performance.now()
      const page = await store.feed('reader', { before })
      const ms = performance.now() - startedAt
      await store.close()
      const slow = await client.sendCommand(['SLOWLOG', 'GET', '-1'])
      return { ms, longestMs: Math.max(...slow.map(([, , micros]) => micros)) / 1000, ids: page.map(({ id }) => id) }
    }
    return { run, close: () => client.close() }
  }
}

const millis = (figure) => ({ label: 'ms', better: 'lower', of: ({ outcome }) => outcome[figure] })

let expected

/** @type {import('../lib/scenario.mjs').Scenario} */
export default {
  title: 'a feed page that is hard to reach',
  unit: 'page',
  metric: millis('ms'),
  limit: 2000,
  also: [{ title: 'the longest script of such a page', metric: millis('longestMs'), limit: 50 }],
  rounds: 2,
  workload: ({ quick }) => ({ count: 1, quick }),
  contenders: Object.fromEntries(Object.keys(CROWDS).map((name) => [name, reading(name)])),

  async reset({ server, workload: { quick }, contender }) {
    await server.cli('FLUSHALL')
    await server.cli('CONFIG', 'SET', 'slowlog-log-slower-than', 50, 'slowlog-max-len', 100_000)
    const crowd = CROWDS[contender]
    const small = quick && { authors: Math.min(crowd.authors, 50), each: Math.min(crowd.each, 100) }
    const living = await fillTimelines(server, { ...crowd, ...small })
    expected = living.slice(contender === TIED ? 20 : 0).slice(0, 20)
  },

  verify({ outcome }) {
    assert.deepEqual(
      outcome.ids,
      expected.map(({ id }) => id),
    )
    return true
  },
}
