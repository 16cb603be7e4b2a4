// Writers of private things die on a Cluster, after each of their steps. An outsider never sees any of it.
// Most steps are the same in another shard, so only some of the later ones are tried, unless FEEDWIRE_SEEDS is above 1.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { interrupt } from '../support/feed-crash.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { assertKeysComeTo } from '../support/viewer-agreement.mjs'
import { outcome } from '../support/viewer-reads.mjs'
import { say, shown } from '../support/viewers.mjs'

const STRIDE = Number(process.env.FEEDWIRE_SEEDS ?? 1) > 1 ? 1 : 11
const USERS = ['ann', 'ben', 'cat', 'dan']
const SECRET = { topics: ['news'], mentions: ['ben', 'cat'] }
const IN_CLUB = { ...SECRET, audience: { space: 'club' } }

/** ann and ben are in a private club, and ben follows ann. cat, the outsider, follows ben and the topic. */
async function setScene(store) {
  await Promise.all(USERS.map((id) => store.createUser({ id, handle: id })))
  const [ann, ben, cat] = USERS.map((id) => store.as(id))
  await Promise.all([store.createSpace({ id: 'club' }), ben.follow('ann'), cat.follow('ben'), cat.followTopic('news')])
  await Promise.all(['ann', 'ben'].map((id) => store.addMember('club', id)))
  await Promise.all([say(ben, 'secret1', IN_CLUB), say(ann, 'open')])
  await say(ann, 'secret2', { ...SECRET, replyTo: 'secret1' })
}

/** Each is a write, a question, and its answer once the write is whole. */
const WRITES = {
  'a post in a space': [
    (s) => say(s.as('ann'), 'secret3', IN_CLUB),
    (s) => shown(s.as('ben').topic('news')),
    ['secret3', 'secret1'],
  ],
  'a post for followers': [
    (s) => say(s.as('ann'), 'secret3', { ...SECRET, audience: 'followers' }),
    (s) => shown(s.as('ben').posts('ann')),
    ['secret3', 'open'],
  ],
  'a reply in a space': [
    (s) => say(s.as('ann'), 'secret3', { ...SECRET, replyTo: 'secret2' }),
    (s) => shown(s.as('ben').replies('secret2')),
    ['secret3'],
  ],
  createSpace: [(s) => s.createSpace({ id: 'new' }), async (s) => (await s.getSpace('new')).isPrivate, true],
  addMember: [(s) => s.addMember('club', 'dan'), (s) => shown(s.as('dan').home()), ['secret1']],
  removeMember: [(s) => s.removeMember('club', 'ann'), (s) => s.as('ann').post('secret1'), null],
  deleteSpace: [(s) => s.deleteSpace('club'), (s) => s.getPosts(['secret1', 'secret2']), [null, null]],
  setHidden: [(s) => s.setHidden('secret2', true), (s) => shown(s.as('ben').replies('secret1')), []],
  setSuspended: [(s) => s.setSuspended('ann', true), (s) => shown(s.as('ben').home()), ['secret1']],
  deleteUser: [(s) => s.deleteUser('ben'), (s) => shown(s.as('ann').members('club')), ['ann']],
}

async function assertNothingShows(store, context) {
  for (const viewer of [store.as('cat'), store.as(null)]) {
    const reads = [
      () => viewer.home(),
      () => viewer.top(),
      () => viewer.topic('news'),
      () => viewer.notifications(),
      () => viewer.getPosts(['secret1', 'secret2', 'secret3']),
      ...['ann', 'ben'].flatMap((id) => [() => viewer.posts(id), () => viewer.repliesBy(id)]),
      ...['club', 'new'].flatMap((id) => [() => viewer.space(id), () => viewer.members(id)]),
      () => store.feed('cat'),
    ]
    const answers = await Promise.all(reads.map(outcome))
    assert.doesNotMatch(JSON.stringify(answers), /secret|role/, context)
  }
}

describe('a writer of private things that dies on a Cluster', { concurrency: 4 }, () => {
  let cluster
  before(async () => {
    cluster = await startCluster()
  })
  after(() => cluster.stop())

  for (const [name, [write, ask, whole]] of Object.entries(WRITES)) {
    test(`${name} shows an outsider nothing, a repeat completes it, and it leaves no key`, async () => {
      for (let steps = 1; ; steps += steps < 4 || name.startsWith('a ') ? 1 : STRIDE) {
        const keyPrefix = `${randomUUID()}:`
        const client = createClient({ cluster: cluster.urls, keyPrefix })
        let writer
        try {
          const store = await openFeedStore(client)
          await setScene(store)
          // A process's first write of this kind tells every shard that the store has viewers.
          const warmUp = (own) => own.as('dan').unfollow('cat')
          writer = await interrupt(cluster, keyPrefix, steps, write, warmUp)
          writer.crash()
          await assertNothingShows(store, `after ${steps} steps`)
          await outcome(() => write(store))
          assert.deepEqual(await ask(store), whole, `after ${steps} steps and a repeat`)
          await Promise.all([
            ...USERS.map((id) => store.deleteUser(id)),
            store.deleteSpace('club'),
            store.deleteSpace('new'),
          ])
          await assertKeysComeTo(client, ['feed:format'])
          if (writer.isDone) return
        } finally {
          writer?.crash()
          await client.close()
        }
      }
    })
  }
})
