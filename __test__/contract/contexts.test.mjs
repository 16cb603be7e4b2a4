// A function runs in the AsyncLocalStorage context of the call that gave it, and never in another caller's.
import assert from 'node:assert/strict'
import { AsyncLocalStorage } from 'node:async_hooks'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'
import { fail, hang } from '../support/consuming.mjs'
import { until } from '../support/wait.mjs'

const storage = new AsyncLocalStorage()

function recorder() {
  const seen = new Set()
  return { seen, note: (what) => void seen.add(`${what} in ${storage.getStore()}`) }
}

forEachBackend((backend) => {
  it("runs each stream's handler, schema, abort listener and log in the context of its own listen", async (t) => {
    const { seen, note } = recorder()
    const logger = { warn() {}, error: (line) => note(`log ${/stream "(\w+)"/.exec(line)[1]}`) }
    const client = storage.run('opener', () => backend.connect(t, { logger }))
    const options = { group: 'workers', retries: 0, handlerTimeout: 20 }
    const consumer = storage.run('creator', () => client.createConsumer(options))
    for (const [name, batch] of [['a'], ['b', { size: 2 }], [undefined]]) {
      const validate = (value) => note(`schema ${name}`) ?? { value }
      const executable = (_data, _stream, { signal }) => {
        note(`handler ${name}`)
        signal.addEventListener('abort', () => note(`abort ${name}`))
        return hang()
      }
      const stream = { name: `${name}`, batch, schema: { '~standard': { version: 1, validate } }, executable }
      await (name ? storage.run(name, () => consumer.listen(stream)) : consumer.listen(stream))
      await storage.run('producer', () => client.createProducer().add(stream.name, { n: 1 }))
    }
    const expected = ['a', 'b', undefined].flatMap((name) =>
      ['schema', 'handler', 'abort', 'log'].map((what) => `${what} ${name} in ${name}`),
    )
    await until(() => seen.size >= expected.length)
    assert.deepEqual(seen, new Set(expected))
  })

  it('runs listeners where they were added, and retryTime where the consumer was made', async (t) => {
    const { seen, note } = recorder()
    const client = storage.run('opener', () => backend.connect(t))
    const retryTime = () => note('retryTime') ?? 0
    const consumer = storage.run('creator', () => client.createConsumer({ group: 'workers', retries: 1, retryTime }))
    const events = ['process-error', 'retry', 'retry-failed']
    for (const event of events) {
      storage.run('a', () => consumer.on(event, () => note(`consumer ${event}`) ?? storage.enterWith('entered')))
      storage.run('b', () => client.once(event, () => note(`client ${event}`)))
    }
    storage.run('c', () => client.on('end', () => note('end')))
    await storage.run('listener', () => consumer.listen({ name: 'jobs', executable: fail }))
    await client.createProducer().add('jobs', { n: 1 })
    await consumer.drain()
    await storage.run('closer', () => client.close())
    const heard = events.flatMap((event) => [`consumer ${event} in a`, `client ${event} in b`])
    assert.deepEqual(seen, new Set([...heard, 'retryTime in creator', 'end in c']))
  })
})
