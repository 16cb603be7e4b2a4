// Runs one suite on every kind of feed store: one on each client back end, and one for each file in feed-stores/,
// which exports:
//
//   start()    resolves with { place(t), stop()? }
//
// `place(t)` gives an empty place for stores, as { open(options), pass(ms) }.
// FEEDWIRE_BACKENDS chooses among the former, and FEEDWIRE_FEED_STORES among the latter. `all` means both in full.
import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { after, before, describe } from 'node:test'
import { openFeedStore } from 'feedwire'
import { forEachBackend } from './backends.mjs'

const definitions = await Promise.all(
  chosenNames().map(async (name) => ({ name, ...(await import(`./feed-stores/${name}.mjs`)) })),
)

function chosenNames() {
  const { FEEDWIRE_BACKENDS, FEEDWIRE_FEED_STORES } = process.env
  const chosen = (FEEDWIRE_FEED_STORES || FEEDWIRE_BACKENDS)?.toLowerCase().match(/[^\s,]+/g) ?? ['all']
  if (!chosen.includes('all')) return FEEDWIRE_FEED_STORES ? chosen : []
  return readdirSync(new URL('feed-stores', import.meta.url)).map((file) => basename(file, '.mjs'))
}

/**
 * Calls `defineTests(setUp)` inside one `describe` per kind of store. `setUp(t, users?, options?)` resolves with:
 *
 *   store            an empty store but for `users`, whose handles are their ids
 *   open(options?)   another store on the same data
 *   pass(ms)         lets `ms` go by on the store's clock
 */
export function forEachFeedStore(defineTests) {
  forEachBackend((backend) => {
    defineTests(
      setUpWith((t) => {
        const client = backend.connect(t)
        return { open: (options) => openFeedStore(client, options), pass: (ms) => backend.pass(client, ms) }
      }),
    )
  })

  for (const { name, start } of definitions) {
    describe(name, () => {
      let running
      before(async () => {
        running = await start()
      })
      defineTests(setUpWith((t) => running.place(t)))
      after(() => running?.stop?.())
    })
  }
}

function setUpWith(newPlace) {
  return async (t, users = [], options = undefined) => {
    const place = await newPlace(t)
    const open = async (storeOptions) => {
      const opened = await place.open(storeOptions)
      t.after(() => opened.close())
      return opened
    }
    const store = await open(options)
    await Promise.all(users.map((id) => store.createUser({ id, handle: id })))
    return { store, open, pass: place.pass }
  }
}

/** Whether this run includes the kind of store that has this file in feed-stores/. */
export const isChosen = (kind) => definitions.some(({ name }) => name === kind)

export const idsOf = (posts) => posts.map((post) => post.id)

/** `numbered('u', 3)` is u0, u1, u2. */
export const numbered = (prefix, count) => Array.from({ length: count }, (_, n) => `${prefix}${n}`)

/** What `assert.rejects` should find in a store's error. */
export const refusal = (code) => ({ name: 'StoreError', code })
