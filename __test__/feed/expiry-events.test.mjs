import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'

it('gives the event of an expired post its own time in a jump of the clock, and trims it in turn', async (t) => {
  const client = createClient('memory://')
  t.after(() => client.close())
  const store = await openFeedStore(client, { events: 'events' })
  await store.createUser({ id: 'ann', handle: 'ann' })
  for (const ttl of ['1h', '50d']) await store.publish({ id: ttl, authorId: 'ann', body: 'Hello', ttl })

  await client.advanceTime('60d')
  const left = (await client.xRange('events', '-', '+')).map(({ message }) => [message.type, message.postId])
  assert.deepEqual(left, [['post.deleted', '50d']])
})
