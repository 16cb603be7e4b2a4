// What must hold of any store, whatever was done to it and wherever that stopped. It needs no model.

import assert from 'node:assert/strict'
import { scanKeys } from './keys.mjs'
import { readEverything } from './viewer-reads.mjs'
import { until } from './wait.mjs'

/** Asserts that counts, lists and badges agree, and gives all the answers. `names` has every user and post. */
export async function assertAgreement(store, names, context) {
  const answers = await readEverything(store, names)
  const asked = (viewer, read) => answers[`${viewer}: ${read}`]
  const same = (what, actual, expected) =>
    assert.deepEqual({ context, what, value: actual }, { context, what, value: expected })
  const users = names.users.filter((id) => asked(null, `user(${id})`))
  const ids = (items) => items.map(({ id }) => id).sort()

  for (const me of users) {
    const inbox = asked(me, 'notifications()')
    same(`${me}'s badge`, asked(me, 'unreadCount()'), inbox.filter(({ isUnread }) => isUnread).length)
    const [following, followers] = [await store.following(me), await store.followers(me)]
    same(`${me}'s counts`, asked(me, `user(${me})`).counts, {
      following: following.length,
      followers: followers.length,
    })

    for (const other of users.filter((id) => id !== me)) {
      const [mine, theirs] = [asked(me, `user(${other})`)?.viewer, asked(other, `user(${me})`)?.viewer]
      const isApart = Boolean(mine?.blocked || theirs?.blocked)
      same(`whether ${me} finds ${other}`, Boolean(mine), !isApart || Boolean(mine?.blocked))
      same(`whether ${me} lists ${other} as blocked`, ids(asked(me, 'blocked()')).includes(other), !!mine?.blocked)
      same(`whether ${me} follows ${other}`, following.includes(other), !isApart && mine.following)
      same(`whether ${me} is followed by ${other}`, followers.includes(other), !isApart && mine.followedBy)
      same(`whether ${other} asks ${me}`, ids(asked(me, 'requests()')).includes(other), !isApart && theirs.requested)
      const shown = [...asked(me, 'home()').map(({ author }) => author), ...inbox.flatMap(({ actors }) => actors)]
      if (isApart) same(`whether ${me} is shown ${other}`, ids(shown).includes(other), false)
    }

    for (const { type, post, actors, actorCount } of inbox) {
      same(`the actors of ${me}'s ${type}`, actors.length, Math.min(Math.max(actorCount, 1), 3))
      if (post) same(`the post of ${me}'s ${type}`, asked(me, `post(${post.id})`)?.body, post.body)
      for (const { id } of actors) {
        const hasActed = {
          reaction: () => ids(asked(me, `reactors(${post.id})`)).includes(id),
          repost: () => asked(id, `post(${post.id})`)?.viewer.reposted ?? users.includes(id),
          follow: () => followers.includes(id),
          follow_accepted: () => true,
          follow_request: () => ids(asked(me, 'requests()')).includes(id),
        }[type]
        same(`whether ${id} stands behind ${me}'s ${type}`, hasActed ? hasActed() : post.authorId === id, true)
      }
    }
  }

  for (const id of names.posts) {
    const views = [...users, null].map((viewer) => [viewer, asked(viewer, `post(${id})`)]).filter(([, view]) => view)
    for (const [viewer, { counts }] of views) same(`the counts of ${id} for ${viewer}`, counts, views[0][1].counts)
    for (const [viewer, view] of views.filter(([viewer]) => viewer && !asked(viewer, `post(${id})`).replyTo)) {
      const isListed = ids(asked(viewer, `posts(${viewer})`)).includes(id)
      same(`whether ${viewer} lists ${id}`, isListed, view.viewer.reposted || view.authorId === viewer)
    }
    // A visitor has no blocks or mutes, so their lists are whole, but for replies that privacy or a block hides.
    const counts = asked(null, `post(${id})`)?.counts
    if (!counts) continue
    const replies = (await store.getPosts(names.posts)).filter(
      (post) => post?.replyTo === id && users.includes(post.authorId),
    )
    same(`the count of replies to ${id}`, replies.length, counts.replies)
    const open = replies.filter((reply) => asked(null, `post(${reply.id})`))
    same(`the replies to ${id}`, ids(asked(null, `replies(${id})`)), ids(open))
    for (const kind of names.kinds) {
      const reactors = ids(asked(null, `reactors(${id},${kind})`))
      same(`the count of ${kind} on ${id}`, reactors.length, counts.reactions[kind] ?? 0)
      for (const [viewer, view] of views) {
        same(
          `whether ${viewer} holds ${kind} on ${id}`,
          view.viewer.reactions.includes(kind),
          reactors.includes(viewer),
        )
      }
    }
    if (views.length > users.length) {
      same(`the reposts of ${id}`, views.filter(([, view]) => view.viewer.reposted).length, counts.reposts)
    }
  }
  return answers
}

/** A store's keys, but for each shard's two counters, and those that expire within the hour and are no post. */
export async function lastingKeys(client) {
  const keys = (await scanKeys(client)).filter((key) => !/}:(stamp|copied)$/.test(key)).sort()
  const lifetimes = await Promise.all(keys.map((key) => client.pTTL(key)))
  return keys.filter((key, n) => lifetimes[n] === -1 || lifetimes[n] > 3_600_000 || key.includes(':post:'))
}

/** Repeats assertions until the background work has made them true, and otherwise fails as they last did. */
export async function eventually(check) {
  const passes = () =>
    check().then(
      () => true,
      () => false,
    )
  await until(passes, { interval: 200, timeout: 40_000 }).catch(check)
}

/** Waits for the background clearing to leave just these keys, and any that are `allowed`. */
export function assertKeysComeTo(client, expected, allowed = undefined) {
  return eventually(async () => {
    assert.deepEqual(
      (await lastingKeys(client)).filter((key) => !allowed?.test(key)),
      expected,
    )
  })
}
