// A value that is missing, as a request's parameter may be, must never widen a call to everything.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'

forEachBackend((backend) => {
  it('refuses a missing id or a stray argument, and changes nothing', async (t) => {
    const client = backend.connect(t, { groupName: 'g', logger: false })
    const [id] = await client.createProducer().addMany('jobs', [{ dies: true }, { dies: true }, { dies: false }])
    const consumer = client.createConsumer({ retryTime: '1h' })
    await consumer.listen({
      name: 'jobs',
      executable({ message }) {
        throw message.dies ? new UnrecoverableError('no') : new Error('later')
      },
    })
    await consumer.drain()
    await consumer.close()
    const [dead, group] = [client.deadLetters('jobs'), client.group('jobs')]

    for (const [target, method] of [
      [dead, 'purge'],
      [dead, 'replay'],
      [group, 'retryNow'],
      [group, 'remove'],
    ]) {
      for (const given of [[undefined], [null], [''], [[undefined]], [id, id]]) {
        await assert.rejects(target[method](...given), { code: 'invalid_option' }, method)
      }
      assert.equal(await target[method]([]), 0)
    }
    for (const call of [
      () => group.pause('5m'),
      () => group.resume({ after: '5m' }),
      () => group.destroy({ keepDeadLetters: true }),
      () => group.seek('0', { keepRetries: true }),
      () => dead.count({ after: id }),
      () => client.metrics(5),
      () => client.streamStats('jobs', 'g'),
      () => client.trimAcknowledged('jobs', { keep: 10 }),
    ]) {
      await assert.rejects(call, { code: 'invalid_option' }, String(call))
    }
    assert.deepEqual([await dead.purge(), await group.retryNow()], [2, 1])
  })
})
