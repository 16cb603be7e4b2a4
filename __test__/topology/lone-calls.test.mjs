// Calls that are awaited one after another make the event loop read the socket itself. See `wire/loan.rs`.
import assert from 'node:assert/strict'
import { readdirSync, readlinkSync } from 'node:fs'
import { after, before, describe, it } from 'node:test'
import { createClient } from 'feedwire'
import * as plain from '../support/backends/redis.mjs'
import * as tls from '../support/backends/tls.mjs'
import { outputOf } from '../support/binding-suite.mjs'
import { until } from '../support/wait.mjs'

/** The event loop watches a copy of the descriptor, so one socket is then open twice. */
function isWatched() {
  const sockets = readdirSync('/proc/self/fd').flatMap((fd) => {
    try {
      return Number(fd) > 2 ? (readlinkSync(`/proc/self/fd/${fd}`).match(/^socket:.*/) ?? []) : []
    } catch {
      return []
    }
  })
  return new Set(sockets).size < sockets.length
}

const watchedBefore = isWatched()

async function callUntilLent(client) {
  do for (let count = 0; count < 20; count++) await client.incr('calls')
  while (!isWatched())
}

const asProgram = `
  import { readdirSync, readlinkSync } from 'node:fs'
  import { createClient } from 'feedwire'
  ${isWatched}
  ${callUntilLent}`

const skip = process.platform !== 'linux' && 'It looks into /proc.'

for (const [name, kind] of Object.entries({ plain, tls })) {
  describe(`a ${name} connection that is lent to the event loop`, { skip, timeout: 120_000 }, () => {
    let backend
    before(async () => {
      assert.equal(watchedBefore, false)
      backend = await kind.start()
    })
    after(() => backend.stop())

    async function lent(t, options) {
      const client = createClient({ ...backend.options(), logger: false, ...options })
      t.after(async () => {
        client.disconnect()
        await until(() => !isWatched())
      })
      await callUntilLent(client)
      return client
    }

    it('gives each call its own reply, among large values, bursts and pauses', async (t) => {
      const client = await lent(t)
      const large = 'é'.repeat(300_000)
      const interruptions = [
        async () => assert.equal(await client.set('large', large), 'OK'),
        async () => assert.equal(await client.get('large'), large),
        async () => assert.deepEqual(await Promise.all([client.get('none'), client.strLen('large')]), [null, 600_000]),
        () => new Promise((resolve) => setTimeout(resolve, 15)),
      ]
      for (let count = 1; count <= 2000; count++) {
        assert.equal(await client.incr('count'), count)
        if (count % 50 === 0) await interruptions[(count / 50 - 1) % interruptions.length]()
      }
    })

    it('does not time a call out because the event loop is blocked', async (t) => {
      const client = await lent(t, { commandTimeout: 1000 })
      const reply = client.incr('late')
      // The call leaves in a microtask.
      await Promise.resolve()
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200)
      assert.equal(await reply, 1)
    })

    it('is replaced when the server closes it', async (t) => {
      const client = await lent(t)
      await client.call('CLIENT', 'KILL', 'TYPE', 'normal', 'SKIPME', 'no')
      assert.equal(await client.get('none'), null)
      await until(() => !isWatched())
      await callUntilLent(client)
    })

    it('is closed with its client', async (t) => {
      const client = await lent(t)
      const id = await client.call('CLIENT', 'ID')
      await client.close()
      await until(async () => !(await backend.server.cli('CLIENT', 'LIST')).includes(`id=${id} `))
    })

    it('lets an error that is thrown after a reply be uncaught, and goes on', async () => {
      const output = await outputOf(`${asProgram}
        const client = createClient(${JSON.stringify(backend.options())})
        await callUntilLent(client)
        let uncaught = 0
        process.on('uncaughtException', () => uncaught++)
        for (let count = 0; count < 200; count++) {
          await client.incr('calls')
          if (count % 20 === 0) process.nextTick(() => null.fails)
        }
        console.log(uncaught)`)
      assert.equal(output, '10')
    })

    it('lets the process end, and a worker be terminated', async () => {
      const calling = `${asProgram}
        const client = createClient(${JSON.stringify(backend.options())})
        await callUntilLent(client)`
      const inWorker = `${calling}
        ;(await import('node:worker_threads')).parentPort.postMessage('lent')
        for (;;) await client.incr('calls')`
      const output = await outputOf(`
        import { once } from 'node:events'
        import { Worker } from 'node:worker_threads'
        const worker = new Worker(${JSON.stringify(inWorker)}, { eval: true })
        await once(worker, 'message')
        await worker.terminate()
        ${calling}
        console.log('ended')`)
      assert.equal(output, 'ended')
    })
  })
}
