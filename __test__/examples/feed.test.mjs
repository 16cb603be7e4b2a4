import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { after, before, describe, it } from 'node:test'
import { launchExample, startExample } from '../support/example.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const CLEAN_EXIT = { code: 0, signal: null }

/** Records each notification, and answers with the next of `statuses`, or with 200 when they run out. */
async function startWebhook() {
  const webhook = { statuses: [], received: [] }
  const server = createServer(async (request, response) => {
    webhook.received.push(await json(request))
    response.writeHead(webhook.statuses.shift() ?? 200, { connection: 'close' }).end()
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return Object.assign(webhook, { url: `http://127.0.0.1:${server.address().port}/` })
}

const idsOf = (page) => page.posts.map((post) => post.id)

for (const storage of ['memory', 'Redis']) {
  describe(`the example on ${storage}`, () => {
    let redis, webhook, app

    before(async () => {
      redis = storage === 'Redis' ? await startRedis() : undefined
      webhook = await startWebhook()
      app = await startExample({ REDIS_URL: redis?.url ?? '', WEBHOOK_URL: webhook.url, RETRY_TIME: '20ms, 40ms' })
    })

    after(async () => {
      await app?.program.end('SIGKILL')
      await redis?.stop()
    })

    it('says where the data is, and suggests a request that shows a feed', async () => {
      assert.ok(app.program.stdout.includes(redis ? `127.0.0.1:${redis.port}` : 'memory://'))
      assert.match(app.suggestedUrl, /^http:\/\/127\.0\.0\.1:[1-9]/)
      assert.deepEqual(idsOf(await app.get(app.suggestedUrl)).slice(0, 2), ['sample-3', 'sample-2'])
    })

    it('refuses a parameter or a field that it would ignore', async () => {
      for (const [message, ...request] of [
        [/"isPrivate" is not a field/, 'POST', '/users', { id: 'shy', handle: 'shy', isPrivate: true }],
        [/"replyTo" is not a field/, 'POST', '/users/alice/posts', { body: 'Hello', replyTo: 'sample-2' }],
        [/"handle" is not a parameter/, 'GET', '/users?handle=bob'],
        [/"befor" is not a parameter/, 'GET', '/users/alice/feed?befor=1:a'],
        [/"includeOwn" must be true or false/, 'GET', '/users/alice/feed?includeOwn=1'],
        [/"ids" is not a field/, 'POST', '/consumer/replay', { ids: ['1-0'] }],
      ]) {
        const { status, body } = await app.send(...request)
        assert.equal(status, 400)
        assert.match(body.error.message, message)
      }
    })

    it('creates, finds and deletes a user', async () => {
      const created = await app.send('POST', '/users', { id: 'u1', handle: ' Sample_One ' })
      assert.equal(created.status, 201)
      assert.equal(created.body.handle, 'sample_one')
      assert.deepEqual(await app.get('/handles/SAMPLE_ONE'), created.body)
      assert.deepEqual(await app.get('/users/u1'), { ...created.body, following: 0, followers: 0 })
      assert.equal((await app.send('DELETE', '/users/u1')).status, 204)
      assert.equal((await app.send('GET', '/users/u1')).status, 404)
    })

    it('pages through the posts of followees, until the unfollow', async () => {
      for (const id of ['reader', 'writer']) await app.send('POST', '/users', { id, handle: id })
      assert.equal((await app.send('PUT', '/users/reader/following/writer')).status, 204)
      assert.deepEqual(await app.get('/users/reader/following'), { ids: ['writer'] })
      assert.deepEqual(await app.get('/users/writer/followers'), { ids: ['reader'] })
      for (const id of ['p:1', 'p:2', 'p:3']) await app.send('POST', '/users/writer/posts', { id, body: 'Hello' })

      const first = await app.get('/users/reader/feed?limit=2')
      const second = await app.get(`/users/reader/feed?limit=2&before=${first.before}`)
      assert.deepEqual([idsOf(first), idsOf(second)], [['p:3', 'p:2'], ['p:1']])
      assert.deepEqual(idsOf(await app.get(`/users/reader/feed?limit=1&after=${second.after}`)), ['p:2'])

      await app.send('DELETE', '/users/reader/following/writer')
      assert.deepEqual(await app.get('/users/reader/feed'), { posts: [], before: null, after: null })
      assert.deepEqual(idsOf(await app.get('/users/writer/posts')), ['p:3', 'p:2', 'p:1'])
    })

    it('keeps a post until it is deleted or expires', async () => {
      const draft = { body: '<b>héllo</b> 😀', data: { tags: [], size: 1.5 } }
      const { status, body: post } = await app.send('POST', '/users/alice/posts', draft)
      assert.equal(status, 201)
      assert.deepEqual(await app.get(`/posts/${post.id}`), { ...post, ...draft, authorId: 'alice' })
      assert.equal((await app.send('DELETE', `/posts/${post.id}`)).status, 204)
      assert.equal((await app.send('GET', `/posts/${post.id}`)).status, 404)

      assert.equal((await app.send('POST', '/users/alice/posts', { id: 'brief', body: 'Hi', ttl: '50ms' })).status, 201)
      await until(async () => (await app.send('GET', '/posts/brief')).status === 404)
    })

    it('answers each refusal with its code and status', async () => {
      const refusals = [
        [400, 'invalid_id', 'POST', '/users', { id: 'a b', handle: 'fine' }],
        [400, 'invalid_id', 'POST', '/users', {}],
        [400, 'invalid_handle', 'POST', '/users', { id: 'fine', handle: '9lives' }],
        [400, 'invalid_body', 'POST', '/users/alice/posts', { body: ' ' }],
        [400, 'invalid_body', 'POST', '/users/alice/posts', { body: { nested: true } }],
        [400, 'invalid_option', 'POST', '/users/alice/posts', { body: 'Hi', ttl: 'soon' }],
        [400, 'self_follow', 'PUT', '/users/alice/following/alice'],
        [400, 'invalid_request', 'POST', '/users', '{"id":'],
        [400, 'invalid_request', 'POST', '/users', []],
        [400, 'invalid_request', 'GET', '/users/alice/feed?before=yesterday'],
        [400, 'invalid_request', 'GET', '/users/alice/feed?limit=many'],
        [400, 'invalid_request', 'GET', '/users/%E0/feed'],
        [404, 'user_not_found', 'GET', '/users/nobody/feed'],
        [400, 'invalid_request', 'PUT', '/consumer/failing', { isFailing: 'perhaps' }],
        [404, 'user_not_found', 'GET', '/users/nobody/live'],
        [404, 'post_not_found', 'DELETE', '/posts/nothing'],
        [404, 'route_not_found', 'GET', '/nowhere'],
        [409, 'user_exists', 'POST', '/users', { id: 'alice', handle: 'other' }],
        [409, 'handle_taken', 'POST', '/users', { id: 'other', handle: 'ALICE' }],
        [409, 'post_exists', 'POST', '/users/alice/posts', { id: 'sample-1', body: 'Again' }],
        [413, 'too_large', 'POST', '/users/alice/posts', { body: 'Hi', data: 'x'.repeat(70_000) }],
        [413, 'too_large', 'POST', '/users/alice/posts', { body: 'x'.repeat(110_000) }],
      ]
      for (const [status, code, method, path, body] of refusals) {
        const reply = await app.send(method, path, body)
        assert.deepEqual([method, path, reply.status, reply.body.error?.code], [method, path, status, code])
      }
    })

    it('retries a notification until the webhook takes it', async () => {
      Object.assign(webhook, { statuses: [503, 503], received: [] })
      const { body: post } = await app.send('POST', '/users/bob/posts', {
        body: '@Alice, @nobody and me@carol.example',
      })
      await app.program.waitFor(new RegExp(`Handled post ${post.id}: notified alice\n`))
      assert.deepEqual(webhook.received, Array(3).fill({ userIds: ['alice'], post }))
    })

    it('gives a notification up after three retries', async () => {
      Object.assign(webhook, { statuses: [500, 500, 500, 500], received: [] })
      await app.send('POST', '/users/bob/posts', { body: 'Hello, @carol' })
      await until(() => app.program.stderr.includes('is now a dead letter'))
      assert.equal(webhook.received.length, 4)
    })

    it('sends new posts as Server-Sent Events, from the Last-Event-ID on', async () => {
      async function readUntil(pattern, headers) {
        const response = await fetch(`${app.origin}/users/alice/live`, { headers })
        let text = ''
        for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
          text += chunk
          if (pattern.test(text)) return text.match(pattern)
        }
      }
      const [, start] = await readUntil(/event: start\nid: (.+)\n/)
      const { body: post } = await app.send('POST', '/users/bob/posts', { body: 'Two\n\ndata: lines' })
      const [, data] = await readUntil(/data: (.+)\n\n/, { 'Last-Event-ID': start })
      assert.deepEqual(JSON.parse(data), post)
    })

    it('shuts down cleanly on SIGTERM, and ends a live feed', async () => {
      const live = await fetch(`${app.origin}/users/alice/live`)
      assert.deepEqual(await app.program.end('SIGTERM'), CLEAN_EXIT)
      assert.match(await live.text(), /event: start/)
      assert.match(app.program.stdout, /Stopped\n$/)
    })
  })
}

describe('the example across restarts', () => {
  it('keeps its data and a waiting retry, and never prints the password', async (t) => {
    const redis = await startRedis({ args: ['--requirepass', 'sample-secret'] })
    t.after(() => redis.stop())
    const webhook = await startWebhook()
    const attemptsAt = (id) => webhook.received.filter(({ post }) => post.id === id).length
    const REDIS_URL = `redis://:sample-secret@127.0.0.1:${redis.port}`
    const settings = { REDIS_URL, WEBHOOK_URL: webhook.url, RETRY_TIME: '2s' }

    const first = await startExample(settings)
    t.after(() => first.program.end('SIGKILL'))
    await until(() => attemptsAt('sample-1') === 1)
    webhook.statuses.push(503)
    await first.send('DELETE', '/users/alice/following/carol')
    await first.send('POST', '/users/bob/posts', { id: 'sample-4', body: 'Still here, @alice' })
    await until(() => attemptsAt('sample-4') > 0)
    assert.deepEqual(await first.program.end('SIGTERM'), CLEAN_EXIT)

    const second = await startExample(settings)
    t.after(() => second.program.end('SIGKILL'))
    assert.deepEqual(idsOf(await second.get('/users/alice/feed')), ['sample-4', 'sample-2', 'sample-followers'])
    await until(() => attemptsAt('sample-4') === 2)
    assert.doesNotMatch(first.program.stdout + first.program.stderr, /sample-secret/)
  })

  it('adds sample users to a server only on request, and never beside real ones', async (t) => {
    const redis = await startRedis()
    t.after(() => redis.stop())
    const first = await startExample({ REDIS_URL: redis.url, SAMPLES: '' })
    t.after(() => first.program.end('SIGKILL'))
    assert.deepEqual(await first.get(first.suggestedUrl), { users: [] })
    assert.deepEqual((await first.get('/about')).sampleUsers, [])
    const { body: user } = await first.send('POST', '/users', { id: 'u1', handle: 'real' })

    const second = await startExample({ REDIS_URL: redis.url, SAMPLES: 'true' })
    t.after(() => second.program.end('SIGKILL'))
    assert.deepEqual(await second.get('/users'), { users: [user] })
  })

  it('answers with a 5xx status while Redis is down, and recovers', async (t) => {
    const redis = await startRedis({ args: ['--appendonly', 'yes', '--appendfsync', 'always'] })
    t.after(() => redis.stop())
    const app = await startExample({ REDIS_URL: redis.url })
    t.after(() => app.program.end('SIGKILL'))

    await redis.kill()
    assert.ok([503, 504].includes((await app.send('GET', '/users/alice/feed')).status))
    await redis.restart()
    await until(async () => (await app.send('GET', '/users/alice/feed')).status === 200)
  })
})

describe('the example on the Cassandra engine', () => {
  it('serves feeds, and says what is off', async (t) => {
    const app = await startExample({ FEED_URL: 'memory+cassandra://', SAMPLES: '' })
    t.after(() => app.program.end('SIGKILL'))
    await app.send('POST', '/users/bob/posts', { id: 'sample-4', body: 'Hello' })
    assert.deepEqual(idsOf(await app.get('/users/alice/feed')), ['sample-4', 'sample-3', 'sample-2'])
    assert.equal((await app.send('GET', '/as/alice/home?limit=many')).status, 400)
    assert.match(app.program.stdout, /Live updates and notifications are off/)
    assert.match((await app.get('/about')).eventsOff, /Cassandra/)
    for (const path of ['/users/alice/live', '/consumer']) assert.equal((await app.get(path)).error.code, 'events_off')
    assert.deepEqual(await app.program.end('SIGTERM'), CLEAN_EXIT)
  })
})

describe('the example with a bad setting', () => {
  const cases = [
    [{ PORT: 'eighty' }, /PORT must be a number/],
    [{ SAMPLES: 'some' }, /SAMPLES must be/],
    [{ WEBHOOK_URL: 'nowhere' }, /WEBHOOK_URL must be/],
    [{ FEED_URL: 'redis://127.0.0.1' }, /FEED_URL must be/],
    [{ RETRY_TIME: 'soon' }, /soon/],
  ]
  for (const [settings, message] of cases) {
    it(`names the cause for ${JSON.stringify(settings)}`, async () => {
      const program = launchExample(settings)
      assert.equal((await program.ended).code, 1)
      assert.match(program.stderr, message)
    })
  }
})
