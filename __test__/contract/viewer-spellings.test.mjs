// Topics and kinds of reaction, as people type and read them.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachViewerStore, refusal, say, shown } from '../support/viewers.mjs'

const [HEART, EMOJI_HEART] = ['\u2764', '\u2764\ufe0f']
const flagOf = (region) =>
  String.fromCodePoint(0x1f3f4, ...[...region].map((letter) => 0xe0000 + letter.charCodeAt(0)), 0xe007f)

forEachViewerStore((setUp) => {
  it("drops a topic's sign, and looks past its invisible characters", async (t) => {
    const { ann, ben } = await setUp(t)
    const post = await say(ann, 'p', { topics: ['#Rust', 'ru\u00adst', 'c#', '#\ufe0f\u20e3'] })
    assert.deepEqual(post.topics, ['Rust', 'c#', '#\ufe0f\u20e3'])
    for (const topic of ['rust', '# RUST', '\uff03rust', 'r\u200bust']) {
      assert.deepEqual(await shown(ben.topic(topic)), ['p'])
    }
    await ben.followTopic('#rust')
    assert.deepEqual([(await ben.topics()).items, await shown(ben.home())], [['rust'], ['p']])
    await ben.unfollowTopic('rust\u2060')
    assert.deepEqual(await shown(ben.home()), [])
  })

  it('refuses a new topic or kind that shows nothing', async (t) => {
    const { ann } = await setUp(t)
    await say(ann, 'p')
    for (const name of ['#', '#\u200b', '\u200b', '\u202etsur']) {
      await assert.rejects(ann.followTopic(name), refusal('invalid_option'))
      await assert.rejects(say(ann, 'q', { topics: [name] }), refusal('invalid_option'))
    }
    await assert.rejects(ann.react('p', '\ufe0f'), refusal('invalid_option'))
  })

  for (const [first, second] of [
    [HEART, EMOJI_HEART],
    [EMOJI_HEART, HEART],
  ]) {
    it(`counts both hearts as one kind, spelt as the first was: ${escape(first)}`, async (t) => {
      const { ann, ben, cat } = await setUp(t)
      await say(ann, 'p')
      await ben.react('p', first, 1)
      await ben.react('p', second, 2)
      const { counts, viewer } = await cat.react('p', second, 3)
      assert.deepEqual([counts.reactions, viewer.reactions], [{ [first]: 2 }, [first]])
      for (const kind of [first, second]) assert.deepEqual(await shown(ann.reactors('p', { kind })), ['cat', 'ben'])
      await ben.unreact('p', second)
      assert.deepEqual((await cat.unreact('p', first)).counts.reactions, {})
      assert.deepEqual((await cat.react('p', second)).counts.reactions, { [second]: 1 })
    })
  }

  it("keeps a kind's case and an emoji's shape, and shows a word plainly", async (t) => {
    const { ann } = await setUp(t)
    await say(ann, 'p')
    const kept = ['Like', '👨‍👩‍👧', '‼️', '#', flagOf('gbeng'), flagOf('gbsct')]
    for (const kind of ['li\u200bke', 'ｌｉｋｅ', ...kept]) await ann.react('p', kind)
    assert.deepEqual(Object.keys((await ann.post('p')).counts.reactions).sort(), ['like', ...kept].sort())
  })
})
