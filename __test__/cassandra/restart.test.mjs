import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openFeedStore } from 'feedwire'
import { startCassandra } from '../support/cassandra-server.mjs'
import { recordingLogger } from '../support/logger.mjs'
import { until } from '../support/wait.mjs'

test('a store outlives a restart of its server, and logs the outage', async (t) => {
  const server = await startCassandra()
  t.after(() => server.stop())
  const logger = recordingLogger()
  const store = await openFeedStore(server.url, { cassandra: { requestTimeout: '1m', logger } })
  t.after(() => store.close())
  for (const id of ['ada', 'bob']) await store.createUser({ id, handle: id })
  await store.follow('bob', 'ada')
  const first = await store.publish({ authorId: 'ada', body: 'before' })
  assert.deepEqual(logger.errors, [])

  await server.shutDown()
  await assert.rejects(store.feed('bob'), { name: 'StoreError', code: 'connection_failed', retryable: true })
  await assert.rejects(store.publish({ authorId: 'ada', body: 'lost' }), { code: 'connection_failed' })

  const logged = (pattern) => until(() => logger.errors.some((line) => pattern.test(line)), { timeout: 60_000 })
  const report = [new RegExp(`cassandra_node: .*127.0.0.1:${server.port}`), /cassandra_clock: .*Cannot reach/]
  await Promise.all(report.map(logged))

  await server.restart()
  const read = () => store.feed('bob').catch((error) => assert.ok(error.retryable, error))
  assert.deepEqual(await until(read, { timeout: 120_000, interval: 100 }), [first])
  const second = await store.publish({ authorId: 'ada', body: 'after' })
  assert.deepEqual(await store.feed('bob'), [second, first])
})
