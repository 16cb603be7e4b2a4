import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachViewerStore, inboxOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

async function exportedPosts(store) {
  const posts = []
  for await (const row of store.export()) if (row.type === 'post') posts.push(row)
  return posts
}

forEachViewerStore((setUp) => {
  it('moves a post to the topics of an edit, at its own time', async (t) => {
    const { ann, ben, keys } = await setUp(t)
    await say(ann, 'p', { topics: ['divorce', 'life'] }, 1)
    await say(ann, 'later', {}, 2)
    assert.equal((await ann.edit('p', { topics: ['divorce', 'life'], mentions: [] })).editedAt, undefined)
    const edited = await ann.edit('p', { topics: ['run', 'Life'] })
    assert.deepEqual([edited.body, edited.topics, typeof edited.editedAt], ['p', ['run', 'Life'], 'number'])
    await ann.edit('later', { topics: ['run'] })
    const lists = () => Promise.all(['divorce', 'run', 'life'].map((name) => shown(ben.topic(name))))
    assert.deepEqual(await lists(), [[], ['later', 'p'], ['p']])
    assert.deepEqual((await ann.edit('p', { body: 'Kept' })).topics, ['run', 'Life'])
    assert.equal((await ann.edit('p', { topics: null })).topics, undefined)
    assert.deepEqual(await lists(), [[], ['later'], []])
    await ann.delete('later')
    assert.deepEqual(
      (await keys()).filter((key) => key.startsWith('topic:')),
      [],
    )
  })

  it('notifies those whom an edit newly mentions, and takes back what it drops', async (t) => {
    const { ann, ben, cat, dan, eve } = await setUp(t)
    await say(ann, 'p', { mentions: ['ben', 'cat'] })
    await Promise.all([ben.markRead(), eve.block('ann')])
    assert.deepEqual((await ann.edit('p', { mentions: ['dan', 'ben', 'eve', 'nobody'] })).mentions, ['dan', 'ben'])
    const inboxes = () => Promise.all([ben, cat, dan, eve].map(inboxOf))
    assert.deepEqual(await inboxes(), [['mention p ann'], [], ['mention* p ann'], []])
    assert.deepEqual((await ann.edit('p', { topics: ['t'] })).mentions, ['dan', 'ben'])
    assert.equal((await ann.edit('p', { mentions: null })).mentions, undefined)
    assert.deepEqual(await inboxes(), [[], [], [], []])
  })

  it('refuses a bad edit whole', async (t) => {
    const { ann, ben } = await setUp(t)
    const post = await say(ann, 'p', { topics: ['t'] })
    const cases = [
      [{ topics: 'u' }, 'invalid_option'],
      [{ topics: numbered('t', 11) }, 'too_large'],
      [{ mentions: [{}] }, 'invalid_id'],
      [{ ttl: '1h' }, 'invalid_option'],
      [{ body: '' }, 'invalid_body'],
    ]
    for (const [bad, code] of cases) {
      await assert.rejects(ann.edit('p', { topics: ['u'], mentions: ['ben'], ...bad }), refusal(code))
    }
    assert.deepEqual([await ann.post('p'), await shown(ben.topic('u')), await inboxOf(ben)], [post, [], []])
  })

  it('takes a mention as @handle, unless that is an id', async (t) => {
    const { store, ann } = await setUp(t, { strict: false })
    await store.createUser({ id: 'u1', handle: 'Sample' })
    await store.createUser({ id: '@cat', handle: 'other' })
    const { mentions } = await say(ann, 'p', { mentions: ['@sample', 'u1', '@cat', '@nobody', '@'] })
    assert.deepEqual(mentions, ['u1', '@cat'])
    assert.deepEqual((await ann.edit('p', { mentions: ['@ben'] })).mentions, ['ben'])
  })

  it("keeps a reply's topics, through an export too, and puts it in no list", async (t) => {
    const { store, ann, ben } = await setUp(t)
    await say(ann, 'p')
    assert.deepEqual((await say(ben, 'r', { replyTo: 'p', topics: ['old'] })).topics, ['old'])
    assert.deepEqual((await ben.edit('r', { topics: ['new'] })).topics, ['new'])
    const copy = await setUp(t)
    await copy.store.import(await exportedPosts(store))
    for (const reader of [ann, copy.ann]) {
      await reader.followTopic('new')
      assert.deepEqual((await reader.post('r')).topics, ['new'])
      const lists = [reader.home(), reader.topic('old'), reader.topic('new'), reader.top({ topic: 'new' })]
      assert.deepEqual(await Promise.all(lists.map(shown)), [['p'], [], [], []])
    }
  })

  it('gives no read the mention of a deleted user, even once their id is taken again', async (t) => {
    const { store, ann, ben, join } = await setUp(t)
    await ben.follow('ann')
    await say(ann, 'p', { mentions: ['cat', 'ben'] })
    await say(ann, 'r', { replyTo: 'p' })
    await ann.edit('r', { mentions: ['cat', 'ben'] })
    await store.deleteUser('cat')
    for (const then of [() => {}, () => join(['cat'])]) {
      await then()
      const reads = [
        store.getPost('p'),
        store.getPosts(['p', 'r']),
        store.updatePost('p', { body: 'Moderated' }),
        store.feed('ben'),
        store.postsByAuthor('ann'),
        exportedPosts(store),
        ben.post('r'),
        ann.edit('p', { topics: ['t'] }),
      ]
      const mentions = (await Promise.all(reads)).flat().map((post) => post.mentions)
      assert.deepEqual(mentions, Array(10).fill(['ben']))
    }
  })
})
