// Asks a viewer, or its model, everything that it can be asked, and gives the answers in a form that can be compared.
import assert from 'node:assert/strict'

/** What a call gives, or the code of its refusal. */
export async function outcome(call) {
  try {
    return plain(await call())
  } catch (error) {
    if (!error.code || error.code === 'ERR_ASSERTION') throw error
    return `refused: ${error.code}`
  }
}

/** Without what only the server's clock or chance decides. */
function plain(value) {
  if (Array.isArray(value)) return value.map(plain)
  if (typeof value !== 'object' || value === null) return value
  const { expiresAt: _expiresAt, ...rest } = value
  if (rest.editedAt) rest.editedAt = true
  if (rest.viewer?.reactions) rest.viewer = { ...rest.viewer, reactions: rest.viewer.reactions.toSorted() }
  for (const name of ['post', 'ancestors', 'items', 'replies']) if (rest[name]) rest[name] = plain(rest[name])
  // A space is dated by the server.
  if ('isPrivate' in rest && !rest.viewer) delete rest.createdAt
  if (rest.actors) delete rest.id
  // An edit's mention has the server's time.
  if ((rest.post?.editedAt || ['follow_accepted', 'rsvp'].includes(rest.type)) && rest.at > Date.now() - 43_200_000)
    rest.at = true
  return rest
}

/** All the items of a list, which `read(page)` gives `limit` at a time. A model gives them at once. */
export async function readAll(read, limit) {
  const items = []
  for (let cursor; cursor !== null; ) {
    const slice = await read({ limit, cursor })
    if (Array.isArray(slice)) return slice
    if (slice.next !== null) {
      assert.equal(slice.items.length, limit, 'a slice is short only at the end')
      assert.equal(encodeURIComponent(slice.next), slice.next)
    }
    assert.ok(slice.items.length <= limit && items.length < 2000)
    items.push(...slice.items)
    cursor = slice.next
  }
  return items
}

/** A thread with the direct replies of all its pages. */
async function readThread(me, post, options) {
  const first = await me.thread(post, options)
  if (!first?.next) return first
  const items = await readAll(({ cursor }) => (cursor ? me.thread(post, { ...options, cursor }) : first), options.limit)
  return { ...first, items, next: null }
}

const THREADS = [
  { sort: 'oldest', depth: 3, limit: 1 },
  { sort: 'newest', depth: 1, limit: 2 },
  { sort: 'best', depth: 2, limit: 2 },
]

const inAnyOrder = (items) => items.toSorted((a, b) => ((a.id ?? a) < (b.id ?? b) ? -1 : 1))

/** Each read that the viewer `id` can make about these names, by a label. Each takes a viewer and a page's size. */
export function readsOf(id, { users, posts, topics, kinds = [], spaces = [], handles = [] }) {
  const reads = {}
  const one = (method, ...args) => {
    reads[`${method}(${args})`] = (me) => me[method](...args)
  }
  const list = (method, args, options = {}, arrange = (items) => items) => {
    reads[`${method}(${[...args, ...Object.values(options)]})`] = async (me, limit) =>
      arrange(await readAll((page) => me[method](...args, { ...options, ...page }), limit))
  }
  if (id !== null) {
    for (const method of ['home', 'notifications', 'spaces']) list(method, [])
    list('reactedBy', [id])
    for (const method of ['requests', 'blocked', 'muted', 'topics']) list(method, [], {}, inAnyOrder)
    one('unreadCount')
  }
  for (const user of users) {
    one('user', user)
    for (const method of ['posts', 'repliesBy']) list(method, [user])
    for (const method of ['followers', 'following']) list(method, [user], {}, inAnyOrder)
  }
  one('getUsers', users)
  one('getPosts', posts)
  for (const handle of handles) one('userByHandle', handle)
  for (const space of spaces) {
    list('space', [space])
    list('members', [space], {}, inAnyOrder)
  }
  for (const topic of topics) list('topic', [topic])
  for (const [n, post] of posts.entries()) {
    one('post', post)
    reads[`thread(${post})`] = (me) => readThread(me, post, THREADS[n % THREADS.length])
    list('replies', [post])
    for (const options of [{}, ...kinds.map((kind) => ({ kind }))]) list('reactors', [post], options, inAnyOrder)
  }
  return reads
}

/** The answer to every read by every one of `names.users` and by a visitor, as `{ 'ann: home()': ... }`. */
export async function readEverything(store, names, limit = 20) {
  const answers = [...names.users, null].flatMap((id) =>
    Object.entries(readsOf(id, names)).map(async ([label, read]) => [
      `${id}: ${label}`,
      await outcome(() => read(store.as(id), limit)),
    ]),
  )
  return Object.fromEntries(await Promise.all(answers))
}

/** Fails on the first answer that differs, which is easier to read than all of them. */
export function assertSameAnswers(actual, expected, context) {
  for (const label of Object.keys(expected)) {
    assert.deepEqual({ context, label, answer: actual[label] }, { context, label, answer: expected[label] })
  }
}
