import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { context, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { createClient, RetryLater } from 'feedwire'
import { instrument } from 'feedwire/otel'
import { z } from 'zod'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { startProcess } from '../support/processes.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

describe('feedwire/otel in two processes', () => {
  it('joins a request, its add and each attempt, through a timer and a retry', async (t) => {
    const redis = await startRedis()
    const program = fromRoot('__test__/support/traced-program.mjs')
    const [web, worker] = ['web', 'worker'].map((role) => startProcess(process.execPath, [program, role, redis.url]))
    t.after(() => Promise.all([web.end(), worker.end()]).then(() => redis.stop()))
    const [[, origin]] = await Promise.all([web.waitFor(/Listening on (\S+)\n/), worker.waitFor(/Listening/)])

    await (await fetch(origin)).text()
    const spansOf = ({ stdout }) => (stdout.match(/^\{.*\n/gm) ?? []).map((line) => JSON.parse(line))
    await until(() => spansOf(web).length === 2 && spansOf(worker).length === 3)
    const [[send, request], [first, charge, second]] = [spansOf(web), spansOf(worker)]

    assert.equal(request.kind, SpanKind.SERVER)
    for (const span of [send, first, charge, second]) assert.equal(span.traceId, request.traceId)
    assert.deepEqual([send.name, send.kind, send.parent], ['send orders', SpanKind.PRODUCER, request.spanId])
    assert.equal(send.attributes['messaging.message.id'], undefined)
    for (const { name, kind, parent, links } of [first, second]) {
      assert.deepEqual([name, kind, parent, links], ['process orders', SpanKind.CONSUMER, send.spanId, [send.spanId]])
    }
    assert.deepEqual(first.status, { code: SpanStatusCode.ERROR, message: 'fetch failed' })
    assert.equal(first.attributes['error.type'], 'TypeError')
    assert.equal(second.status.code, SpanStatusCode.UNSET)
    assert.match(first.attributes['messaging.message.id'], /^\d+-\d+$/)
    assert.deepEqual(second.attributes, {
      'messaging.system': 'feedwire',
      'messaging.operation.name': 'process',
      'messaging.operation.type': 'process',
      'messaging.destination.name': 'orders',
      'messaging.consumer.group.name': 'billing',
      'messaging.message.id': first.attributes['messaging.message.id'],
      'messaging.feedwire.attempt': 2,
    })
    assert.deepEqual([charge.parent, charge.attributes.message], [second.spanId, '{"item":"lamp"}'])
  })
})

describe('feedwire/otel', () => {
  const exporter = new InMemorySpanExporter()
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register()
  const named = (name) => exporter.getFinishedSpans().filter((span) => span.name === name)
  const spans = (name, count = 1) => until(() => named(name).length === count && named(name))
  const idOf = (span) => span.spanContext().spanId

  function start(t) {
    exporter.reset()
    const client = createClient({ url: 'memory://', groupName: 'workers', logger: false })
    const stop = instrument()
    t.after(() => client.close().then(stop))
    const listen = (executable, options, more) =>
      client.createConsumer(options).listen({ name: 'jobs', executable, ...more })
    return { client, producer: client.createProducer(), listen, stop }
  }

  it("leaves the caller's message and headers as they were", async (t) => {
    const { producer, listen } = start(t)
    const seen = []
    await listen(({ message }, _stream, { headers }) => seen.push({ message, headers }))
    const options = Object.freeze({ headers: Object.freeze({ tenant: 'a' }) })
    const id = await producer.add('jobs', Object.freeze({ n: 1 }), options)
    await spans('process jobs')
    const [send] = named('send jobs')
    const traceparent = `00-${send.spanContext().traceId}-${idOf(send)}-01`
    assert.deepEqual(seen, [{ message: { n: 1 }, headers: { tenant: 'a', traceparent } }])
    assert.equal(send.attributes['messaging.message.id'], id)
  })

  it('joins an add in a transaction, and shows one that fails', async (t) => {
    const { client, listen } = start(t)
    await listen(() => {})
    const [, id] = await client.multi().set('text', 'a').add('jobs', { n: 1 }).exec()
    const [[send], [attempt]] = [await spans('send jobs'), await spans('process jobs')]
    assert.equal(send.attributes['messaging.message.id'], id)
    assert.equal(attempt.parentSpanContext.spanId, idOf(send))

    await assert.rejects(client.multi().add('text', { n: 1 }).exec(), { name: 'MultiErrorReply' })
    await assert.rejects(client.multi().add('empty', {}).exec(), { code: 'invalid_message' })
    assert.equal((await spans('send text'))[0].status.code, SpanStatusCode.ERROR)
    assert.equal((await spans('send empty'))[0].attributes['error.type'], 'invalid_message')
  })

  it('links a batch to the add of each entry', async (t) => {
    const { producer, listen } = start(t)
    await producer.addMany('jobs', [{ n: 1 }, { n: 2 }])
    await producer.add('jobs', { n: 3 })
    await listen(() => {}, {}, { batch: { size: 3, wait: '10s' } })
    const [[batch], [many, one]] = [await spans('process jobs'), named('send jobs')]
    assert.deepEqual(
      batch.links.map((link) => link.context.spanId),
      [many, many, one].map(idOf),
    )
    assert.deepEqual(
      [many, batch].map((span) => span.attributes['messaging.batch.message_count']),
      [2, 3],
    )
    assert.equal(batch.parentSpanContext, undefined)
  })

  it("shows each of a batch's failed entries, also if its schema let none through", async (t) => {
    const { producer, listen } = start(t)
    const ids = await producer.addMany('jobs', [{ n: 1 }, { n: 2 }, { n: 3 }, { n: 'four' }])
    function executable([first, second], _stream, { fail }) {
      fail(first.id, new RangeError('too few'))
      fail(second.id, new RetryLater('1h'))
    }
    await listen(executable, { retries: 0 }, { batch: { size: 4 }, schema: z.object({ n: z.number() }) })
    const [batch] = await spans('process jobs')
    assert.deepEqual(
      [batch.status.code, batch.attributes['messaging.feedwire.failed_count']],
      [SpanStatusCode.ERROR, 2],
    )
    assert.deepEqual(
      batch.events.map(({ attributes }) => attributes['messaging.message.id']),
      [ids[3], ids[0]],
    )
    await producer.add('jobs', { n: 'five' })
    assert.equal((await spans('process jobs', 2))[1].status.code, SpanStatusCode.ERROR)
  })

  it('ends the span of a hung handler, and takes RetryLater for no failure', async (t) => {
    const { producer, listen } = start(t)
    const steps = [() => Promise.reject(new RetryLater(1)), () => new Promise(() => {}), () => {}]
    await listen(() => steps.shift()(), { handlerTimeout: 100, retryTime: 0 })
    await producer.add('jobs', { n: 1 })
    const [later, hung] = await spans('process jobs', 3)
    assert.deepEqual(
      [later.status.code, later.attributes['messaging.feedwire.retry_later']],
      [SpanStatusCode.UNSET, true],
    )
    assert.deepEqual([hung.status.code, hung.attributes['error.type']], [SpanStatusCode.ERROR, 'handler_timeout'])
  })

  it('carries baggage, and leaves out what would make an add fail', async (t) => {
    const { producer, listen } = start(t)
    const seen = []
    await listen((_data, _stream, { headers }) => {
      seen.push([Object.keys(headers).sort().join(), propagation.getActiveBaggage()?.getEntry('user').value.length])
    })
    const baggage = propagation.createBaggage({ user: { value: 'u'.repeat(3000) } })
    await context.with(propagation.setBaggage(context.active(), baggage), async () => {
      for (const size of [1, 6000, 8150]) await producer.add('jobs', { size }, { headers: { own: 'x'.repeat(size) } })
    })
    await until(() => seen.length === 3)
    assert.deepEqual(seen, [
      ['baggage,own,traceparent', 3000],
      ['own,traceparent', undefined],
      ['own', undefined],
    ])
  })

  it('keeps a context that the caller gave, and still refuses bad headers', async (t) => {
    const { producer, listen } = start(t)
    await listen(() => {})
    const [traceId, spanId] = ['a'.repeat(32), 'b'.repeat(16)]
    await producer.add('jobs', { n: 1 }, { headers: { traceparent: `00-${traceId}-${spanId}-01` } })
    assert.equal((await spans('process jobs'))[0].spanContext().traceId, traceId)
    assert.equal(named('send jobs')[0].links[0].context.spanId, spanId)
    for (const headers of [new Map([['a', 'b']]), ['a'], 'a', { a: {} }]) {
      await assert.rejects(producer.add('jobs', { n: 1 }, { headers }), { code: 'invalid_option' })
    }
  })

  it('makes one span however often it is called, none once stopped, and no parent of listen', async (t) => {
    const { producer, listen } = start(t)
    const stop = instrument()
    await producer.add('other', { n: 1 })
    stop()
    await producer.add('jobs', { n: 1 })
    assert.deepEqual([named('send other').length, named('send jobs').length], [1, 0])

    t.after(instrument())
    await trace.getTracer('test').startActiveSpan('boot', () => listen(() => {}))
    assert.equal((await spans('process jobs'))[0].parentSpanContext, undefined)
  })
})
