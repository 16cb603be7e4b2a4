// Random histories of every verb give, through every read and for every viewer, what a plain model gives.
// FEEDWIRE_SEEDS above 1 tries that many, and longer ones.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openFeedStore } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { idsOf } from '../support/feed-stores.mjs'
import { createRandom } from '../support/random.mjs'
import { createHistory, NAMES } from '../support/viewer-history.mjs'
import { SocialModel } from '../support/viewer-model.mjs'
import { assertSameAnswers, outcome, readAll, readEverything, readsOf } from '../support/viewer-reads.mjs'

const SEEDS = Number(process.env.FEEDWIRE_SEEDS ?? 1)
const STEPS = SEEDS > 1 ? 320 : 160
const STEPS_BETWEEN_AUDITS = 80

/** Makes one call on the store and on the model, and gives both outcomes. Some calls stand for several. */
async function play({ by, method, args }, { store, model, pass, seen }) {
  const [real, plain] = by === undefined ? [store, model] : [store.as(by), model.as(by)]
  const both = async (onReal, onPlain) => [await outcome(onReal), await outcome(onPlain)]
  const thenWait = (call) => call.finally(() => pass(4))
  const person = model.users.get(by)
  switch (method) {
    case 'lapse':
      if (model.posts.get(args[0])?.parent) return []
      return both(
        () => thenWait(real.expirePost(args[0], 1)),
        () => plain.deletePost(args[0]),
      )
    case 'muteBriefly':
      return both(
        () => thenWait(real.mute(args[0], { for: 1 })),
        () => {
          plain.mute(args[0])
          plain.unmute(args[0])
        },
      )
    case 'lookAtInbox':
      if (person) seen.set(person, [(await real.notifications()).upTo, model.inbox.alerts])
      return []
    case 'markRead': {
      const upTo = seen.get(person) ?? []
      seen.delete(person)
      return both(
        () => real.markRead(upTo[0]),
        () => plain.markRead(upTo[1]),
      )
    }
    default:
      return both(
        () => real[method](...args),
        () => plain[method](...args),
      )
  }
}

/** `top` has the posts of a list, by their scores. Equal scores may come in any order. */
async function assertRanked(me, posts, options, context) {
  const [halfLife, weights] = [2 * 86_400_000, { reaction: 1, repost: 5, reply: 2 }]
  const ranked = await outcome(() => readAll((page) => me.top({ ...options, ...page, halfLife, weights }), 3))
  const byId = (list) => Object.fromEntries(list.map((post) => [post.id, post]))
  assert.deepEqual(
    { context, length: ranked.length, ...byId(ranked) },
    { context, length: posts.length, ...byId(posts) },
  )
  const logScores = ranked.map(({ counts: { reactions, reposts, replies }, createdAt }) => {
    const reacted = Object.values(reactions).reduce((sum, count) => sum + count, 0)
    const points = 1 + reacted * weights.reaction + reposts * weights.repost + replies * weights.reply
    return Math.log2(points) + createdAt / halfLife
  })
  assert.ok(
    logScores.every((score, n) => n === 0 || score <= logScores[n - 1] + 1e-6),
    `${context}: ${idsOf(ranked)} have the scores ${logScores}`,
  )
}

async function audit(store, model, random, context) {
  const expected = await readEverything(model, NAMES)
  assertSameAnswers(await readEverything(store, NAMES, random.int(1, 5)), expected, context)
  for (const id of model.users.keys()) {
    assert.deepEqual(idsOf(await store.feed(id, { limit: 100 })), model.feedIds(id), `${context}: feed(${id})`)
    const topic = random.pick(NAMES.topics)
    await assertRanked(store.as(id), expected[`${id}: home()`], { window: '60d' }, `${context}: ${id}: top()`)
    const inTopic = expected[`${id}: topic(${topic})`]
    const since = (random.pick(inTopic)?.createdAt ?? Date.now() - 86_400_000) - 1_800_000
    const recent = inTopic.filter((post) => post.createdAt > since)
    await assertRanked(store.as(id), recent, { topic, window: Date.now() - since }, `${context}: ${id}: top(${topic})`)
  }
  return expected
}

forEachBackend((backend) => {
  for (let number = 1; number <= SEEDS; number++) {
    const seed = `model ${number}`
    test(`random histories give what a plain model gives (seed "${seed}")`, async (t) => {
      const client = backend.connect(t)
      const [store, model] = [await openFeedStore(client, { strict: false }), new SocialModel()]
      const stage = { store, model, pass: (ms) => backend.pass(client, ms), seen: new Map() }
      const random = createRandom(seed)
      const nextCall = createHistory(random, STEPS, () => [...model.posts.keys()], { hasAudiences: true })
      const [history, answers] = [[], []]
      let hasPassed = false
      t.after(() => hasPassed || console.error(`The history of the seed "${seed}":\n${history.join('\n')}`))
      for (let step = 1; step <= STEPS; step++) {
        const call = nextCall()
        const context = `step ${step}: ${call.by ?? 'store'}.${call.method} ${JSON.stringify(call.args)}`
        const [actual, expected] = await play(call, stage)
        if (typeof expected !== 'string' || !expected.startsWith('refused')) history.push(context)
        assert.deepEqual({ context, result: actual }, { context, result: expected })

        const id = random.pick(NAMES.users)
        const reads = readsOf(id, NAMES)
        for (const label of ['home()', 'notifications()', random.pick(Object.keys(reads))]) {
          const ask = async (where) => ({ [label]: await outcome(() => reads[label](where.as(id), 6)) })
          answers.push(await ask(model))
          assertSameAnswers(await ask(store), answers.at(-1), `${context}, read by ${id}`)
        }
        if (step % STEPS_BETWEEN_AUDITS === 0) answers.push(await audit(store, model, random, context))
      }
      for (const sign of ['"replyTo"', '"actors"', '"reposted":true', '"space":', '"isHidden":true']) {
        assert.ok(JSON.stringify(answers).includes(sign), `the run must reach answers with ${sign}`)
      }
      hasPassed = true
    })
  }
})
