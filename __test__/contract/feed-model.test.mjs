import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inspect } from 'node:util'
import { EDITED, FeedModel } from '../support/feed-model.mjs'
import { AWKWARD_IDS } from '../support/feed-names.mjs'
import { collect, undated } from '../support/feed-rows.mjs'
import { forEachFeedStore, numbered } from '../support/feed-stores.mjs'
import { createRandom } from '../support/random.mjs'

const STEPS = 1200
// Few names and few times, so that they collide.
const STRICT = {
  strict: true,
  USERS: [...numbered('u', 7), 'u1:posts', 'U1'],
  HANDLES: numbered('h', 14),
  POSTS: [...numbered('p', 40), ...numbered('P_', 10)],
}
const loose = (users) => ({
  strict: false,
  USERS: users,
  HANDLES: [
    '',
    '',
    'José',
    'JOSE\u0301',
    'Straße',
    'STRASSE',
    'a´',
    'ａ´',
    '{h}',
    '*',
    '__proto__',
    '😀',
    'a@b.c',
    '7',
  ],
  POSTS: AWKWARD_IDS.flatMap((id) => [id, `${[...id][0]} *`]),
})
const RUNS = [
  STRICT,
  loose(AWKWARD_IDS.filter((_, n) => n % 2 === 0)),
  loose(AWKWARD_IDS.filter((_, n) => n % 2 === 1)),
]

/** A random call, as its method and arguments. `lapse` lets a post expire. */
function randomCall({ int, pick, chance }, { strict, USERS, HANDLES, POSTS }) {
  const user = () => pick(USERS)
  const cursor = () => ({ createdAt: int(12), id: pick(POSTS) })
  const maybe = (probability, fields) => (chance(probability) ? fields : {})
  const page = () => ({ limit: int(1, 8), ...maybe(0.4, { before: cursor() }), ...maybe(0.3, { after: cursor() }) })
  const idPage = () => ({ ...maybe(0.5, { limit: int(1, 4) }), ...maybe(0.5, { after: user() }) })
  const extras = () => ({ ...maybe(0.3, { data: { n: int(9) } }), ...maybe(0.3, { ttl: '1h' }) })
  const newData = () => maybe(0.5, { data: pick([null, { n: int(3) }]) })
  const content = () => (!strict && chance(0.2) ? { data: 'image' } : { body: `b${int(99)}` })
  const weighted = [
    [3, () => ['updateUser', user(), { ...maybe(0.8, { handle: pick(HANDLES) }), ...newData() }]],
    [3, () => ['updatePost', pick(POSTS), { ...maybe(0.6, { body: pick([strict ? 'a' : '', 'b']) }), ...newData() }]],
    [1, () => (chance(0.5) ? ['getUsers', [user(), user(), user()]] : ['getPosts', [pick(POSTS), pick(POSTS)]])],
    [5, () => ['createUser', { id: user(), handle: pick(HANDLES), ...maybe(0.3, { data: int(9) }) }, int(12)]],
    [1, () => ['deleteUser', user()]],
    [1, () => ['getUser', user()]],
    [1, () => ['getUserByHandle', pick(HANDLES)]],
    [10, () => ['follow', user(), user()]],
    [2, () => ['unfollow', user(), user()]],
    [1, () => ['isFollowing', user(), user()]],
    [3, () => [pick(['following', 'followers']), user(), idPage()]],
    [1, () => ['followCounts', user()]],
    [14, () => ['publish', { id: pick(POSTS), authorId: user(), ...content(), ...extras() }, int(12)]],
    [2, () => ['getPost', pick(POSTS)]],
    [2, () => ['deletePost', pick(POSTS)]],
    [2, () => ['lapse', pick(POSTS)]],
    [3, () => ['postsByAuthor', user(), page()]],
    [10, () => ['feed', user(), { ...page(), includeOwn: chance(0.3) }]],
  ]
  return pick(weighted.flatMap(([weight, call]) => Array(weight).fill(call)))()
}

/** Without the times that a store takes from its clock. */
const timeless = (value) =>
  value &&
  JSON.parse(JSON.stringify(value), (key, item) =>
    key === 'editedAt' ? EDITED : key === 'expiresAt' ? undefined : item,
  )

async function outcome(call) {
  try {
    return { value: timeless(await call()) }
  } catch (error) {
    return { code: error.code ?? error }
  }
}

forEachFeedStore((setUp) => {
  for (const [n, names] of RUNS.entries()) {
    const seed = n + 1
    test(`random calls give what a plain model gives (seed ${seed}, strict: ${names.strict})`, async (t) => {
      const { store, pass } = await setUp(t, [], { strict: names.strict })
      const model = new FeedModel()
      const random = createRandom(seed)
      let postsSeen = 0
      for (let step = 0; step < STEPS; step++) {
        const [method, ...args] = randomCall(random, names)
        const label = `step ${step}: ${method} ${inspect(args, { depth: 3 })}`
        if (method === 'lapse') {
          assert.equal(await store.expirePost(args[0], 1), model.deletePost(args[0]), label)
          await pass(4)
          continue
        }
        const actual = await outcome(() => store[method](...args))
        const expected = await outcome(() => model[method](...args))
        assert.deepEqual({ label, ...actual }, { label, ...expected })
        if (method === 'feed') postsSeen += actual.value?.length ?? 0
      }
      assert.deepEqual(await collect(store.users()), model.users())
      assert.deepEqual(timeless(undated(await collect(store.export()))), model.export())
      assert.ok(postsSeen > 100, 'the run must reach feeds that hold posts')
    })
  }
})
