// What lies inside a message's fields, and inside a feed's data.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { runInNewContext } from 'node:vm'
import { openFeedStore } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail } from '../support/consuming.mjs'
import { createRandom } from '../support/random.mjs'

const AT = new Date('2030-01-31T12:00:00.005Z')

class Account {
  id = 7
  passwordHash = 'secret'
  createdAt = AT
  toJSON() {
    return { id: this.id, createdAt: this.createdAt }
  }
}

const LOST = [
  [new Set([1]), 'an object of the class Set'],
  [new Map([[1, 2]]), 'an object of the class Map'],
  [Object.assign(new Error('down'), { code: 'E' }), 'an object of the class Error'],
  [/a/, 'an object of the class RegExp'],
  [Promise.resolve(), 'an object of the class Promise'],
  [new Float32Array(1), 'an object of the class Float32Array'],
  [{ toJSON: () => new Set([1]) }, 'an object of the class Set'],
  [{ toJSON: () => Number.NaN }, 'NaN'],
  [new Date(Number.NaN), 'an invalid Date'],
  [() => 1, 'a function'],
  [Symbol('s'), 'a symbol'],
  [1n, 'a BigInt'],
  [undefined, 'undefined'],
]

const refusalAt = (what) => ({ code: 'invalid_message', message: new RegExp(`holds ${what} at \\.lines\\[1\\],`) })

forEachBackend((backend) => {
  function open(t) {
    const client = backend.connect(t)
    return { client, producer: client.createProducer() }
  }

  it("honours a message's toJSON, however it is added", async (t) => {
    const { client, producer } = open(t)
    const spreading = {
      ...new Account(),
      toJSON() {
        const { passwordHash: _, ...shown } = this
        return shown
      },
    }
    await producer.add('jobs', new Account())
    await producer.addMany('jobs', [spreading])
    await client.multi().add('jobs', new Account()).exec()
    await producer.add('jobs', { owner: new Account(), others: [spreading], gone: { toJSON() {} } })
    await client.schedules('jobs').set('s', { every: '1h', message: new Account() })

    const shown = { id: 7, createdAt: AT }
    const { messages } = await consume(client, 'jobs')
    assert.deepEqual(await messages(4), [shown, shown, shown, { owner: shown, others: [shown] }])
    assert.deepEqual((await client.schedules('jobs').list())[0].message, shown)
    for (const message of [{ toJSON: () => 'text' }, AT, Object.assign(new Error('down'), { code: 'E' })]) {
      await assert.rejects(producer.add('jobs', message), { code: 'invalid_message', message: /object of fields/ })
    }
  })

  it('gives back Dates and bytes at any depth, and leaves alone the text that looks like them', async (t) => {
    const { client, producer } = open(t)
    const random = createRandom(22)
    const names = ['a', '0', 'a.b', '', '__proto__', 'constructor', 'toJSON', 'dates', '"é']
    const some = (make) => Array.from({ length: random.int(1, 3) }, make)
    const object = (depth) => Object.fromEntries(some(() => [random.pick(names), value(depth + 1)]))
    const leaves = [AT, AT.toISOString(), new Date(-1e14), Buffer.of(0, 255), Buffer.of(), 'AP8=', null, 1.5]
    const value = (depth) =>
      depth > 3 || random.int(0, 2) === 0
        ? random.pick(leaves)
        : random.pick([() => some(() => value(depth + 1)), () => object(depth)])()
    const deepest = Array.from({ length: 128 }).reduce((inner) => [inner], AT)
    const sent = [...Array.from({ length: 300 }, () => object(0)), { deepest }]
    await producer.addMany('jobs', sent)
    await producer.add(
      'jobs',
      runInNewContext('({ other: { realm: [new Date(5), new Uint8Array([1, 2]).subarray(1)] } })'),
    )
    const { messages } = await consume(client, 'jobs')
    assert.deepEqual(await messages(302), [...sent, { other: { realm: [new Date(5), Buffer.of(2)] } }])
  })

  it('keeps them through a timer, a retry, a dead letter and a replay', async (t) => {
    const { client, producer } = open(t)
    const message = { order: { at: AT, files: [Buffer.from('hi')] } }
    await producer.add('jobs', message, { delay: 0, headers: { a: 'b' } })
    assert.deepEqual((await client.timers('jobs').list())[0].message, message)
    const { messages } = await consume(client, 'jobs', { retries: 1, retryTime: 1, handler: fail })
    await messages(2)
    await drained(client, 'jobs')
    const dead = client.deadLetters('jobs', 'workers')
    const [letter] = await dead.list()
    assert.deepEqual([letter.message, letter.headers], [message, { a: 'b' }])
    await dead.replay(letter.id)
    assert.deepEqual((await messages(3)).slice(0, 3), [message, message, message])
  })

  it('stores them as plain JSON, for other programs and for orderBy', async (t) => {
    const { client, producer } = open(t)
    const orders = [AT, AT, new Date(0)].map((at) => ({ order: { at, pdf: Buffer.from('hi') } }))
    await producer.addMany('jobs', orders)
    const [{ message }] = await client.xRange('jobs', '-', '+')
    assert.equal(message.order, '{"at":"2030-01-31T12:00:00.005Z","pdf":"aGk="}')
    assert.deepEqual(JSON.parse(message.__feedwire), {
      order: 'json',
      __feedwire: { dates: [['order', 'at']], bytes: [['order', 'pdf']] },
    })

    const ordered = { orderBy: { key: 'order.at', onDead: 'hold' }, retries: 0, handler: fail }
    const { messages } = await consume(client, 'jobs', ordered)
    assert.deepEqual(await messages(2), [orders[0], orders[2]])
  })

  it("passes over another program's paths that lead nowhere", async (t) => {
    const { client } = open(t)
    const dates = [['order', 'n'], ['order', 'text'], ['__proto__', 'x'], ['order', 'no', 'such'], [], 5, [{}]]
    for (const envelope of [{ dates, bytes: dates }, { dates: 'order' }]) {
      const types = JSON.stringify({ order: 'json', __feedwire: envelope })
      await client.xAdd('jobs', '*', { order: '{"n":1,"text":"neither!"}', __feedwire: types })
    }
    const { messages } = await consume(client, 'jobs')
    assert.deepEqual(await messages(2), Array(2).fill({ order: { n: 1, text: 'neither!' } }))
  })

  it('refuses what would not come back, with its path', async (t) => {
    const { client, producer } = open(t)
    for (const [lost, what] of LOST) {
      await assert.rejects(producer.add('jobs', { order: { lines: [1, lost] } }), refusalAt(what))
    }
    assert.equal(await client.exists('jobs'), 0)
  })

  it("keeps a feed's data as JSON, and refuses the same and bytes", async (t) => {
    const store = await openFeedStore(backend.connect(t))
    await store.createUser({ id: 'ada', handle: 'ada', data: new Account() })
    for (const [lost, what] of [...LOST, [Buffer.of(1), 'bytes'], [new Uint8Array(1), 'bytes']]) {
      const data = { lines: [1, lost] }
      await assert.rejects(store.publish({ authorId: 'ada', body: 'Hello', data }), refusalAt(what))
      await assert.rejects(store.updateUser('ada', { data }), refusalAt(what))
    }
    assert.deepEqual((await store.getUser('ada')).data, { id: 7, createdAt: AT.toISOString() })
  })
})
