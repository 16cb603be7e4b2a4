// The routes that the example's page uses, and its live connection.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { after, before, describe, it } from 'node:test'
import { WebSocket } from 'ws'
import { startExample } from '../support/example.mjs'
import { until } from '../support/wait.mjs'

describe('the example’s social routes', () => {
  let app

  before(async () => {
    app = await startExample()
  })

  after(() => app?.program.end('SIGKILL'))

  const connect = (user, options) => new WebSocket(`ws://127.0.0.1:${app.port}/as/${user}/live`, options)

  it('keeps the topics of a reply', async () => {
    const { body } = await app.send('POST', '/as/bob/posts', { body: 'Yes #Sailing', replyTo: 'sample-3' })
    assert.deepEqual(body.topics, ['sailing'])
  })

  it('finds topics and mentions in a body, and gives a repeated post its first result', async () => {
    const draft = { id: 'once', body: '#Café and (#tips), not a#b, for @Carol and @nobody' }
    const first = await app.send('POST', '/as/bob/posts', draft)
    assert.deepEqual([first.status, first.body.topics, first.body.mentions], [201, ['café', 'tips'], ['carol']])
    assert.deepEqual(await app.send('POST', '/as/bob/posts', draft), first)
  })

  it('pages with the cursor that it gave', async () => {
    const all = await app.get('/as/alice/home')
    const first = await app.get('/as/alice/home?limit=2')
    const rest = await app.get(`/as/alice/home?cursor=${first.next}`)
    assert.equal(first.items.length, 2)
    assert.deepEqual([...first.items, ...rest.items], all.items)
  })

  it('answers each refusal with its code and status', async () => {
    const refusals = [
      [400, 'invalid_body', 'POST', '/as/alice/posts', { body: { nested: true } }],
      [400, 'invalid_request', 'POST', '/as/alice/posts', []],
      [400, 'invalid_cursor', 'GET', '/as/alice/home?cursor=yesterday'],
      [400, 'invalid_option', 'PUT', '/as/alice/me/private', { isPrivate: 'perhaps' }],
      [403, 'forbidden', 'DELETE', '/as/alice/posts/sample-2'],
      // The address says who acts, whatever the body does.
      [403, 'forbidden', 'PATCH', '/as/alice/posts/sample-2', { body: 'Mine now' }],
      [400, 'invalid_request', 'PATCH', '/as/alice/posts/sample-2', { myId: 'bob', body: 'Mine now' }],
      [400, 'invalid_request', 'POST', '/as/alice/posts', { body: 'Hello', visibility: 'private' }],
      [400, 'invalid_request', 'GET', '/as/alice/home?topic=tips'],
      [400, 'invalid_request', 'GET', '/as/alice/people?handle=bob'],
      [404, 'post_not_found', 'GET', '/as/alice/posts/sample-private'],
      [404, 'user_not_found', 'GET', '/as/nobody/me'],
      [404, 'user_not_found', 'GET', '/as/alice/profiles/nobody'],
      [409, 'post_exists', 'POST', '/as/alice/posts', { id: 'sample-2', body: 'Not mine' }],
    ]
    for (const [status, code, method, path, body] of refusals) {
      const reply = await app.send(method, path, body)
      assert.deepEqual([method, path, reply.status, reply.body?.error?.code], [method, path, status, code])
    }
  })

  it('refuses a live connection from another site’s page', async () => {
    const [error] = await once(connect('alice', { origin: 'http://elsewhere.example' }), 'error')
    assert.match(error.message, /403/)
  })

  it('tells a stranger nothing of a private post, and ends live connections on SIGTERM', async () => {
    const socket = connect('alice')
    const heard = []
    socket.on('message', (text) => heard.push(JSON.parse(text)))
    const hears = (type) => until(() => heard.some((message) => message.type === type))
    await hears('start')
    await app.send('POST', '/as/sample_private/posts', { id: 'secret', body: 'A secret, @alice #feedwire' })
    await app.send('POST', '/as/bob/posts', { body: 'In the open' })
    await Promise.all([hears('post'), hears('posts')])
    assert.doesNotMatch(JSON.stringify(heard), /secret/)
    await app.program.waitFor(/Handled post secret: notified nobody/)

    const closed = once(socket, 'close')
    assert.deepEqual(await app.program.end('SIGTERM'), { code: 0, signal: null })
    await closed
  })
})
