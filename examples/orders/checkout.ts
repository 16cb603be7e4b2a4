import { defineJob, type RedisClient, RetryLater, UnrecoverableError } from 'feedwire'
import { Order, type Payment, RESERVED, type Shipment } from './messages.js'
import { createProvider, Declined, TooManyRequests } from './provider.js'

export const checkout = defineJob<{ input: Order; output: Shipment; signals: { shipped: Shipment } }>({
  name: 'checkout',
  input: Order,
  retries: 8,
  retryTime: (attempt) => 250 * 2 ** attempt,
  keep: { completed: '30d' },
})

/** One job takes an order from its charge to its mail. If it fails or is cancelled, its finished steps are undone. */
export async function startCheckout(client: RedisClient, shipWithin: string): Promise<void> {
  const provider = createProvider()

  async function pay(payment: Payment, signal: AbortSignal): Promise<void> {
    try {
      await provider(payment, signal)
    } catch (error) {
      if (error instanceof TooManyRequests) throw new RetryLater(error.retryAfterMs)
      if (error instanceof Declined) throw new UnrecoverableError(error.message, { cause: error })
      throw error
    }
    console.log(`checkout: ${payment.step} ${JSON.stringify(payment.id)}`)
  }

  await client
    .createWorker()
    .handle(checkout, async (order, { step }) => {
      // The handler runs from the top again after each retry and each wait, so every effect is inside a step.
      await step.run('charge', ({ signal }) => pay({ ...order, step: 'charge' }, signal), {
        undo: (_, { signal }) => pay({ ...order, step: 'refund' }, signal),
      })
      await step.run('reserve', () => client.sAdd(RESERVED, order.id), { undo: () => client.sRem(RESERVED, order.id) })

      const shipped = await step.waitFor('shipped', { timeout: shipWithin })
      if (!shipped) throw new UnrecoverableError('The order was not shipped in time')

      await step.run('release', () => client.sRem(RESERVED, order.id))
      await step.run('mail', () => console.log(`checkout: mail ${JSON.stringify(order.id)}`))
      return shipped.data
    })
    .start()
}
