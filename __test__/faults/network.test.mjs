// Producers and consumers behind a proxy that loses replies or goes silent.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { consume, fail, numbered } from '../support/consuming.mjs'
import { describeFaults, setStage } from '../support/faults.mjs'
import { deferred, until } from '../support/wait.mjs'

async function behindProxy(t, options) {
  const stage = await setStage(t)
  const proxy = await stage.proxy()
  return { stage, proxy, client: await stage.connect({ url: proxy.url, ...options }).connect() }
}

const attempts = (seen) => seen.map(({ attempt }) => attempt)

describeFaults('a lost reply', () => {
  it('to add is outcome_unknown, and the entry is not sent again', async (t) => {
    const { stage, proxy, client } = await behindProxy(t)
    const producer = client.createProducer()
    proxy.dropReplyTo(/XADD/)
    await assert.rejects(producer.add('jobs', { n: 0 }), { code: 'outcome_unknown', retryable: false })
    await producer.add('jobs', { n: 1 })
    assert.deepEqual(await (await consume(stage.client, 'jobs')).messages(2), numbered(2))
    assert.equal(await stage.server.cli('XLEN', 'jobs'), 2)
  })

  it('to a read strands nothing, keeps the order, and counts as no stall', async (t) => {
    const { stage, proxy, client } = await behindProxy(t)
    const { messages, seen } = await consume(client, 'jobs', { claimAfter: '1h', maxStalls: 0, concurrency: 3 })
    const dropped = proxy.dropReplyWith(/__feedwire/)
    await stage.add(10)
    await dropped
    assert.deepEqual(await messages(10), numbered(10))
    assert.deepEqual([(await stage.drained()).dead, seen.length], [0, 10])
  })

  for (const [step, rules] of Object.entries({ read: {}, claim: { groupConcurrency: 1 } })) {
    it(`to a ${step} just before close has its entries handed back`, async (t) => {
      const { stage, proxy, client } = await behindProxy(t, { logger: false })
      await consume(client, 'jobs', { claimAfter: '1h', ...rules })
      // A watch sees the entry first, and takes nothing.
      const dropped = proxy.dropReplyWith(step === 'read' ? /__feedwire/ : /(^|\n)\*7\r\n.*__feedwire/s)
      await Promise.all([stage.add(1), dropped])
      await client.close()
      assert.equal((await stage.stats()).pending, 0)
    })
  }

  it('to the claim of a retry strands nothing, and keeps its count', async (t) => {
    const { stage, proxy, client } = await behindProxy(t)
    const dropped = deferred()
    const handler = (_data, _stream, { attempt }) => {
      if (attempt === 1) dropped.resolve(proxy.dropReplyWith(/__feedwire/))
      return fail()
    }
    const { seen } = await consume(client, 'jobs', { claimAfter: '1h', retries: 2, retryTime: 1, handler })
    await stage.add(1)
    await dropped.promise
    await stage.drained()
    assert.deepEqual(attempts(seen), [1, 2, 3])
  })

  for (const verdict of ['retry', 'dead']) {
    it(`to the verdict "${verdict}" applies it once, and reports the dead letter once`, async (t) => {
      const { stage, proxy, client } = await behindProxy(t)
      const { seen, events } = await consume(client, 'jobs', { retries: 1, retryTime: 1, handler: fail })
      // The first entry leaves the script cached, so that the reply which is lost is not a NOSCRIPT.
      await stage.add(1)
      await until(() => events['retry-failed'].length === 1)
      await Promise.all([proxy.dropReplyTo(new RegExp(`"kind":"${verdict}"`)), stage.add(1, 1)])
      await until(() => events['retry-failed'].length === 2)
      await client.close()
      assert.deepEqual([attempts(seen), events['retry-failed'].length, await stage.dead.count()], [[1, 2, 1, 2], 2, 2])
    })
  }
})

describeFaults('a connection', () => {
  it('that goes silent is replaced, with no entry lost or run twice', async (t) => {
    const { stage, proxy, client } = await behindProxy(t, { commandTimeout: '1s' })
    const gate = deferred()
    const handler = ({ message }) => message.n === 0 && gate.promise
    const { consumer, messages, seen } = await consume(client, 'jobs', { claimAfter: '1h', concurrency: 4, handler })
    await stage.add(1)
    await messages(1)
    proxy.goSilent({ newOnesToo: true })
    gate.resolve()
    await stage.add(9, 1)
    await until(() => !consumer.isHealthy)
    proxy.heal()
    assert.deepEqual(await messages(10), numbered(10))
    await stage.drained()
    await until(() => consumer.isHealthy)
    assert.equal(seen.length, 10)
  })

  it('that is silent for longer than claimAfter costs the lease, and the handler is told', async (t) => {
    const { stage, proxy, client } = await behindProxy(t, { commandTimeout: '1s' })
    const aborted = deferred()
    const handler = (_data, _stream, { signal }) => {
      signal.addEventListener('abort', () => aborted.resolve(signal.reason))
      return aborted.promise.then(fail)
    }
    const cutOff = await consume(client, 'jobs', { claimAfter: 500, retries: 0, handler })
    await stage.add(1)
    await cutOff.messages(1)
    proxy.goSilent({ newOnesToo: true })
    await (await consume(stage.client, 'jobs', { claimAfter: 500 })).messages(1)
    proxy.heal()
    assert.equal((await aborted.promise).code, 'lease_lost')
    await client.close()
    assert.deepEqual([(await stage.drained()).dead, cutOff.events['retry-failed']], [0, []])
  })

  it('that keeps failing is tried again after growing pauses, which differ between clients', async (t) => {
    const stage = await setStage(t)
    const clients = await Promise.all(numbered(8).map(() => stage.connect().connect()))
    const tries = clients.map((client) => {
      const times = []
      client.on('reconnecting', () => times.push(performance.now()))
      return times
    })
    const killedAt = performance.now()
    await stage.server.kill()
    await until(() => tries.every((times) => times.length >= 6))
    // The pauses are at least 25, 50, 100, 200, 400 and 800 ms, and up to twice that.
    const sixth = tries.map((times) => times[5] - killedAt)
    assert.ok(Math.min(...sixth) >= 1575, `${sixth}`)
    assert.ok(Math.max(...sixth) - Math.min(...sixth) > 50, `${sixth}`)
  })
})
