import { z } from 'zod'

// The hash tag lets one transaction write an order and add to a stream, on a Cluster too.
export const PAYMENTS = '{shop}:payments'
export const MAIL = '{shop}:mail'
export const JOURNAL = '{shop}:journal'
export const RESERVED = '{shop}:reserved'
export const orderKey = (id: string): string => `{shop}:order:${id}`
export const reviewKey = (id: string): string => `review:${id}`

const name = z.string().trim().min(1).max(100)

export const Order = z.strictObject({ id: name, account: name, cents: z.int().positive().max(100_000_000) })
export type Order = z.infer<typeof Order>

/** `cancelled` is an order whose refund came though its charge never succeeded. */
export type State = 'placed' | 'paid' | 'refunded' | 'cancelled'

export const Payment = Order.extend({ step: z.enum(['charge', 'refund']) })
export type Payment = z.infer<typeof Payment>

export const Shipment = z.strictObject({ tracking: name })
export type Shipment = z.infer<typeof Shipment>

export const Mail = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('review'), id: name }),
  z.object({ kind: z.literal('report') }),
])
export type Mail = z.infer<typeof Mail>
