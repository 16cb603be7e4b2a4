import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { drained, fail, numbered } from '../support/consuming.mjs'
import { recordingLogger } from '../support/logger.mjs'
import { freePort } from '../support/ports.mjs'
import { until } from '../support/wait.mjs'

function open(t, options) {
  const client = createClient({ url: 'memory://', ...options })
  t.after(() => client.close({ timeout: '2s' }))
  return client
}

function recordWarnings(t) {
  const warnings = []
  t.mock.method(process, 'emitWarning', (warning) => warnings.push(warning))
  return warnings
}

/** Makes dead letters with a consumer that has no listener. */
async function bury(client, count, executable = fail) {
  const ids = await client.createProducer().addMany('jobs', numbered(count))
  const consumer = client.createConsumer({ group: 'workers', retries: 0 })
  await consumer.listen({ name: 'jobs', executable })
  await drained(client, 'jobs')
  await consumer.close()
  return ids
}

describe('the log', () => {
  it('gives a logger each dead letter, as one line of text, whoever else listens', async (t) => {
    const logger = recordingLogger()
    const client = open(t, { logger }).on('retry-failed', () => {})
    const ids = await bury(client, 2, () => Promise.reject(new Error('down\n\x1b[2J')))
    const line = (id) => `feedwire dead_letter (group "workers", stream "jobs", id "${id}"): down\\u000a\\u001b[2J`
    assert.deepEqual(logger.errors, ids.map(line))
  })

  it('makes one process warning of a kind in a minute, with no logger', async (t) => {
    const warnings = recordWarnings(t)
    const client = open(t)
    await bury(client, 3)
    assert.deepEqual(
      warnings.map(({ name }) => name),
      ['FeedwireWarning'],
    )
    assert.match(warnings[0].message, /^dead_letter .*: down$/)

    const now = Date.now()
    t.mock.method(Date, 'now', () => now + 61_000)
    await bury(client, 3)
    assert.equal(warnings.length, 2)
  })

  it('makes none of what a listener has heard, or with logger: false', async (t) => {
    const warnings = recordWarnings(t)
    await bury(
      open(t).on('retry-failed', () => {}),
      1,
    )
    await bury(open(t, { logger: false }).duplicate(), 1)
    assert.deepEqual(warnings, [])
  })

  it('goes on after a logger throws', async (t) => {
    const warnings = recordWarnings(t)
    await bury(open(t, { logger: { warn() {}, error: () => assert.fail('disk full') } }), 2)
    assert.deepEqual(
      warnings.map(({ message }) => message),
      ['disk full', 'disk full'],
    )
  })

  it('refuses a logger that is none', () => {
    for (const logger of [true, 'console', console.log, { warn() {} }]) {
      assert.throws(() => createClient({ url: 'memory://', logger }), { code: 'invalid_option', message: /logger/ })
    }
  })

  it('tells of a server that cannot be reached', async (t) => {
    const logger = recordingLogger()
    const client = open(t, { url: `redis://127.0.0.1:${await freePort()}`, commandTimeout: 300, logger })
    await assert.rejects(client.connect())
    await logger.told(/^feedwire connection: Cannot reach Redis/)
  })
})

forEachBackend((backend) => {
  it('tells of events that cannot be trimmed or relayed', async (t) => {
    const logger = recordingLogger()
    const client = backend.connect(t, { logger })
    const store = await openFeedStore(client, { events: 'events', eventsMaxLen: 10 })
    await client.set('events', 'not a stream')
    await logger.told(/^feedwire event_retention: WRONGTYPE/)
    if (!backend.cluster) return

    // On a Cluster the write is safe in its shard, and only the relay meets the key.
    await store.createUser({ id: 'u1', handle: 'sample' })
    await logger.told(/^feedwire event_relay: WRONGTYPE/)
    await client.del('events')
    await until(async () => (await client.xLen('events')) === 1)
  })
})
