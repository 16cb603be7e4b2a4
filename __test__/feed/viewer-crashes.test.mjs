// With several shards a viewer's write takes several steps. Wherever it stops, counts, lists and badges agree.
// By default it stops at a few steps. FEEDWIRE_SEEDS above 1 tries every step, and adds rounds of killing.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import { createClient, openFeedStore } from 'feedwire'
import { interrupt } from '../support/feed-crash.mjs'
import { useShards } from '../support/feed-events.mjs'
import { startProcess } from '../support/processes.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { assertAgreement, assertKeysComeTo, eventually } from '../support/viewer-agreement.mjs'
import { NAMES } from '../support/viewer-history.mjs'
import { SocialModel } from '../support/viewer-model.mjs'
import { assertSameAnswers, outcome, readEverything } from '../support/viewer-reads.mjs'
import { until } from '../support/wait.mjs'

const SEEDS = Number(process.env.FEEDWIRE_SEEDS ?? 1)
const WRITER = fileURLToPath(new URL('../support/viewer-writer.mjs', import.meta.url))
const CAST = { users: ['ann', 'ben', 'cat'], posts: ['p1', 'p2', 'r1', 'r2', 'new'], topics: ['news'], kinds: ['like'] }

/** Takes a store or a model. */
async function setScene(store) {
  for (const id of CAST.users) await store.createUser({ id, handle: id }, 1)
  const [ann, ben, cat] = CAST.users.map((id) => store.as(id))
  await ben.follow('ann', 2)
  await ann.follow('ben', 3)
  await cat.follow('ben', 4)
  await cat.setPrivate(true)
  await ben.follow('cat', 5)
  await ann.publish({ id: 'p1', body: 'One', topics: ['news'], mentions: ['ben'] }, 6)
  await ben.publish({ id: 'p2', body: 'Two' }, 7)
  await ben.publish({ id: 'r1', body: 'Reply', replyTo: 'p1' }, 8)
  await cat.publish({ id: 'r2', body: 'Deeper', replyTo: 'r1' }, 9)
  await ben.react('p1', 'like', 10)
  await ann.react('r1', 'like', 11)
  await ben.repost('p1', 12)
}

const WRITES = {
  publish: (store) => store.as('ann').publish({ id: 'new', body: 'New', topics: ['news'], mentions: ['ben'] }, 20),
  reply: (store) => store.as('cat').publish({ id: 'new', body: 'New', replyTo: 'r1', mentions: ['ann'] }, 20),
  'delete of a thread': (store) => store.as('ann').delete('p1'),
  'delete of a reply': (store) => store.as('ben').delete('r1'),
  'react to a post': (store) => store.as('cat').react('p1', 'like', 20),
  'react to a reply': (store) => store.as('cat').react('r1', 'like', 20),
  'unreact to a post': (store) => store.as('ben').unreact('p1', 'like'),
  'unreact to a reply': (store) => store.as('ann').unreact('r1', 'like'),
  repost: (store) => store.as('ann').repost('p2', 20),
  unrepost: (store) => store.as('ben').unrepost('p1'),
  follow: (store) => store.as('cat').follow('ann', 20),
  request: (store) => store.as('ann').follow('cat', 20),
  accept: (store) => store.as('cat').accept('ben'),
  unfollow: (store) => store.as('ben').unfollow('ann'),
  block: (store) => store.as('ann').block('ben'),
  mute: (store) => store.as('cat').mute('ben'),
  deleteUser: (store) => store.deleteUser('ben'),
}

const withoutInboxes = (answers) => Object.entries(answers).filter(([label]) => !/notifications|unread/.test(label))

