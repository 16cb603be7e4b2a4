// Keyed adds and timers, behind a proxy that loses replies.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { numbered } from '../support/consuming.mjs'
import { describeFaults, setStage } from '../support/faults.mjs'
import { until } from '../support/wait.mjs'

async function behindProxy(t, options) {
  const stage = await setStage(t)
  const proxy = await stage.proxy()
  const client = await stage.connect({ url: proxy.url, logger: false, ...options }).connect()
  return { direct: stage.client, proxy, producer: client.createProducer() }
}

describeFaults('a lost reply', () => {
  it('to keyed adds is made good, and each is stored once', async (t) => {
    const { direct, proxy, producer } = await behindProxy(t)
    const dropped = proxy.dropReplyWith(/\d{13}-\d/)
    const ids = await Promise.all(numbered(50).map((message) => producer.add('jobs', message, { key: message.n })))
    await dropped
    assert.deepEqual(
      (await direct.xRange('jobs', '-', '+')).map(({ id }) => id),
      ids,
    )
  })

  it('to a keyed add adds nothing twice, even once its dedupeFor has passed', async (t) => {
    const { direct, proxy, producer } = await behindProxy(t)
    const lost = proxy.dropReplyWith(/\d{13}-\d/).then(async () => {
      proxy.goSilent({ newOnesToo: true })
      const [{ id }] = await direct.xRange('jobs', '-', '+')
      await until(() => Date.now() > Number.parseInt(id, 10) + 5)
      proxy.heal()
      proxy.cutConnections()
      return id
    })
    assert.equal(await producer.add('jobs', { n: 1 }, { key: 'k', dedupeFor: 1 }), await lost)
    assert.equal(await direct.xLen('jobs'), 1)
  })

  it('to a keyed add that cannot be sent again is retryable', async (t) => {
    const { direct, proxy, producer } = await behindProxy(t, { commandTimeout: '1s' })
    proxy.dropReplyWith(/\d{13}-\d/).then(() => proxy.goSilent({ newOnesToo: true }))
    await assert.rejects(producer.add('jobs', { n: 1 }, { key: 'k' }), { retryable: true })
    proxy.heal()
    const id = await until(() => producer.add('jobs', { n: 1 }, { key: 'k' }).catch(() => false))
    assert.deepEqual(
      (await direct.xRange('jobs', '-', '+')).map((entry) => entry.id),
      [id],
    )
  })

  it('to a replacement does not bring back a timer that has gone meanwhile', async (t) => {
    const { direct, proxy, producer } = await behindProxy(t)
    const lost = proxy.dropReplyWith(/debounced/).then(async () => {
      proxy.goSilent({ newOnesToo: true })
      assert.equal(await direct.createProducer().cancel('jobs', 'debounced'), true)
      proxy.heal()
      proxy.cutConnections()
    })
    await Promise.all([lost, producer.add('jobs', { n: 1 }, { key: 'debounced', delay: '1h', replace: true })])
    assert.equal(await direct.timers('jobs').count(), 0)
  })

  it('to a timer with no key is outcome_unknown, since the caller cannot repeat it safely', async (t) => {
    const { direct, proxy, producer } = await behindProxy(t)
    proxy.dropReplyWith(/\$26\r\n/)
    await assert.rejects(producer.add('jobs', { n: 1 }, { delay: '1h' }), { code: 'outcome_unknown' })
    assert.equal(await direct.timers('jobs').count(), 1)
  })
})
