import assert from 'node:assert/strict'
import { keepInFlight } from '../lib/work.mjs'

const AUTHORS = 1000
const [IMPORT, TENTH, PUBLISH] = ['import', 'import of 100,000', 'publish, 64 in flight']
const START = Date.UTC(2020, 0, 1)

const open = async (url) => (await import('feedwire')).openFeedStore(url)

/** Neighbours have different authors, as in a table that is read by time. That is the slower order for an import. */
const postAt = (n) => ({ id: `p${n}`, authorId: `u${n % AUTHORS}`, body: 'A sample line of text for the feed' })

function* rowsOf(count) {
  for (let n = 0; n < count; n++) yield { type: 'post', ...postAt(n), createdAt: START + n }
}

/** A contender that stores `countOf(workload)` posts by `write`. */
function storing(write, countOf = ({ count }) => count) {
  return async ({ url }) => {
    const store = await open(url)
    async function run(workload) {
      let peak = 0
      const sample = () => {
        peak = Math.max(peak, process.memoryUsage.rss())
      }
      const timer = setInterval(sample, 10)
      await write(store, countOf(workload)).finally(() => clearInterval(timer))
      sample()
      return { count: countOf(workload), peakMiB: peak / 2 ** 20 }
    }
    return { run, close: () => store.close() }
  }
}

const byImport = (store, count) => store.import(rowsOf(count))
const byPublish = (store, count) => keepInFlight({ count, inFlight: 64 }, (n) => store.publish(postAt(n), START + n))

async function reset({ server }) {
  await server.cli('FLUSHALL')
  const store = await open(server.url)
  await store.import(Array.from({ length: AUTHORS }, (_, n) => ({ type: 'user', id: `u${n}`, handle: `u${n}` })))
  await server.cli('SET', 'keys-before', await server.cli('DBSIZE'))
  await store.close()
}

async function verify({ server, outcome: { count } }) {
  const store = await open(server.url)
  const last = { ...postAt(count - 1), createdAt: START + count - 1 }
  assert.deepEqual(await store.feed(last.authorId, { includeOwn: true, limit: 1 }).finally(() => store.close()), [last])
  // A key for each post and each timeline, the index of authors, the list of all posts, and the one that holds this number.
  const added = (await server.cli('DBSIZE')) - Number(await server.cli('GET', 'keys-before'))
  assert.equal(added, count + Math.min(count, AUTHORS) + 3)
}

/** @type {import('../lib/scenario.mjs').Scenario} */
export default {
  title: 'store 1,000,000 posts by 1,000 authors, with their dates',
  unit: 'post',
  among: [IMPORT, PUBLISH],
  baseline: PUBLISH,
  target: 3,
  also: [
    {
      title: 'memory of an import of 1,000,000 posts from a generator',
      metric: { label: 'peak resident MiB', better: 'lower', of: ({ outcome }) => outcome.peakMiB },
      among: [IMPORT, TENTH],
      baseline: TENTH,
      target: 1 / 1.2,
    },
  ],
  rounds: 1,
  warmUp: 0.02,
  workload: ({ quick }) => ({ count: quick ? 2000 : 1_000_000 }),
  contenders: {
    [IMPORT]: storing(byImport),
    [TENTH]: storing(byImport, ({ count }) => count / 10),
    [PUBLISH]: storing(byPublish),
  },
  reset,
  verify,
}