describe("a viewer's write that stops between shards", { concurrency: 4 }, () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  after(() => server.stop())

  /** Calls `check` with `write` stopped after some of its steps, for each number of them that is tried. */
  async function atEachStep(write, check) {
    for (let steps = 1; ; steps = SEEDS > 1 ? steps + 1 : steps * 3) {
      const keyPrefix = `${randomUUID()}:`
      await useShards(server, keyPrefix)
      const client = createClient({ url: server.url, keyPrefix })
      let writer
      try {
        const store = await openFeedStore(client)
        await setScene(store)
        writer = await interrupt(server, keyPrefix, steps, write)
        if (writer.isDone) return
        const context = `after ${steps} steps`
        await check({ store, writer, context })
        for (const id of CAST.users) await store.deleteUser(id)
        await assertKeysComeTo(client, ['feed:format'])
      } finally {
        writer?.crash()
        await client.close()
      }
    }
  }

  for (const [name, write] of Object.entries(WRITES)) {
    test(`${name} is whole or not at all, and a repeat completes it`, async () => {
      const model = new SocialModel()
      await setScene(model)
      const undone = await readEverything(model, CAST)
      write(model)
      const done = await readEverything(model, CAST)

      await atEachStep(write, async ({ store, writer, context }) => {
        writer.crash()
        const isWhole = async () => {
          const found = withoutInboxes(await assertAgreement(store, CAST, context))
          const distance = (answers) => found.filter(([label, one]) => !isDeepStrictEqual(one, answers[label])).length
          const nearest = distance(undone) < distance(done) ? undone : done
          assertSameAnswers(Object.fromEntries(found), Object.fromEntries(withoutInboxes(nearest)), context)
        }
        // These two are copied to every shard, which a clearer finishes.
        await (['block', 'mute'].includes(name) ? eventually(isWhole) : isWhole())

        await outcome(() => write(store))
        assertSameAnswers(await readEverything(store, CAST), done, `${context} and a repeat`)
      })
    })
  }

  for (const name of ['reply', 'react to a reply', 'repost', 'follow', 'request']) {
    const writerId = ['repost', 'request'].includes(name) ? 'ann' : 'cat'
    test(`a stalled ${name} leaves nothing behind its user's deletion`, async () => {
      const model = new SocialModel()
      await setScene(model)
      model.deleteUser(writerId)
      model.createUser({ id: writerId, handle: writerId }, 30)
      await atEachStep(WRITES[name], async ({ store, writer, context }) => {
        await store.deleteUser(writerId)
        await outcome(() => writer.resume())
        await store.createUser({ id: writerId, handle: writerId }, 30)
        assertSameAnswers(await readEverything(store, CAST), await readEverything(model, CAST), context)
      })
    })
  }

  for (const [name, blocker, blocked] of [
    ['follow', 'ann', 'cat'],
    ['follow', 'cat', 'ann'],
    ['request', 'cat', 'ann'],
    ['accept', 'ben', 'cat'],
  ]) {
    test(`a stalled ${name} loses to ${blocker}'s block`, () =>
      atEachStep(WRITES[name], async ({ store, writer, context }) => {
        await store.as(blocker).block(blocked)
        await outcome(() => writer.resume())
        await assertAgreement(store, CAST, context)
        await store.as(blocker).unblock(blocked)
        const { viewer } = await store.as(blocker).user(blocked)
        assert.deepEqual(Object.values(viewer), Array(5).fill(false), context)
      }))
  }
})

describe("viewers' writers that race on a Cluster, and are killed", () => {
  test('counts, lists and badges agree, and deleting every user leaves no key', async (t) => {
    const cluster = await startCluster()
    const options = { cluster: cluster.urls }
    const client = createClient(options)
    t.after(() => client.disconnect())
    t.after(() => cluster.stop())
    const store = await openFeedStore(client, { strict: false })
    for (let round = 0; round < 2 * SEEDS; round++) {
      const start = (name) => startProcess(process.execPath, [WRITER, JSON.stringify(options), `${name}${round}`])
      for (const writer of ['a', 'b'].map(start)) {
        await until(() => writer.hasEnded || writer.stdout.split('\n').length > 200, { timeout: 60_000 })
        assert.equal(writer.hasEnded, false, writer.stderr)
        await writer.end('SIGKILL')
      }
      await eventually(() => assertAgreement(store, NAMES, `round ${round}`))
    }
    for (const id of NAMES.users) await store.deleteUser(id)
    // A write that is killed before its commit leaves the reservation of its post's id or its handle, until that is next used.
    await assertKeysComeTo(client, ['feed:format'], /}:(claim|handle):/)
    await store.createUser({ id: 'heir', handle: 'heir' })
    for (const n of NAMES.users.keys()) await store.updateUser('heir', { handle: `h${n}` })
    await Promise.all(NAMES.posts.map((id) => store.publish({ id, authorId: 'heir', body: 'Mine' })))
    await store.deleteUser('heir')
    await assertKeysComeTo(client, ['feed:format'])
  })
})
