// A store with loose names, renames and edits, on Redis or Cassandra. `store…` runs on the release, `find…` only reads,
// and `use…` writes.
import assert from 'node:assert/strict'

export const NAMES_OPTIONS = { prefix: 'names:', strict: false }

/** The release took the lookalikes for different handles, and kept a leading `@`. */
const USERS = [
  { id: 'auth0|a b', handle: 'José', createdAt: 1, data: { bio: 'Ünïcode' } },
  { id: 'plain', handle: 'sample', createdAt: 2 },
  { id: 'lookalike', handle: 'sam\u200bple', createdAt: 3 },
  { id: 'hyphen', handle: 'soft\u00adhyphen', createdAt: 4 },
  { id: 'sign', handle: '@signed', createdAt: 5 },
  { id: 'invisible', handle: '\u200b', createdAt: 6 },
  { id: 'renamed', handle: 'Straße', createdAt: 7 },
  { id: 'nameless', handle: '', createdAt: 8 },
]

export async function storeNames(store) {
  for (const { createdAt, ...user } of USERS) {
    await store.createUser(user.id === 'renamed' ? { ...user, handle: 'before' } : user, createdAt)
  }
  await store.updateUser('renamed', { handle: 'Straße' })
  await store.follow('plain', 'auth0|a b')
  await store.publish({ id: 'a {post}', authorId: 'auth0|a b', body: 'Draft' }, 10)
  await store.updatePost('a {post}', { body: 'Edited' })
  await store.publish({ id: 42, authorId: 'auth0|a b', data: { image: 'sunset.png' } }, 11)
}

export async function findNames(store) {
  for (const user of USERS) {
    assert.deepEqual(await store.getUser(user.id), user)
    if (user.handle) assert.deepEqual(await store.getUserByHandle(user.handle), user)
  }
  assert.equal((await store.getUserByHandle('STRASSE')).id, 'renamed')
  assert.equal(await store.getUserByHandle('before'), null)
  assert.equal((await store.getUserByHandle('softhyphen')).id, 'hyphen')
  assert.equal((await store.getUserByHandle('signed')).id, 'sign')

  const ids = []
  for await (const { id } of store.users()) ids.push(id)
  assert.deepEqual(ids, USERS.map(({ id }) => id).sort())

  const [pictured, edited] = await store.feed('plain')
  assert.deepEqual([pictured.id, pictured.data], ['42', { image: 'sunset.png' }])
  assert.deepEqual([edited.body, typeof edited.editedAt], ['Edited', 'number'])
}

export async function useNames(store) {
  await assert.rejects(store.createUser({ id: 'other', handle: 'JOSÉ' }), { code: 'handle_taken' })
  await store.updateUser('renamed', { handle: 'again' })
  assert.equal((await store.createUser({ id: 'heir', handle: 'strasse' })).handle, 'strasse')
  for (const handle of ['softhyphen', 'signed', 'sam\u200bple']) {
    await assert.rejects(store.createUser({ id: 'other', handle }), { code: 'handle_taken' })
  }

  // A form sends the handle again with each change of the profile.
  for (const { id, handle } of USERS.filter(({ id }) => id === 'lookalike' || id === 'hyphen')) {
    assert.equal((await store.updateUser(id, { handle, data: 1 })).handle, handle)
  }
  await assert.rejects(store.updateUser('lookalike', { handle: 'sample' }), { code: 'handle_taken' })
  await store.updateUser('hyphen', { handle: 'dash' })
  await store.deleteUser('sign')
  for (const [id, handle] of Object.entries({ soft: 'soft\u00adhyphen', signed: '@signed' })) {
    assert.equal(await store.getUserByHandle(handle), null)
    await store.createUser({ id, handle })
  }
  await store.deleteUser('lookalike')
  assert.equal((await store.getUserByHandle('sample')).id, 'plain')
}
