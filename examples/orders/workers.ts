import { type RedisClient, RetryLater, UnrecoverableError } from 'feedwire'
import { JOURNAL, MAIL, Mail, orderKey, PAYMENTS, Payment, reviewKey, type State } from './messages.js'
import { createProvider, Declined, TooManyRequests } from './provider.js'

/** Takes each account's payments in order, within the provider's limit, however many replicas run. */
export async function startBilling(client: RedisClient, reviewAfter: string): Promise<void> {
  const [pay, producer] = [createProvider(), client.createProducer()]
  const consumer = client.createConsumer<Payment>({
    group: 'billing',
    concurrency: 16,
    orderBy: { key: 'account', onDead: 'hold' },
    rateLimit: { max: 50, per: '1s' },
    retries: 8,
    retryTime: (attempt) => 250 * 2 ** attempt,
    retryJitter: 0.2,
    retention: { finished: '7d' },
  })
  await consumer.listen({
    name: PAYMENTS,
    schema: Payment,
    async executable({ message: payment }, _stream, { signal }) {
      const { id, step } = payment
      const setState = (state: State) => client.hSet(orderKey(id), 'state', state)
      // An account's payments run one at a time, so the state cannot change under this handler.
      const state = await client.hGet(orderKey(id), 'state')
      if (state !== (step === 'charge' ? 'placed' : 'paid')) {
        // Either the step has run before, or this is a refund whose charge was declined and then purged.
        if (state === 'placed') await setState('cancelled')
        return
      }
      try {
        await pay(payment, signal)
      } catch (error) {
        if (error instanceof TooManyRequests) throw new RetryLater(error.retryAfterMs, { pauseGroup: true })
        if (error instanceof Declined) throw new UnrecoverableError(error.message, { cause: error })
        throw error
      }
      const review = { kind: 'review', id } satisfies Mail
      if (step === 'charge') await producer.add(MAIL, review, { key: reviewKey(id), delay: reviewAfter })
      else await producer.cancel(MAIL, reviewKey(id))
      await setState(step === 'charge' ? 'paid' : 'refunded')
      console.log(`billing: ${step} ${JSON.stringify(id)}`)
    },
  })
}

/** A second group on the same stream, which records each payment that was asked for, in bulk. */
export async function startJournal(client: RedisClient): Promise<void> {
  await client.createConsumer({ group: 'journal' }).listen({
    name: PAYMENTS,
    schema: Payment,
    batch: { size: 200, wait: '250ms' },
    // A line is stored under its entry's id, so a batch that runs twice does no harm.
    executable: (entries) =>
      client.hSet(JOURNAL, Object.fromEntries(entries.map(({ id, message }) => [id, JSON.stringify(message)]))),
  })
}

/** Sends what timers and the schedule make due. Every replica sets the schedule, and each tick still comes once. */
export async function startMail(client: RedisClient): Promise<void> {
  const report = { kind: 'report' } satisfies Mail
  await client.schedules(MAIL).set('nightly', { cron: '0 3 * * *', timeZone: 'Europe/Berlin', message: report })
  await client.createConsumer({ group: 'mail', retention: { finished: '7d' } }).listen({
    name: MAIL,
    schema: Mail,
    async executable({ message: mail }) {
      if (mail.kind === 'review') console.log(`mail: please review ${JSON.stringify(mail.id)}`)
      else console.log(`mail: the journal has ${await client.hLen(JOURNAL)} lines`)
    },
  })
}
