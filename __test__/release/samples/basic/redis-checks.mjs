// What the sample's streams, sink, entities and large value must give. `find…` only reads, and `use…` writes.
import assert from 'node:assert/strict'
import { buffer } from 'node:stream/consumers'
import { openFeedStore } from 'feedwire'
import { Repository, Schema } from 'feedwire/om'
import { consume } from '../../../support/consuming.mjs'
import { dataOf } from '../../../support/entities.mjs'
import { idsOf } from '../../../support/feed-stores.mjs'
import { until } from '../../../support/wait.mjs'
import * as sample from './values.mjs'

/** Leaves out the fields that a later version may add to a result. */
const pick = (object, ...names) => Object.fromEntries(names.map((name) => [name, object[name]]))

async function readAll(client, stream) {
  const length = await client.xLen(stream)
  assert.notEqual(length, 0, `${stream} is empty`)
  const entries = []
  for await (const entry of client.tail(stream, { from: '0' })) if (entries.push(entry) === length) break
  return entries
}

async function groupCounts(client) {
  const { groups } = await client.streamStats('jobs')
  return Object.fromEntries(groups.map((group) => [group.name, pick(group, 'lag', 'pending', 'retrying', 'dead')]))
}

export async function findEvents(client) {
  const events = (await readAll(client, sample.EVENTS)).map(({ message }) => message)
  const posted = ({ id, authorId, createdAt }) => ({ type: 'post.published', postId: id, authorId, createdAt })
  const expected = [
    ...[...sample.USERS, { id: 'gone', handle: 'gone' }].map(({ id, handle }) => ({
      type: 'user.created',
      userId: id,
      handle,
    })),
    ...[...sample.FOLLOWS, ['gone', 'ann']].map(([followerId, followeeId]) => ({
      type: 'followed',
      followerId,
      followeeId,
    })),
    ...[...sample.POSTS, { id: 'deleted', authorId: 'ben', createdAt: 1 }].map(posted),
    { type: 'unfollowed', followerId: 'gone', followeeId: 'ann' },
    { type: 'post.deleted', postId: 'deleted', authorId: 'ben' },
    { type: 'user.deleted', userId: 'gone', handle: 'gone' },
  ]
  // As sets, since the shards of a Cluster relay their events side by side.
  assert.deepEqual(
    new Set(events.map(({ id, at, ...event }) => ({ ...event, id: typeof id, at: typeof at }))),
    new Set(expected.map((event) => ({ ...event, version: 1, store: 'feed:', id: 'string', at: 'number' }))),
  )
}

export async function useEvents(client, store) {
  const [first] = await readAll(client, sample.EVENTS)
  await store.publish({ id: 'live', authorId: 'org:7', body: 'Live' })
  const posts = []
  for await (const { post } of store.subscribe('ann', { after: first.id })) if (posts.push(post) === 4) break
  assert.deepEqual(idsOf(posts).sort(), ['data', 'expiring', 'live', 'text'])
  await store.deletePost('live')
}

export async function useUnrelayedEvent(client) {
  assert.equal(await client.xLen('late-events'), 0)
  const store = await openFeedStore(client, { prefix: 'late:', events: 'late-events' })
  await until(() => client.xLen('late-events'))
  await store.close()
  const events = (await readAll(client, 'late-events')).map(({ message }) => pick(message, 'type', 'userId'))
  assert.deepEqual(events, [{ type: 'user.created', userId: 'ann' }])
}

export async function findJobs(client) {
  const entries = await readAll(client, 'jobs')
  assert.deepEqual(
    entries.map(({ message }) => message),
    sample.JOB_STATES.map(sample.job),
  )
  assert.deepEqual(await groupCounts(client), {
    audit: { lag: 8, pending: 0, retrying: 0, dead: 0 },
    workers: { lag: 1, pending: 2, retrying: 3, dead: 1 },
  })
  const dead = entries[sample.JOB_STATES.indexOf('dead')]
  const [letter] = await client.deadLetters('jobs', 'workers').list()
  assert.deepEqual(pick(letter, 'id', 'message', 'attempts'), { ...pick(dead, 'id', 'message'), attempts: 2 })
  assert.match(letter.error, /No luck with dead/)
  const failedAfterMs = letter.failedAt - Number.parseInt(dead.id, 10)
  assert.ok(failedAfterMs >= 0 && failedAfterMs < 60_000, `failed after ${failedAfterMs} ms`)
}

