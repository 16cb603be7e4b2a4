// A large store migrates in short scripts. FEEDWIRE_POSTS sets its size.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openFeedStore } from 'feedwire'
import { idsOf } from '../support/feed-stores.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { fillOldStore, ROOT } from './support/old-feed.mjs'

const POSTS = Number(process.env.FEEDWIRE_POSTS ?? 100_000)

test('a large store migrates whole, and no script does more than a small part', async (t) => {
  const server = await startRedis()
  t.after(() => server.stop())
  await server.cli('HSET', 'feed:format', 'version', 3, 'shards', 1)
  await fillOldStore(server, { authors: 20, each: POSTS / 20, likedEvery: 10 })
  await server.cli('CONFIG', 'SET', 'slowlog-log-slower-than', 5000, 'slowlog-max-len', 100_000)
  await server.cli('CONFIG', 'RESETSTAT')
  await server.cli('SLOWLOG', 'RESET')

  const store = await openFeedStore(server.url)
  t.after(() => store.close())
  const [, scripts, micros] = (await server.cli('INFO', 'commandstats')).match(/cmdstat_evalsha:calls=(\d+),usec=(\d+)/)
  const times = (await server.cli('SLOWLOG', 'GET', -1)).map((entry) => Number(entry[2]) / 1000).sort((a, b) => b - a)
  t.diagnostic(
    `${scripts} scripts in ${Math.round(micros / 1000)} ms, of which the longest took ${times.slice(0, 5)} ms`,
  )
  assert.ok(scripts > POSTS / 200)

  assert.equal(await server.cli('ZCARD', `${ROOT}all-posts`), POSTS)
  assert.equal(await server.cli('ZCARD', `${ROOT}reacted:reader`), POSTS / 10)
  assert.deepEqual(idsOf(await store.feed('reader', { limit: 2 })), [`p${POSTS - 1}`, `p${POSTS - 2}`])
  assert.deepEqual((await store.as('reader').post('p10')).viewer.reactions, ['like'])
})
