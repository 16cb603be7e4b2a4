// Handles and bodies, as people type and read them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { forEachFeedStore, refusal } from '../support/feed-stores.mjs'

const LOOSE = { strict: false }

const INVISIBLES = []
for (let point = 0; point < 0xe1000; point++) {
  const character = String.fromCodePoint(point)
  if (/\p{Default_Ignorable_Code_Point}/u.test(character) && point !== 0xfeff) INVISIBLES.push(character)
}

forEachFeedStore((setUp) => {
  test('no invisible character makes another handle', async (t) => {
    const { store } = await setUp(t, ['sample', 'other'], LOOSE)
    for (let at = 0; at < INVISIBLES.length; at += 200) {
      const handle = `SAM${INVISIBLES.slice(at, at + 200).join('')}ple`
      assert.equal((await store.getUserByHandle(handle))?.id, 'sample', escape(handle))
    }
    for (const handle of ['sam\u200bple', 'sample\u00ad', 'sample\ufe0f', '\u3164sample', '\u200b@sample']) {
      await assert.rejects(store.createUser({ id: 'new', handle }), refusal('handle_taken'))
      await assert.rejects(store.updateUser('other', { handle }), refusal('handle_taken'))
    }
  })

  test('a handle keeps the invisible characters that shape it, and is freed with them', async (t) => {
    const { store } = await setUp(t, [], LOOSE)
    const user = await store.createUser({ id: 'u1', handle: 'e\u200c\u0301x' })
    assert.equal(user.handle, 'e\u200c\u0301x')
    for (const handle of [user.handle, 'Éx']) assert.deepEqual(await store.getUserByHandle(handle), user)
    assert.equal((await store.updateUser('u1', { handle: 'éx' })).handle, 'éx')
    await store.updateUser('u1', { handle: 'a\u200db' })
    await store.createUser({ id: 'u2', handle: 'éx' })
    await store.deleteUser('u1')
    assert.equal((await store.createUser({ id: 'u3', handle: 'ab' })).handle, 'ab')
  })

  test('a handle that shows nothing, or shows in another order, is refused', async (t) => {
    const { store } = await setUp(t, ['ann'], LOOSE)
    for (const handle of ['\u200b\u200b', '\u3164', '@', '@\u200b', '\u202eelpmas', 'a\u2067b']) {
      await assert.rejects(store.createUser({ id: 'new', handle }), refusal('invalid_handle'))
      await assert.rejects(store.updateUser('ann', { handle }), refusal('invalid_handle'))
      assert.equal(await store.getUserByHandle(handle), null)
    }
  })

  for (const strict of [true, false]) {
    test(`a leading @ is no part of a handle, with strict: ${strict}`, async (t) => {
      const { store } = await setUp(t, ['ben'], { strict })
      const ann = await store.createUser({ id: 'u1', handle: ' @ann' })
      assert.equal(ann.handle, 'ann')
      for (const handle of ['ann', '@Ann', '\uff20ann']) assert.deepEqual(await store.getUserByHandle(handle), ann)
      await assert.rejects(store.createUser({ id: 'u2', handle: '@ben' }), refusal('handle_taken'))
      assert.equal((await store.updateUser('u1', { handle: '@anna' })).handle, 'anna')
    })
  }

  test("a body's length is what a person counts, with a limit in bytes behind it", async (t) => {
    const { store } = await setUp(t, ['ann'])
    const publish = (body) => store.publish({ authorId: 'ann', body })
    for (const character of ['e\u0301', '😀', '🇳🇿', '👩🏻‍❤️‍💋‍👨🏿', '\u1112\u1161\u11ab']) {
      assert.equal((await publish(character.repeat(280))).body, character.repeat(280))
      await assert.rejects(publish(character.repeat(281)), refusal('invalid_body'))
    }
    await publish(`${'a'.repeat(139)}\r\n${'a'.repeat(140)}`)
    await assert.rejects(publish('a'.repeat(100_000)), { code: 'invalid_body', message: /over 280/ })
    await assert.rejects(publish(`e${'\u0301'.repeat(5600)}`), { code: 'invalid_body', message: /11201 bytes/ })
  })
})
