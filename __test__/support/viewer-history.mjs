// Random histories of all that viewers and the store can do, among few names so that they collide.

const HOUR = 3_600_000
const DAY = 24 * HOUR

export const NAMES = {
  users: ['ann', 'ben', 'cat|7', 'Dan D', 'éve'],
  posts: [...Array.from({ length: 11 }, (_, n) => `p${n}`), 'ann', 'P 1', 'p:1'],
  topics: ['news', 'café'],
  kinds: ['like', '🎉'],
  spaces: ['club', 'Open 1'],
  handles: ['h0', 'h3'],
}
const SPELLINGS = [...NAMES.topics, 'NEWS', 'Cafe\u0301']

/**
 * Gives a function that makes up the next call, as `{ by, method, args }`, where `by` is a user, or undefined for the
 * store. `existing()` gives the ids of the posts that exist, which most calls go to. Each call has an hour of its own
 * in the past, so that there are many days, and a plain post may go back to share another's. `hasAudiences` adds
 * audiences, spaces, moderation and the application's own notifications.
 */
export function createHistory({ int, pick, chance }, steps, existing, { hasAudiences = false } = {}) {
  const start = (Math.floor(Date.now() / DAY) - 1) * DAY - steps * HOUR
  const made = []
  let step = 0
  const now = () => start + Math.min(step, steps) * HOUR
  const user = () => pick(NAMES.users)
  const post = () => (chance(0.9) && pick(existing())) || pick(NAMES.posts)
  const freeId = () => (chance(0.9) && pick(NAMES.posts.filter((id) => !existing().includes(id)))) || post()
  const some = (name, probability, values) => (chance(probability) ? { [name]: values } : {})
  const draft = (more) => ({ id: freeId(), body: `b${step}`, ...more })
  const mentions = () => some('mentions', 0.3, [...new Set([user(), user()])])
  const topics = () => some('topics', 0.5, chance(0.8) ? [pick(SPELLINGS)] : NAMES.topics)
  const links = () => ({
    ...pick([{}, { topics: [] }, { mentions: [] }, { mentions: [user()] }]),
    ...topics(),
    ...mentions(),
  })

  const own = (method, args) => () => ({ by: user(), method, args: args() })
  const towards = (method, more) => () => {
    const by = user()
    return { by, method, args: [pick(NAMES.users.filter((id) => id !== by)), ...(more?.() ?? [])] }
  }
  /** A call that answers one of the last few of an earlier method, since one at random would seldom change anything. */
  const after = (earlier, answer) => () => {
    const call = pick(made.filter(({ by, method }) => by && method === earlier).slice(-4))
    return call ? answer(call.by, call.args) : pick(weighted)()
  }
  const undo = (earlier, method, count = 1) =>
    after(earlier, (by, args) => ({ by, method, args: args.slice(0, count) }))
  const redo = (method) => after(method, (by, args) => ({ by, method, args: [...args.slice(0, -1), now()] }))
  const decide = (method) => after('follow', (by, [followee]) => ({ by: followee, method, args: [by] }))
  const asAuthor = (method, ...more) => after('publish', (by, [{ id }]) => ({ by, method, args: [id, ...more] }))
  const trusted = (method, args) => () => ({ method, args: args() })
  const pair = () => {
    const { by, args } = towards()()
    return [by, ...args]
  }
  const profile = (id) => ({ id, handle: `h${NAMES.users.indexOf(id)}` })
  const space = () => pick(NAMES.spaces)
  const audience = () =>
    some('audience', hasAudiences ? 0.25 : 0, pick(['public', 'followers', 'followers', { space: space() }]))
  const joining = trusted('addMember', () => [space(), user(), { role: pick(['member', 'admin']) }])
  /** As `after`, for the store's calls. */
  const afterTrusted = (earlier, answer) => () => {
    const call = pick(made.filter(({ by, method }) => !by && method === earlier).slice(-4))
    return call ? answer(call.args) : pick(weighted)()
  }
  const lift = (method) => afterTrusted(method, ([id]) => ({ method, args: [id, false] }))
  const asMember = (method, args) => afterTrusted('addMember', ([id, by]) => ({ by, method, args: args(id) }))
  const hideReply = () => {
    const reply = pick(made.filter(({ method, args }) => method === 'publish' && args[0].replyTo).slice(-4))?.args[0]
    const parent = made.findLast(({ method, args }) => method === 'publish' && args[0].id === reply?.replyTo)
    return { by: parent?.by ?? user(), method: 'setHidden', args: [reply?.id ?? post(), true] }
  }

  const publishing = [
    own('publish', () => [draft({ ...topics(), ...some('ttl', 0.3, '1h') }), now() - int(6) * HOUR]),
    own('publish', () => [draft({ ...topics(), ...mentions(), ...audience() }), now()]),
    own('publish', () => [draft({ replyTo: post(), ...topics(), ...mentions() }), now()]),
  ]
  const restricting = [
    [2, trusted('createSpace', () => [{ id: space(), isPrivate: chance(0.5) }])],
    [1, trusted('deleteSpace', () => [space()])],
    [5, joining],
    [3, trusted('notify', () => [user(), { type: 'rsvp', actorId: user(), postId: post() }])],
    [3, afterTrusted('addMember', (args) => ({ method: 'removeMember', args: args.slice(0, 2) }))],
    [8, asMember('publish', (id) => [draft({ ...topics(), ...mentions(), audience: { space: id } }), now()])],
    [2, asMember('setHidden', () => [post(), true])],
    [4, hideReply],
    [3, after('setHidden', (by, [id]) => ({ by, method: 'setHidden', args: [id, false] }))],
    [2, trusted('setHidden', () => [post(), true])],
    [2, lift('setHidden')],
    [2, trusted('setSuspended', () => [user(), true])],
    [5, lift('setSuspended')],
  ]
  const weighted = [
    ...publishing.map((call) => [6, call]),
    [1, own('edit', () => [post(), { body: 'Edited' }])],
    [2, asAuthor('edit', { body: 'Edited' })],
    [5, after('publish', (by, [{ id }]) => ({ by, method: 'edit', args: [id, links()] }))],
    [4, after('publish', (_, [{ id }]) => own('publish', () => [draft({ replyTo: id, ...mentions() }), now()])())],
    [2, own('delete', () => [post()])],
    [2, asAuthor('delete')],
    [14, own('react', () => [post(), pick(NAMES.kinds), now()])],
    [5, undo('react', 'unreact', 2)],
    [3, redo('react')],
    [20, own('repost', () => [post(), now()])],
    [4, undo('repost', 'unrepost')],
    [3, redo('repost')],
    [14, towards('follow', () => [now()])],
    [3, undo('follow', 'unfollow')],
    [3, redo('follow')],
    [2, decide('removeFollower')],
    [4, decide('accept')],
    [2, decide('reject')],
    [3, own('setPrivate', () => [chance(0.5)])],
    [3, towards('block')],
    [1, after('block', (by, [other]) => ({ by: other, method: pick(['block', 'unblock']), args: [by] }))],
    [4, undo('block', 'unblock')],
    [3, towards('mute', () => pick([[], [{ for: '1h' }]]))],
    [1, undo('mute', 'muteBriefly')],
    [2, undo('mute', 'unmute')],
    [2, own('followTopic', () => [pick(SPELLINGS)])],
    [2, own('unfollowTopic', () => [pick(SPELLINGS)])],
    [2, own('lookAtInbox', () => [])],
    [3, own('markRead', () => [])],
    [2, own('setNotifications', () => [{ [pick(['reaction', 'reply', 'follow'])]: chance(0.6) }])],
    [1, trusted('deleteUser', () => [user()])],
    [10, trusted('createUser', () => [profile(user()), now()])],
    [1, trusted('follow', pair)],
    [1, trusted('unfollow', pair)],
    [1, trusted('deletePost', () => [post()])],
    [1, trusted('lapse', () => [post()])],
    ...(hasAudiences ? restricting : []),
  ].flatMap(([weight, call]) => Array(weight).fill(call))

  const founding = NAMES.spaces.map((id, n) => trusted('createSpace', () => [{ id, isPrivate: n === 0 }]))
  const opening = [
    ...NAMES.users.map((id) => trusted('createUser', () => [profile(id), now()])),
    own('setPrivate', () => [true]),
    ...(hasAudiences ? [...founding, ...Array(4).fill(joining)] : []),
  ]
  return () => {
    const isBare = existing().length < 5 && chance(0.5)
    made.push((opening[step++] ?? pick(isBare ? publishing : weighted))())
    return made.at(-1)
  }
}
