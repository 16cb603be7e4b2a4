import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { tool } from '../../scripts/lib/tools.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { findFeeds, useFeeds } from './samples/basic/feed-checks.mjs'
import * as checks from './samples/basic/redis-checks.mjs'
import { EVENTS, KEY_PREFIX } from './samples/basic/values.mjs'
import { findNames, NAMES_OPTIONS, useNames } from './samples/names.mjs'
import { findSocial, SOCIAL_OPTIONS, useSocial } from './samples/social.mjs'
import * as work from './samples/work.mjs'
import { dumpLines, loadLines, readRedisFixture } from './support/redis-fixture.mjs'

function oneServer(name, program) {
  async function start() {
    const server = await startRedis({ binary: tool(program) })
    const send = (_key, words) => server.cli(...words)
    return { servers: [server], options: { url: server.url }, send, stop: () => server.stop() }
  }
  return { name, fixture: 'server', start }
}

async function threeMasters() {
  const cluster = await startCluster()
  const send = (key, words) => cluster.cli(key, ...words)
  return { servers: cluster.masters, options: { cluster: cluster.urls }, send, stop: () => cluster.stop() }
}

async function inMemory() {
  const options = { url: `memory://${randomUUID()}` }
  const loader = createClient(options)
  return { options, send: (_key, words) => loader.sendCommand(words), stop: () => loader.close() }
}

const PLACES = [
  oneServer('Redis 7.0', 'redis-server-7.0'),
  oneServer('Redis 8', 'redis-server'),
  oneServer('Valkey', 'valkey-server'),
  { name: 'a Cluster', fixture: 'cluster', start: threeMasters },
  { name: 'the memory engine', fixture: 'server', start: inMemory },
]

/** Runs `defineTests(opened, fixture)` on each place, with what the release of `commit` stored. */
function forEachPlace(commit, defineTests) {
  for (const { name, fixture, start } of PLACES) {
    describe(`what ${commit} stored, on ${name}`, () => {
      const opened = {}
      let place
      before(async () => {
        const lines = readRedisFixture(commit, fixture)
        place = await start()
        await loadLines(lines, place.send)
        if (place.servers) assert.deepEqual(await dumpLines(place.servers), lines)
        opened.client = createClient({ ...place.options, keyPrefix: KEY_PREFIX })
        opened.store = await openFeedStore(opened.client, { events: EVENTS })
      })
      after(async () => {
        await opened.store?.close()
        await opened.client?.close({ timeout: '2s' })
        await place?.stop()
      })
      defineTests(opened, fixture)
    })
  }
}

function testBasics(opened, fixture) {
  it('has its users, follows and posts', () => findFeeds(opened.store))
  it('has its events', () => checks.findEvents(opened.client))
  it('has its entries, groups and dead letters', () => checks.findJobs(opened.client))
  it("has its sink's entries", () => checks.findSink(opened.client))
  it('has its entities, and searches match them', () => checks.findEntities(opened.client))
  it('has its large value', () => checks.findLargeValue(opened.client))

  it('resumes a subscription from a stored event', () => checks.useEvents(opened.client, opened.store))
  it('changes its feeds, and adds to them', () => useFeeds(opened.store))
  it('runs the retries that are due, what a crash left, and replayed letters', () => checks.useJobs(opened.client))
  it('skips the offsets that its sink has', () => checks.useSink(opened.client))
  it('keeps its index true through changes', () => checks.useEntities(opened.client))
  it('hides what has expired since', () => checks.useExpired(opened.client))
  if (fixture === 'cluster') {
    it('relays an event that was left in an outbox', () => checks.useUnrelayedEvent(opened.client))
  }
}

forEachPlace('2f60f22', testBasics)

forEachPlace('782ac24', (opened, fixture) => {
  const withStore = (options, check) => async (t) => {
    const store = await openFeedStore(opened.client, options)
    t.after(() => store.close())
    await check(store)
  }

  testBasics(opened, fixture)

  it('has its loose names, renames and edits', withStore(NAMES_OPTIONS, findNames))
  it('has what its viewers wrote', withStore(SOCIAL_OPTIONS, findSocial))
  it('has its held and paused work, its timers and its schedules', () => work.findWork(opened.client))

  it('keeps its handles apart, and frees them', withStore(NAMES_OPTIONS, useNames))
  it('undoes and deletes what its viewers wrote', withStore(SOCIAL_OPTIONS, useSocial))
  it("runs each key's waiting work in order", () => work.useOrdered(opened.client))
  it('runs what a rate limit held', () => work.useLimited(opened.client))
  it('stays paused until it is resumed', () => work.usePaused(opened.client))
  it('remembers its keys, and fires its timers and schedules', () => work.useTimed(opened.client))
})
