import assert from 'node:assert/strict'
import { it } from 'node:test'
import { defineJob } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { gatedHandler, inState, keysOf, schemaOf, startWorker } from '../support/jobs.mjs'
import { until } from '../support/wait.mjs'

const sync = defineJob({ name: 'sync' })
const echo = (input) => input

function positive(value) {
  if (!(Number(value) > 0)) throw new Error('it must be positive')
  return Number(value)
}

forEachBackend((backend) => {
  it('gives each kind of value back as it went in', async (t) => {
    const client = backend.connect(t)
    await startWorker(client, [[sync, echo]])
    const bytes = Buffer.from([0, 255, 10])
    const nested = { at: new Date(5), list: [bytes, null, []], 'a\nb': {} }
    for (const value of [undefined, null, '', '!x\n\0é😀', 0, -0, 2 ** 53 - 1, false, [], bytes, new Date(7), nested]) {
      const job = await client.jobs(sync).add(value)
      assert.deepEqual(await job.result(), value)
      const { input, output } = await job.status()
      assert.deepEqual([input, output], [value, value])
    }
  })

  it('keeps ids, tenants, names and queues as text', async (t) => {
    const client = backend.connect(t)
    for (const text of ['{a}b', 'a{', '\0\n"%s\\', '~é😀', 'x'.repeat(512), '__proto__']) {
      const odd = defineJob({ name: text, queue: text })
      const job = await client.jobs(odd).add(1, { id: text, tenant: text })
      assert.deepEqual((await client.jobs(odd).list({ state: 'waiting' })).items[0].id, text)
      assert.ok((await client.queues()).includes(text))
      const worker = await startWorker(client, [[odd, (_, { id, tenant }) => [id, tenant]]])
      assert.deepEqual(await job.result(), [text, text])
      assert.deepEqual(await client.streams(), [])
      await worker.close()
    }
  })

  it('refuses a bad input or option, and stores nothing', async (t) => {
    const client = backend.connect(t)
    const jobs = client.jobs(sync)
    for (const [input, options, code, message] of [
      [() => {}, undefined, 'invalid_message', /function/],
      [{ a: new Map() }, undefined, 'invalid_message', /Map at \.a/],
      ['x'.repeat(32 * 1024 * 1024 + 1), undefined, 'too_large', /32 MiB/],
      [1, 'soon', 'invalid_option', /must be an object/],
      [1, { id: '' }, 'invalid_option', /id/],
      [1, { id: 'é'.repeat(257) }, 'too_large', /514 bytes/],
      [1, { tenant: {} }, 'invalid_option', /tenant/],
      [1, { priority: 1 }, 'invalid_option', /'critical'/],
      [1, { delay: '1s', at: 5 }, 'invalid_option', /not both/],
      [1, { at: new Date(Number.NaN) }, 'invalid_option', /Invalid Date/],
      [1, { at: '9000-01-01T00:00:00Z' }, 'invalid_option', /year 3000/],
      [1, { ifExists: 'again' }, 'invalid_option', /needs an id/],
      [1, { dedupeFor: '1h' }, 'invalid_option', /needs an id/],
      [1, { jobId: 'a' }, 'invalid_option', /Use id/],
      [1, { tennant: 'a' }, 'invalid_option', /Did you mean tenant/],
      [1, { headers: { a: 1 } }, 'invalid_option', /must be a string/],
    ]) {
      await assert.rejects(jobs.add(input, options), { code, message })
      if (typeof options === 'string') continue
      await assert.rejects(jobs.addMany([{ input: 1 }, { input, ...options }]), { code, message: /^At index 1/ })
    }
    assert.deepEqual(await keysOf(client), [])
  })

  it('refuses a bad definition, worker or handler', async (t) => {
    const client = backend.connect(t)
    const refused = (call, message) => assert.throws(call, { code: 'invalid_option', message })
    refused(() => defineJob('sync'), /with a name/)
    refused(() => defineJob({ name: 'a', input: {} }), /Standard Schema/)
    refused(() => client.jobs(defineJob({ name: 'a', retry: 1 })), /retry/)
    refused(() => client.jobs(defineJob({ name: 'a', attempts: 3 })), /Use retries/)
    refused(() => client.jobs(defineJob({ name: 'a', keep: { complete: '1h' } })), /Did you mean completed/)
    refused(() => client.createWorker({ tenantRateLimit: { max: 1 } }), /tenantRateLimit needs max and per/)
    refused(() => client.createWorker({ orderBy: 'a' }), /not an option for the worker/)
    refused(() => client.createWorker().handle(sync), /handler/)
    refused(() => client.createWorker().handle(sync, echo, { onFail: echo }), /onFailure/)
    refused(() => client.createWorker().handle(sync, echo).handle(sync, echo), /already/)
    await assert.rejects(client.createWorker().start(), /Call handle first/)
    const worker = await startWorker(client, [[sync, echo]])
    refused(() => worker.handle(defineJob({ name: 'late' }), echo), /before start/)
  })

  for (const isAsync of [false, true]) {
    it(`checks inputs and outputs with ${isAsync ? 'an asynchronous' : 'a'} schema`, async (t) => {
      const client = backend.connect(t, { logger: false })
      const schema = schemaOf(positive, { isAsync })
      const lower = defineJob({ name: 'lower', input: schema, output: schema })
      const jobs = client.jobs(lower)
      const message = /input does not fit the schema: it must be positive/
      await assert.rejects(jobs.add(0), { code: 'invalid_message', message })
      await assert.rejects(jobs.addMany([{ input: 1 }, { input: 0 }]), { message: /^At index 1: The input/ })
      await assert.rejects(client.multi().addJob(lower, 0).exec(), { message })
      assert.deepEqual(await keysOf(client), [])

      await startWorker(client, [[lower, (input) => (typeof input === 'number' ? `${input - 1}` : 'unparsed')]])
      assert.equal(await (await jobs.add('3')).result(), 2)
      await assert.rejects((await jobs.add(1)).result(), { code: 'job_failed', message: /output does not fit/ })
      const unchecked = await client.jobs(defineJob({ name: 'lower' })).add(-1)
      await assert.rejects(unchecked.result(), { code: 'job_failed', message })
      assert.equal((await unchecked.status()).attempts, 1)
    })
  }

  it('adds many in order, beside single adds', async (t) => {
    const client = backend.connect(t)
    const jobs = client.jobs(sync)
    const numbers = Array.from({ length: 600 }, (_, at) => at)
    const [first, many, last] = await Promise.all([
      jobs.add(0),
      jobs.addMany(numbers.slice(1, -1).map((input) => ({ input }))),
      jobs.add(599),
    ])
    assert.equal(new Set([first, ...many, last].map(({ id }) => id)).size, 600)
    const seen = []
    await (await startWorker(client, [[sync, (input) => void seen.push(input)]], { concurrency: 1 })).drain()
    assert.deepEqual(seen, numbers)
    assert.equal((await jobs.get(many[4].id).status()).input, 5)
  })

  it('adds a job in a transaction', async (t) => {
    const client = backend.connect(t)
    const tagged = defineJob({ name: 'sync', queue: '{shop}' })
    const add = () => client.multi().hSet('{shop}:order', 'state', 'paid').addJob(tagged, 1, { id: 7 }).exec()
    const [[stored, job], [, repeat]] = [await add(), await add()]
    assert.deepEqual([stored, job.id, job.isNew, repeat.isNew], [1, '7', true, false])
    await assert.rejects(client.multi().del('{shop}:order').addJob(tagged, 1, { delay: 'soon' }).exec(), /delay/)
    assert.equal(await client.hGet('{shop}:order', 'state'), 'paid')
    await startWorker(client, [[tagged, echo]])
    assert.equal(await job.result(), 1)
  })

  it('takes an id until its job ends, for each definition', async (t) => {
    const client = backend.connect(t)
    const [jobs, gate] = [client.jobs(sync), gatedHandler()]
    const [first, repeat] = await Promise.all([jobs.add('a', { id: 'x' }), jobs.add('b', { id: 'x' })])
    assert.deepEqual([first.isNew, repeat.isNew], [true, false])
    assert.ok((await client.jobs(defineJob({ name: 'other' })).add('c', { id: 'x' })).isNew)
    await startWorker(client, [[sync, gate.handler]])
    await gate.started(1)
    assert.equal((await jobs.add('d', { id: 'x', ifExists: 'replace' })).isNew, false)
    gate.starts[0].resolve(1)
    assert.equal(await repeat.result(), 1)

    const second = await jobs.add('e', { id: 'x' })
    await gate.started(2)
    gate.starts[1].resolve(2)
    assert.deepEqual([second.isNew, await jobs.get('x').result(), await first.result()], [true, 2, 1])
    assert.deepEqual(gate.inputs(), ['a', 'e'])
  })

  it('counts a generated id as taken', async (t) => {
    const jobs = backend.connect(t).jobs(sync)
    const { id } = await jobs.add(1)
    assert.equal((await jobs.add(2, { id })).isNew, false)
    await jobs.get(id).cancel()
    assert.ok((await jobs.add(3, { id })).isNew)
    assert.equal((await jobs.get(id).status()).input, 3)
  })

  it('replaces the input, time and priority of a job that has not started', async (t) => {
    const client = backend.connect(t)
    const jobs = client.jobs(sync)
    const first = await jobs.add('a', { id: 'x', delay: '1h' })
    const later = await jobs.add('b', { id: 'x', ifExists: 'replace', delay: '2h', priority: 'high' })
    const { state, input, priority, dueAt, addedAt } = await first.status()
    assert.deepEqual([later.isNew, state, input, priority], [false, 'delayed', 'b', 'high'])
    assert.ok(dueAt - addedAt >= 7_200_000)
    await jobs.add('c', { id: 'x', ifExists: 'again' })
    await startWorker(client, [[sync, echo]])
    assert.equal(await first.result(), 'c')
  })

  it("queues one run with the latest input behind a started one, and an old run frees no newer one's id", async (t) => {
    const client = backend.connect(t)
    const brief = defineJob({ name: 'sync', keep: { completed: 0 } })
    const [jobs, gate] = [client.jobs(brief), gatedHandler()]
    await startWorker(client, [[brief, gate.handler]])
    const first = await jobs.add('a', { id: 'x' })
    await gate.started(1)
    const dropped = await jobs.add('b', { id: 'x', ifExists: 'again' })
    await dropped.cancel()
    const again = [
      await jobs.add('c', { id: 'x', ifExists: 'again' }),
      await jobs.add('d', { id: 'x', ifExists: 'again' }),
    ]
    assert.deepEqual(
      again.map(({ isNew }) => isNew),
      [true, false],
    )
    await jobs.add('marker')
    await gate.started(2)
    assert.deepEqual([gate.inputs(), (await again[0].status()).state], [['a', 'marker'], 'waiting'])

    gate.starts[0].resolve()
    await gate.started(3)
    await until(async () => (await first.status()) === null)
    assert.deepEqual([gate.inputs()[2], (await jobs.add('e', { id: 'x' })).isNew], ['d', false])
    assert.equal(await dropped.retry(), false)
    gate.open()
  })

  it('keeps an id taken for dedupeFor, even past keep', async (t) => {
    const client = backend.connect(t)
    const brief = defineJob({ name: 'hook', keep: { completed: 0 } })
    const worker = await startWorker(client, [[brief, echo]])
    const add = (id, dedupeFor) => client.jobs(brief).add(1, { id, dedupeFor })
    await Promise.all([add('long', '1h'), add('short', 50)])
    await worker.drain()
    await backend.pass(client, 60)
    assert.deepEqual([(await add('long', '1h')).isNew, (await add('short', 50)).isNew], [false, true])
  })

  it('starts a delayed job when it is due, or promoted', async (t) => {
    const client = backend.connect(t)
    const jobs = client.jobs(sync)
    await startWorker(client, [[sync, echo]])
    const [soon, far] = [await jobs.add(1, { delay: 100 }), await jobs.add(2, { at: new Date(Date.now() + 1e9) })]
    await soon.result()
    const { startedAt, dueAt, addedAt } = await soon.status()
    assert.ok(dueAt === addedAt + 100 && startedAt >= dueAt)
    assert.equal((await far.status()).state, 'delayed')
    assert.deepEqual([await far.promote(), await far.result(), await far.promote()], [true, 2, false])
  })

  it('expires a job that has not started in time, with no worker too', async (t) => {
    const client = backend.connect(t)
    const jobs = client.jobs(sync)
    const job = await jobs.add(1, { id: 'x', delay: 30, expiresIn: 30 })
    await assert.rejects(job.result(), { code: 'job_expired' })
    const { endedAt, addedAt } = await job.status()
    assert.ok(endedAt >= addedAt + 60)
    await jobs.add(2, { id: 'x', expiresIn: 1 })
    await backend.pass(client, 5)
    const fresh = await jobs.add(3, { id: 'x' })
    await startWorker(client, [[sync, echo]])
    assert.equal(await fresh.result(), 3)
    assert.deepEqual([await job.retry(), await job.result()], [true, 1])
  })

  it('adds a job at each tick of a schedule, and lets none pile up', async (t) => {
    const client = backend.connect(t)
    const [jobs, queue, seen] = [client.jobs(sync), client.queue('default'), []]
    await assert.rejects(jobs.schedule('s', { input: 1 }), /cron or every/)
    await jobs.schedule('s', { every: 20, input: 'tick', tenant: 't' })
    await jobs.schedule('yearly', { cron: '@yearly' })
    assert.deepEqual(
      (await queue.schedules()).map(({ job, name, every }) => [job, name, every]),
      [
        ['sync', 's', 20],
        ['sync', 'yearly', undefined],
      ],
    )
    await queue.pause()
    await startWorker(client, [[sync, (input, { tenant }) => void seen.push([input, tenant])]])
    await backend.pass(client, 150)
    await until(async () => (await queue.counts()).waiting > 0)
    assert.equal((await queue.counts()).waiting, 1)
    await queue.resume()
    await until(() => seen.length >= 3)
    assert.deepEqual(seen[2], ['tick', 't'])
    assert.deepEqual([await jobs.unschedule('s'), await jobs.unschedule('s')], [true, false])
  })

  it('lists each state in pages that agree with the counts', async (t) => {
    const client = backend.connect(t)
    const jobs = client.jobs(sync)
    const added = await jobs.addMany(Array.from({ length: 250 }, (_, input) => ({ input, tenant: `t${input % 3}` })))
    await Promise.all(added.slice(0, 5).map((job) => job.cancel()))
    await inState(await client.jobs(defineJob({ name: 'other' })).add('o'), 'waiting')
    const [inputs, sizes] = [[], []]
    for (let cursor; cursor !== null; ) {
      const { items, next } = await jobs.list({ state: 'waiting', limit: 220, cursor })
      inputs.push(...items.map(({ input }) => input))
      sizes.push(items.length)
      await jobs.get(items.at(-1).id).cancel()
      cursor = next
    }
    assert.deepEqual([sizes, new Set(inputs).size], [[220, 25], 245])
    const queue = client.queue('default')
    const { waiting, cancelled, running } = await queue.counts()
    assert.deepEqual([waiting, cancelled, running], [244, 7, 0])
    assert.deepEqual(
      (await queue.list({ state: 'waiting', limit: 2 })).map(({ name }) => name),
      ['other', 'sync'],
    )
    assert.equal((await queue.list({ state: 'waiting', offset: 240 })).length, 4)
    const { next } = await jobs.list({ state: 'cancelled', limit: 4 })
    assert.equal((await jobs.list({ state: 'cancelled', cursor: next })).items.length, 3)
    await assert.rejects(jobs.list({ state: 'failed', cursor: next }), { code: 'invalid_cursor' })
    await assert.rejects(jobs.list({}), /needs a state/)
  })
})
