import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { recordingLogger } from '../support/logger.mjs'

async function setUp(t) {
  const logger = recordingLogger()
  const client = createClient({ url: 'memory://', logger })
  t.after(() => client.close())
  const store = await openFeedStore(client)
  await store.createUser({ id: 'ada', handle: 'ada', data: {}, email: undefined })
  return { store, logger }
}

test('a field that is not stored gives one warning', async (t) => {
  const { store, logger } = await setUp(t)
  for (const id of ['bob', 'eve']) {
    await store.createUser({ id, handle: id, email: 'a@example.com' })
    await store.publish({ id, authorId: id, body: 'hello', data: 1, ttl: '1h', createdAt: 5 })
  }
  assert.equal(logger.warnings.length, 2)
  assert.match(logger.warnings[0], /createUser ignores the field "email".* in data/)
  assert.match(logger.warnings[1], /publish ignores the field "createdAt".* second argument/)
})

test('a limit that is cut gives one warning', async (t) => {
  const { store, logger } = await setUp(t)
  await store.feed('ada', { limit: 100 })
  await store.following('ada', { limit: 500 })
  assert.deepEqual(logger.warnings, [])
  for (const limit of [101, 500]) await store.feed('ada', { limit })
  await logger.told(/at most 100 posts/)
  assert.equal(logger.warnings.length, 1)
})
