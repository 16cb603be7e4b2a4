// The optional peers, in the oldest versions and the majors that the package accepts.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { Project } from './project.mjs'

/** Lists a dead letter through the board's own HTTP API, and replays it. */
const onTheBoard = (retryPath) => `
  import { once } from 'node:events'
  import { createBullBoard } from '@bull-board/api'
  import { ExpressAdapter } from '@bull-board/express'
  import express from 'express'
  import { createClient } from 'feedwire'
  import { FeedwireAdapter } from 'feedwire/bull-board'

  const client = createClient({ url: 'memory://', groupName: 'workers', logger: false })
  const id = await client.createProducer().add('mail', { to: 'reader' })
  const consumer = client.createConsumer({ retries: 0 })
  await consumer.listen({ name: 'mail', executable: () => Promise.reject(new Error('Down')) })
  await consumer.drain()
  await consumer.close()

  const serverAdapter = new ExpressAdapter()
  createBullBoard({ serverAdapter, queues: [new FeedwireAdapter(client, 'mail')] })
  const server = express().use(serverAdapter.getRouter()).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const api = 'http://127.0.0.1:' + server.address().port + '/api/queues'
  const name = encodeURIComponent('mail (workers)')
  const view = async () => (await (await fetch(api + '?status=failed&activeQueue=' + name)).json()).queues[0]

  const { counts, jobs } = await view()
  const { ok } = await fetch([api, name, id, '${retryPath}'].join('/'), { method: 'PUT' })
  console.log(counts.failed, jobs[0].id === id, ok, (await view()).counts.failed)
  server.close().closeAllConnections()
  await client.close()`

const TRACED = `
  import { trace } from '@opentelemetry/api'
  import { createClient } from 'feedwire'
  import { instrument } from 'feedwire/otel'

  const tracer = trace.getTracer('sample')
  const startSpan = (name) => (console.log(name), tracer.startSpan(name))
  instrument({ tracerProvider: { getTracer: () => ({ startSpan }) } })
  const client = createClient('memory://')
  await client.createProducer().add('mail', { to: 'reader' })
  await client.close()`

async function printedBy(name, packages, source) {
  const project = new Project(name)
  await project.install(packages)
  project.write('main.mjs', source)
  return (await project.node('main.mjs')).stdout.trim()
}

export function definePeerTests(tarball) {
  for (const version of ['6.0.0', '6', '7', '8', '9']) {
    it(`works with bull-board ${version}`, async () => {
      const packages = [tarball(), `@bull-board/api@${version}`, `@bull-board/express@${version}`]
      const source = onTheBoard(version === '6.0.0' ? 'retry/failed' : 'retry')
      assert.equal(await printedBy(`board-${version}`, packages, source), '1 true true 0')
    })
  }

  it('works with @opentelemetry/api 1.0', async () => {
    assert.match(await printedBy('otel', [tarball(), '@opentelemetry/api@1.0'], TRACED), /mail/)
  })
}
