// What viewers write. `store…` runs on the release, `find…` only reads, and `use…` writes.
import assert from 'node:assert/strict'
import { idsOf } from '../../support/feed-stores.mjs'
import { CENTURY_MS } from './basic/values.mjs'

export const SOCIAL_OPTIONS = { prefix: 'social:', events: 'social-events' }

const USERS = ['ann', 'ben', 'cy', 'dee', 'eve', 'troll', 'loud', 'gone']

/** The release took these for two kinds. */
const [HEART, EMOJI_HEART] = ['\u2764', '\u2764\ufe0f']

const viewersOf = (store) => Object.fromEntries(USERS.map((id) => [id, store.as(id)]))
const idsIn = async (slice) => idsOf((await slice).items)

export async function storeSocial(store) {
  for (const id of USERS) await store.createUser({ id, handle: id }, 1)
  const { ann, ben, cy, dee, eve, troll, loud } = viewersOf(store)

  await cy.setPrivate(true)
  for (const id of ['ann', 'cy', 'loud']) await ben.follow(id)
  await cy.accept('ben')
  await dee.follow('cy')
  await dee.follow('ben')
  await ben.mute('loud', { for: CENTURY_MS })
  for (const topic of ['Rust', '#tagged', 'ca\u00adfé']) await eve.followTopic(topic)

  await ann.publish({ id: 'first', body: 'First', topics: ['rust'], mentions: ['dee', 'gone'] }, 10)
  await ann.publish({ id: 'tagged', body: 'Tagged', topics: ['#tagged', 'ca\u00adfé'], ttl: CENTURY_MS }, 20)
  await dee.publish({ id: 'untagged', body: 'Untagged', topics: ['tagged', 'café'], data: { n: 1 } }, 25)
  await cy.publish({ id: 'secret', body: 'Secret' }, 30)
  await loud.publish({ id: 'noise', body: 'Noise' }, 40)
  await ann.edit('first', { body: 'First, edited' })

  await ben.publish({ id: 'reply', body: 'Reply', replyTo: 'first' }, 50)
  await ann.publish({ id: 'nested', body: 'Nested', replyTo: 'reply' }, 60)
  await dee.publish({ id: 'withdrawn', body: 'Withdrawn', replyTo: 'first' }, 65)
  await dee.delete('withdrawn')
  await ben.react('first', 'like', 70)
  await ann.markRead()

  await ben.repost('first', 80)
  await ben.react('tagged', HEART, 90)
  await dee.react('tagged', EMOJI_HEART, 91)
  await eve.react('tagged', HEART, 92)
  await eve.react('tagged', EMOJI_HEART, 93)
  await eve.react('untagged', EMOJI_HEART, 94)
  await eve.react('untagged', 'Like', 95)
  await troll.follow('ann')
  await ann.block('troll')
  await store.deleteUser('gone')
}

export async function findSocial(store) {
  const { ann, ben, cy, dee, eve, troll } = viewersOf(store)

  assert.deepEqual(await idsIn(ben.home()), ['secret', 'tagged', 'first'])
  assert.deepEqual(await idsIn(dee.home()), ['first', 'untagged'])
  assert.deepEqual(await idsIn(eve.home()), ['untagged', 'tagged', 'first'])
  assert.deepEqual([await dee.post('secret'), await troll.post('first')], [null, null])

  const first = await ben.post('first')
  assert.deepEqual([first.body, first.topics, first.mentions], ['First, edited', ['rust'], ['dee']])
  assert.deepEqual(first.counts, { reactions: { like: 1 }, replies: 1, reposts: 1, thread: 2 })
  assert.deepEqual(first.viewer, { reactions: ['like'], reposted: true })
  assert.deepEqual([await idsIn(eve.replies('first')), await idsIn(eve.replies('reply'))], [['reply'], ['nested']])

  for (const topic of ['#tagged', 'ca\u00adfé', 'tagged', 'café']) {
    assert.deepEqual(await idsIn(eve.topic(topic)), ['untagged', 'tagged'])
  }
  const { counts, viewer } = await eve.post('tagged')
  assert.deepEqual([counts.reactions, viewer.reactions], [{ [HEART]: 3 }, [HEART]])
  assert.deepEqual(await idsIn(eve.reactors('tagged')), ['eve', 'dee', 'ben'])
  assert.deepEqual(await idsIn(eve.reactors('untagged', { kind: EMOJI_HEART })), ['eve'])
  assert.deepEqual((await eve.post('untagged')).counts.reactions, { [EMOJI_HEART]: 1, Like: 1 })
  assert.equal((await eve.topics()).items.length, 3)

  assert.deepEqual(await idsIn(cy.requests()), ['dee'])
  assert.deepEqual([await idsIn(ann.blocked()), await idsIn(ben.muted())], [['troll'], ['loud']])

  const { items, unread } = await ann.notifications()
  assert.deepEqual(
    items.map(({ type, post, actorCount, isUnread }) => [type, post?.id, actorCount, isUnread]),
    [
      ['follow', undefined, 1, true],
      ['reaction', 'tagged', 3, true],
      ['repost', 'first', 1, true],
      ['reaction', 'first', 1, false],
      ['reply', 'reply', 1, false],
    ],
  )
  assert.equal(unread, 3)
}

export async function useSocial(store) {
  const { ann, ben, cy, dee, eve } = viewersOf(store)

  await eve.unreact('untagged', HEART)
  assert.deepEqual((await eve.post('untagged')).counts.reactions, { Like: 1 })
  await ben.unrepost('first')
  await cy.accept('dee')
  assert.deepEqual(await idsIn(dee.home()), ['secret', 'untagged'])
  for (const topic of ['rust', '#tagged', 'ca\u00adfé']) await eve.unfollowTopic(topic)
  assert.deepEqual(await idsIn(eve.home()), [])

  await ann.delete('first')
  assert.deepEqual([await store.getPost('reply'), await store.getPost('nested')], [null, null])
  await store.deleteUser('ben')
  assert.deepEqual(await idsIn(eve.reactors('tagged')), ['eve', 'dee'])
  assert.equal(await ann.markRead(), 0)
}