export async function useJobs(client) {
  const { seen, messages, consumer } = await consume(client, 'jobs', { claimAfter: '2s' })
  await messages(5)
  assert.equal(await client.deadLetters('jobs', 'workers').replay(), 1)
  await messages(6)
  await consumer.close()

  const attempts = { due: 2, leased: 2, pending: 1, unread: 1, replayed: 1, dead: 1 }
  assert.deepEqual(
    new Set(seen.map(({ message, attempt }) => ({ message, attempt }))),
    new Set(Object.entries(attempts).map(([state, attempt]) => ({ message: sample.job(state), attempt }))),
  )
  assert.deepEqual((await groupCounts(client)).workers, { lag: 0, pending: 0, retrying: 1, dead: 0 })

  const audit = await consume(client, 'jobs', { group: 'audit' })
  assert.deepEqual(await audit.messages(8), sample.JOB_STATES.map(sample.job))
  await audit.consumer.close()
  assert.equal(await client.trimAcknowledged('jobs'), sample.JOB_STATES.indexOf('far'))
}

export async function findSink(client) {
  const source = { stream: 'log', topic: 'orders:eu', partition: '2' }
  const { offset, timestamp } = sample.RECORDS[1]
  assert.deepEqual(await readAll(client, client.createSink().keyFor(sample.SOURCE)), [
    { id: '0-1', message: { ...source, payload: { total: 5 }, offset: '0' } },
    {
      id: `${offset}-1`,
      message: { ...source, payload: [1], offset, timestamp: `${timestamp}`, 'header:trace': 'abc' },
    },
  ])
}

export async function useSink(client) {
  const next = { offset: '9007199254740994', payload: '{}' }
  const result = await client.createSink().write(sample.SOURCE, [...sample.RECORDS, next])
  assert.deepEqual(pick(result, 'written', 'duplicates', 'invalid'), { written: 1, duplicates: 2, invalid: 0 })
}

const openPeople = (client) => new Repository(new Schema('person', sample.PERSON_FIELDS), client)

export async function findEntities(client) {
  const people = openPeople(client)
  // As at each start of an application. The schema is the same, so it has nothing to do.
  await people.createIndex()
  for (const [id, person] of Object.entries(sample.PEOPLE)) assert.deepEqual(dataOf(await people.fetch(id)), person)

  const where = (field) => people.search().where(field)
  const searches = [
    [people.search(), ['expiring', 'p1', 'p2']],
    [people.search().sortBy('age'), ['p2', 'p1', 'expiring']],
    [where('name').equals('äNNE'), ['p1']],
    [where('code').equals('ab'), ['p2']],
    [where('age').between(-1, 0), ['p2']],
    [where('verified').true(), ['p1']],
    [where('born').before(new Date(0)), ['p2']],
    [where('home').inRadius((circle) => circle.origin(13.41, 52.52).radius(5).km), ['p1']],
    [where('skills').contains('lua'), ['p1', 'p2']],
    [where('scores').contains(-1.5), ['p1']],
    [where('statement').matches('run garden'), ['p1', 'p2']],
    [where('statement').matchesExactly('garden runs'), ['p2']],
    [where('city').equals('berlin'), ['p1']],
  ]
  for (const [search, ids] of searches) assert.deepEqual(await search.allIds(), ids)
}

export async function useEntities(client) {
  const people = openPeople(client)
  await people.update('p1', { skills: ['go'] })
  await people.remove('p2')
  await people.save('p3', { skills: ['lua', 'go'] })
  const withSkill = (skill) => people.search().where('skills').contains(skill).allIds()
  assert.deepEqual([await withSkill('lua'), await withSkill('go')], [['p3'], ['p1', 'p3']])
}

export async function findLargeValue(client) {
  assert.ok((await buffer(client.readStream('large'))).equals(sample.LARGE_VALUE))
}

/** These reads write, since they clear away what has expired. */
export async function useExpired(client) {
  const store = await openFeedStore(client, { prefix: 'expired:' })
  assert.deepEqual(idsOf(await store.postsByAuthor('ann')), ['kept'])
  await store.close()
  const visits = new Repository(new Schema('visit', { page: { type: 'string' } }), client)
  assert.deepEqual(await visits.search().where('page').equals('home').allIds(), ['kept'])
}
