// Stores the sample through a released package's public API.
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { consume, hang } from '../../../support/consuming.mjs'
import { until } from '../../../support/wait.mjs'
import * as sample from './values.mjs'

/** Fills a store with the sample's users, follows and posts, and adds and removes one more of each. */
export async function storeFeeds(store) {
  for (const { createdAt, ...user } of sample.USERS) await store.createUser(user, createdAt)
  for (const follow of sample.FOLLOWS) await store.follow(...follow)
  for (const { createdAt, ...post } of sample.POSTS) {
    await store.publish({ ...post, ttl: post.id === 'expiring' ? sample.CENTURY_MS : undefined }, createdAt)
  }
  await store.createUser({ id: 'gone', handle: 'gone' })
  await store.follow('gone', 'ann')
  await store.unfollow('gone', 'ann')
  await store.publish({ id: 'deleted', authorId: 'ben', body: 'Deleted' }, 1)
  await store.deletePost('deleted')
  await store.deleteUser('gone')
}

/** Stores all of the sample through `client`. `connect` gives another like it. */
export async function storeBasics({ feedwire, om }, client, { connect, isCluster }) {
  const store = await feedwire.openFeedStore(client, { events: sample.EVENTS })
  await storeFeeds(store)
  await until(async () => (await client.xLen(sample.EVENTS)) === 16)
  await store.close()

  await storeJobs(client, connect)
  await client.createSink().write(sample.SOURCE, sample.RECORDS)
  await pipeline(Readable.from([sample.LARGE_VALUE]), client.writeStream('large', sample.CENTURY_MS / 1000))

  const people = new om.Repository(new om.Schema('person', sample.PERSON_FIELDS), client)
  await people.createIndex()
  for (const [id, person] of Object.entries(sample.PEOPLE)) await people.save(id, person)
  await people.expire('expiring', sample.CENTURY_MS / 1000)

  await storeExpired({ feedwire, om }, client)
  if (isCluster) await storeUnrelayedEvent(feedwire, client)
}

/** Leaves one entry in each of the sample's states. */
async function storeJobs(client, connect) {
  const add = (state) => client.createProducer().add('jobs', sample.job(state))
  const refuse = ({ message }) => Promise.reject(new Error(`No luck with ${message.state}`))
  const handleAll = async (states, { attempts = 1, ...options } = {}) => {
    const { consumer, messages } = await consume(client, 'jobs', { name: 'tidy', ...options })
    const ids = []
    for (const state of states) ids.push(await add(state))
    await messages(states.length * attempts)
    await consumer.close()
    return ids
  }

  await handleAll(['done'])
  const [, replayed] = await handleAll(['dead', 'replayed'], { handler: refuse, attempts: 2, retries: 1, retryTime: 1 })
  await handleAll(['far'], { handler: refuse, retryTime: sample.CENTURY_MS })
  await handleAll(['due'], { handler: refuse, retryTime: '5s' })

  // This consumer ends as in a crash, with one entry in its first attempt and one in its second.
  const doomed = connect()
  const handler = (data, _stream, { attempt }) =>
    data.message.state === 'leased' && attempt === 1 ? refuse(data) : hang()
  const { messages } = await consume(doomed, 'jobs', { name: 'crashed', concurrency: 2, retryTime: 1, handler })
  await add('leased')
  await messages(2)
  await add('pending')
  await messages(3)
  doomed.disconnect()
  // A read that it left blocked would take the next entry, and blocks for up to 400 ms.
  await sleep(1000)

  await client.deadLetters('jobs', 'workers').replay(replayed)
  await add('unread')
  await client.xGroupCreate('jobs', 'audit', '0')
}

/** What expiry leaves for a later read to clear away: an id in a timeline, and terms in an index. */
async function storeExpired({ feedwire, om }, client) {
  const store = await feedwire.openFeedStore(client, { prefix: 'expired:' })
  await store.createUser({ id: 'ann', handle: 'ann' })
  await store.publish({ id: 'kept', authorId: 'ann', body: 'Kept' }, 1)
  await store.publish({ id: 'expired', authorId: 'ann', body: 'Expired', ttl: '1s' }, 2)
  await store.close()

  const visits = new om.Repository(new om.Schema('visit', { page: { type: 'string' } }), client)
  await visits.createIndex()
  for (const id of ['kept', 'expired']) await visits.save(id, { page: 'home' })
  await visits.expire('expired', 1)
}

/** An event stays in its shard's outbox while the stream's key is of another type. */
async function storeUnrelayedEvent(feedwire, client) {
  const store = await feedwire.openFeedStore(client, { prefix: 'late:', events: 'late-events' })
  await client.set('late-events', 'in the way')
  await store.createUser({ id: 'ann', handle: 'ann' })
  await store.close()
  await client.del('late-events')
}
