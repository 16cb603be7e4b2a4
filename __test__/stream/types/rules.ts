import { createClient, RetryLater } from 'feedwire'

interface Order {
  account: { id: number; owner?: { region: string } }
  lines: { sku: string }[]
  placedAt: Date
}

const client = createClient()

client.createConsumer({ orderBy: { key: 'any.path' }, rateLimit: { max: 1, per: '1s', by: 'any' } })
client.createConsumer<Order>({ orderBy: { key: 'account.id', onDead: 'hold' }, groupConcurrency: 2 })
client.createConsumer<Order>({
  orderBy: { key: 'lines.0.sku' },
  rateLimit: { max: 1, per: 5, by: 'account.owner.region' },
})
client.createConsumer<Order>({ orderBy: 'account.id' })
// @ts-expect-error: no such field
client.createConsumer<Order>({ orderBy: 'acount' })
// @ts-expect-error: no such field
client.createConsumer<Order>({ orderBy: { key: 'account.name' } })
// @ts-expect-error: a date has no fields
client.createConsumer<Order>({ rateLimit: { max: 1, per: '1s', by: 'placedAt.getTime' } })
// @ts-expect-error: a limit needs its window
client.createConsumer({ rateLimit: { max: 1 } })

export const later: Error = new RetryLater('30s', { pauseGroup: true })
