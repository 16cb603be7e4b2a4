// What the badge and live cost a server, by its own counts.
import assert from 'node:assert/strict'
import { after, before, it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { useShards } from '../support/feed-events.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { numbered, say } from '../support/viewers.mjs'
import { WRITE_REFUSALS } from '../support/write-refusals.mjs'

let server
before(async () => {
  server = await startRedis()
})
after(() => server.stop())

async function open(t, users, { isSharded } = {}) {
  await server.cli('FLUSHALL')
  if (isSharded) await useShards(server)
  const client = createClient(server.url, { logger: false })
  t.after(() => client.close())
  const store = await openFeedStore(client, { events: 'events' })
  await store.import(users.map((id) => ({ type: 'user', id, handle: id })))
  return store
}

/** How often the server ran the commands whose names match while `work` ran. */
async function calls(names, work) {
  await server.cli('CONFIG', 'RESETSTAT')
  await work()
  const counts = (await server.cli('INFO', 'commandstats')).matchAll(new RegExp(`cmdstat_${names}:calls=(\\d+)`, 'g'))
  return [...counts].reduce((sum, [, count]) => sum + Number(count), 0)
}

it('reads no post for the badge, also after changes that do not concern the inbox', async (t) => {
  const fans = numbered('u', 50)
  const store = await open(t, ['ann', 'ben', 'cat', ...fans])
  await say(store.as('ann'), 'p')
  await Promise.all(fans.map((id) => say(store.as(id), id, { replyTo: 'p' })))
  const postsRead = () => calls('get', async () => assert.equal(await store.as('ann').unreadCount(), 50))
  await store.as('ben').block('cat')
  assert.equal(await postsRead(), 0)
  await store.as(fans[0]).block('cat')
  assert.ok((await postsRead()) >= 50)
  assert.equal(await postsRead(), 0)
})

it('counts a stale badge on a server that takes no writes', async (t) => {
  const store = await open(t, ['ann', 'ben'])
  await say(store.as('ben'), 'p', { mentions: ['ann'] })
  for (const [n, refuse] of Object.values(WRITE_REFUSALS).entries()) {
    await store.as('ben').setPrivate(n % 2 === 0)
    const accept = await refuse(server)
    const unread = await store.as('ann').unreadCount().finally(accept)
    assert.equal(unread, n % 2)
  }
})

for (const reposters of [0, 110]) {
  it(`judges a repost for many subscribers at once, after ${reposters} others`, async (t) => {
    const [fans, others] = [numbered('u', 300), numbered('o', reposters)]
    const store = await open(t, ['star', 'other', ...fans, ...others], { isSharded: true })
    await say(store.as('other'), 'p', { mentions: [fans[2]] })
    await store.import([
      ...fans.map((followerId) => ({ type: 'follow', followerId, followeeId: 'star' })),
      ...others.map((userId) => ({ type: 'repost', userId, postId: 'p' })),
      { type: 'reaction', userId: fans[0], postId: 'p' },
      { type: 'block', userId: fans[1], otherId: fans[2] },
    ])
    const subscriptions = fans.map((id) => store.as(id).live())
    await Promise.all(subscriptions.map((subscription) => subscription.ready()))
    let posts
    const scripts = await calls('eval\\w*', async () => {
      const steps = Promise.all(subscriptions.map((subscription) => subscription.next()))
      await store.as('star').repost('p')
      posts = (await steps).map(({ value }) => value.post)
    })
    assert.ok(scripts < 100, `${scripts} scripts`)
    for (const n of [0, 1, 2, 299]) assert.deepEqual(posts[n], (await store.as(fans[n]).home()).items[0])
    assert.notEqual(posts[298].counts, posts[299].counts)
  })
}
