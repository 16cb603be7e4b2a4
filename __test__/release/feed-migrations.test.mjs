// Migrations of a feed store on Redis that are cut short, raced, or larger than a step.
import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { Redis } from 'ioredis'
import { interrupt } from '../support/feed-crash.mjs'
import { FORMAT_VERSION } from '../support/feed-format.mjs'
import { idsOf, numbered } from '../support/feed-stores.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'
import { WRITE_REFUSALS } from '../support/write-refusals.mjs'
import { KEY_PREFIX } from './samples/basic/values.mjs'
import { findNames, NAMES_OPTIONS, useNames } from './samples/names.mjs'
import { findSocial, SOCIAL_OPTIONS, useSocial } from './samples/social.mjs'
import { fillOldStore, ROOT } from './support/old-feed.mjs'
import { loadLines, readRedisFixture } from './support/redis-fixture.mjs'

const SAMPLES = [
  { options: NAMES_OPTIONS, find: findNames, use: useNames },
  { options: SOCIAL_OPTIONS, find: findSocial, use: useSocial },
]
/** With sixteen shards most steps are the same in another shard, so only some are tried. */
const LAYOUTS = [
  { fixture: 'server', stride: 1 },
  { fixture: 'cluster', stride: 13 },
]

describe('the migration of a feed store', () => {
  let server
  let redis
  before(async () => {
    server = await startRedis()
    redis = new Redis(server.url, { protocol: 2 }).on('error', () => {})
  })
  after(() => {
    redis.disconnect()
    return server.stop()
  })

  async function load(fixture, prefix) {
    await redis.flushall()
    const lines = readRedisFixture('782ac24', fixture).filter((line) => line.includes(`"${KEY_PREFIX}${prefix}`))
    const commands = []
    await loadLines(lines, (_key, words) => commands.push(redis.call(...words)))
    await Promise.all(commands)
  }

  async function withStore(options, work, clientOptions = { keyPrefix: KEY_PREFIX }) {
    const client = createClient({ url: server.url, logger: false, ...clientOptions })
    try {
      return await work(await openFeedStore(client, options))
    } finally {
      await client.close()
    }
  }

  const stallAfter = (steps, options) =>
    interrupt(server, KEY_PREFIX, steps, (_store, client) => openFeedStore(client, options))

  /** A store of format 3 with one shard and no `keyPrefix`. `script` is Lua that fills it, with `root` set. */
  async function fill(script) {
    await redis.flushall()
    await redis.hset('feed:format', 'version', 3, 'shards', 1)
    await redis.eval(`local root = KEYS[1] ${script}`, 1, ROOT)
  }

  for (const { fixture, stride } of LAYOUTS) {
    for (const { options, find, use } of SAMPLES) {
      const name = `${options.prefix} of the ${fixture} fixture`

      it(`goes on where a process died, and is not harmed by one that wakes late: ${name}`, async () => {
        for (let steps = 0; ; steps += stride) {
          await load(fixture, options.prefix)
          const first = await stallAfter(steps, options)
          try {
            await withStore(options, async (store) => {
              await find(store)
              await first.resume()
              await find(store)
              await use(store)
            })
          } finally {
            first.crash()
          }
          if (first.isDone) return assert.ok(steps > 8)
        }
      })

      it(`can be started by several processes at once: ${name}`, async () => {
        await load(fixture, options.prefix)
        await Promise.all([1, 2, 3].map(() => withStore(options, find)))
        await withStore(options, use)
      })
    }
  }

  it('bars earlier releases from its first step on, and stops their writers', async () => {
    const root = `${KEY_PREFIX}names:`
    await load('server', 'names:')
    for (let steps = 0; !(await redis.exists(`${root}{0}:deleting`, `${root}{0}:migration`)); steps++) {
      const stalled = await stallAfter(steps, NAMES_OPTIONS)
      stalled.crash()
      assert.equal(stalled.isDone, false)
    }
    assert.equal(await redis.exists(`${root}{0}:migration`), 0)
    assert.equal(await redis.hget(`${root}format`, 'version'), `${FORMAT_VERSION}`)
    // What their createUser and their viewers read before they write.
    await assert.rejects(redis.sismember(`${root}{0}:deleting`, 'new'), /WRONGTYPE/)

    await withStore(NAMES_OPTIONS, async (store) => {
      // As far as their deleteUser comes before it fails.
      await redis.del(`${root}{0}:handle:josé`)
      await redis.rename(`${root}{0}:account:auth0|a b`, `${root}{0}:deleted:auth0|a b`)
      await store.deleteUser('auth0|a b')
      assert.deepEqual([await redis.keys('*auth0*'), await store.feed('plain')], [[], []])
    })
  })

  it('says why a server that takes no writes cannot open the store, which stays as it was', async (t) => {
    await load('server', 'names:')
    t.after(await WRITE_REFUSALS.NOREPLICAS(server))
    await assert.rejects(withStore(NAMES_OPTIONS, findNames), /must be migrated/)
    assert.ok((await redis.hget(`${KEY_PREFIX}names:format`, 'version')) <= 3)
  })

  it('lists every user across a restart in mid-scan, for a user without the dangerous commands', async (t) => {
    const acl = ['--user', 'default', 'on', 'nopass', '~*', '&*', '+@all', '-@dangerous', '+save']
    const own = await startRedis({ args: acl })
    t.after(() => own.stop())
    await own.cli('HSET', 'feed:format', 'version', 1, 'shards', 1)
    await fillOldStore(own, { authors: 4000, each: 1 })
    await own.cli('RENAME', 'feed:format', 'aside')
    const first = await interrupt(own, '', 18, async (_store, client) => {
      await own.cli('RENAME', 'aside', 'feed:format')
      return openFeedStore(client)
    })
    first.crash()
    const listed = await own.cli('ZCARD', `${ROOT}users`)
    assert.ok(listed > 0 && listed < 4000, `${listed} users were listed before the restart`)
    await own.cli('SAVE')
    await own.restart()

    const store = await openFeedStore(own.url)
    t.after(() => store.close())
    const ids = []
    for await (const { id } of store.users()) ids.push(id)
    assert.deepEqual(ids, [...numbered('a', 4000), 'reader'].sort())
  })

  it('clears long timelines of the posts that are gone, and lists those that will expire', async () => {
    await fill('')
    await fillOldStore(server, { authors: 2, each: 5000, livingEvery: 997 })
    const stored = (await redis.keys(`${ROOT}post:*`)).map((key) => key.slice(`${ROOT}post:`.length)).sort()
    const [brief, ...living] = stored
    await redis.pexpire(`${ROOT}post:${brief}`, 3_600_000)
    const due = await redis.pexpiretime(`${ROOT}post:${brief}`)
    const listed = async () => [...(await redis.zunion(2, `${ROOT}posts:a0`, `${ROOT}posts:a1`))].sort()
    const check = async (store) => {
      assert.deepEqual(await listed(), stored)
      assert.equal((await store.as('reader').post(brief)).expiresAt, due)
      assert.equal(await redis.zscore(`${ROOT}expiries`, brief), String(due))
      await store.expirePost(brief, 1)
      await until(async () => (await listed()).length === living.length)
      assert.deepEqual(idsOf(await store.feed('reader')).sort(), living)
    }
    await withStore({}, check, {})
  })

  it('counts whole threads, dates no follow, and cleans up what had ended', async () => {
    await fill(`
      local function post(id, life, parent, parent_life, reactions)
        redis.call('HSET', root .. 'post:' .. id, 'authorId', 'ann', 'createdAt', 1, 'body', id, 'life', life)
        redis.call('HSET', root .. 'life:' .. life, 'id', id, 'author', 'ann', 'claim', '', 'reactions', '{"like":1}')
        redis.call('ZADD', root .. 'marked:' .. life .. '\\tlike', 7, 'ann')
        redis.call('ZADD', root .. 'marks:ann', 0, life .. '\\tlike')
        if parent then
          redis.call('HSET', root .. 'post:' .. id, 'parent', parent .. '\\t' .. parent_life)
          redis.call('HSET', root .. 'life:' .. life, 'parent', parent_life, 'parentAuthor', 'ann')
          redis.call('ZADD', root .. 'replies:' .. parent_life, 1, id)
        else
          redis.call('ZADD', root .. 'posts:ann', 1, id)
        end
      end
      redis.call('SET', root .. 'stamp', 100)
      for _, id in ipairs({ 'ann', 'ben' }) do
        redis.call('HSET', root .. 'user:' .. id, 'handle', id, 'createdAt', 0, 'life', id)
      end
      redis.call('ZADD', root .. 'following:ben', 0, 'ann')
      redis.call('ZADD', root .. 'followers:ann', 0, 'ben')
      post('top', '1-0')
      for n = 2, 6 do
        post('r' .. n, n .. '-0', n == 2 and 'top' or 'r' .. n - 1, n - 1 .. '-0')
      end
      post('ended', '10-0')
      post('orphan', '11-0', 'ended', '10-0')
      redis.call('DEL', root .. 'post:ended')
      redis.call('RPUSH', root .. 'chores', 'life\\t10-0')`)
    const check = async (store) => {
      assert.deepEqual(await redis.hmget(`${ROOT}counts:1-0`, 'replies', 'thread'), ['1', '5'])
      assert.deepEqual(await redis.hmget(`${ROOT}counts:4-0`, 'replies', 'thread'), ['1', '2'])
      assert.equal(await redis.zscore(`${ROOT}followers-since:ann`, 'ben'), '0')
      assert.deepEqual((await store.as('ann').post('r6')).viewer.reactions, ['like'])
      assert.equal(await store.getPost('orphan'), null)
      await until(async () => (await redis.keys(`${ROOT}*1[01]-0*`)).length === 0)
      assert.equal(await redis.exists(`${ROOT}post:orphan`), 0)
      assert.equal(await redis.zcard(`${ROOT}reacted:ann`), 6)
    }
    await withStore({}, check, {})
  })

  it('merges topics and kinds that are larger than a step, and keeps those that show nothing', async () => {
    await fill(`
      local heart, emoji, blank = '\u2764', '\u2764\ufe0f', '\u200b'
      redis.call('SET', root .. 'stamp', 1)
      for n = 1, 3000 do
        local user, post, topic = 'u' .. n, 'p' .. n, n % 2 == 0 and 'big' or '#big'
        redis.call('HSET', root .. 'user:' .. user, 'handle', user, 'createdAt', 0, 'life', 'f')
        redis.call('HSET', root .. 'post:' .. post, 'authorId', 'u1', 'createdAt', n, 'body', 'Hi', 'life', n .. '-0')
        redis.call('HSET', root .. 'post:' .. post, 'links', cjson.encode({ topics = { topic } }))
        redis.call('HSET', root .. 'life:' .. n .. '-0', 'id', post, 'author', 'u1', 'claim', '', 'topics', topic)
        redis.call('ZADD', root .. 'topic:' .. topic, n, post)
        for _, kind in ipairs(n == 1 and { heart, emoji, blank } or { n <= 1000 and heart or emoji }) do
          redis.call('ZADD', root .. 'marked:1-0\\t' .. kind, n, user)
          redis.call('ZADD', root .. 'marks:' .. user, 0, '1-0\\t' .. kind)
        end
      end
      redis.call('HSET', root .. 'life:1-0', 'reactions', cjson.encode({ [heart] = 1000, [emoji] = 2001, [blank] = 1 }))
      redis.call('ZADD', root .. 'topics:u2', 0, '#big\\t#Big', 0, 'big\\tbig', 0, blank .. '\\t' .. blank)`)
    const check = async (store) => {
      const [author, reader] = [store.as('u1'), store.as('u2')]
      assert.deepEqual(await redis.keys(`${ROOT}topic:*`), [`${ROOT}topic:big`])
      assert.equal(await redis.zcard(`${ROOT}topic:big`), 3000)
      assert.deepEqual(idsOf((await reader.home({ limit: 3 })).items), ['p3000', 'p2999', 'p2998'])
      assert.deepEqual((await reader.topics()).items.sort(), ['big', '\u200b'])
      await reader.unfollowTopic('\u200b')
      assert.deepEqual((await reader.topics()).items, ['big'])
      assert.deepEqual((await author.post('p1')).counts.reactions, { '\u2764': 3000, '\u200b': 1 })
      await author.unreact('p1', '\u200b')
      assert.deepEqual((await author.unreact('p1', '\u2764\ufe0f')).counts.reactions, { '\u2764': 2999 })
    }
    await withStore({}, check, {})
  })
})
