import express, { type ErrorRequestHandler, type Express, type Response, type Router } from 'express'
import { FeedwireError, type RedisClient } from 'feedwire'
import { z } from 'zod'
import { BOARD_PATH, createBoard } from './board.js'
import { checkout } from './checkout.js'
import { JOURNAL, Order, orderKey, PAYMENTS, type Payment, Shipment } from './messages.js'

/** A refund of part of an order, say, must not pass for a refund of all of it. */
const Nothing = z.strictObject({}).optional()

export function createApp(client: RedisClient): Express {
  const producer = client.createProducer()
  const app = express()
  app.use(BOARD_PATH, createBoard(client))
  app.use(express.json(), (request, response, next) => {
    Nothing.parse({ ...request.query })
    const isUnread = request.body === undefined && Number(request.get('content-length')) > 0
    if (isUnread) refuse(response, 400, 'invalid_request', 'Send JSON, with "Content-Type: application/json".')
    else next()
  })

  async function findOrder(id: string): Promise<(Order & { state: string }) | undefined> {
    const { order, state } = await client.hGetAll(orderKey(id))
    return order && state ? { ...Order.parse(JSON.parse(order)), state } : undefined
  }

  // The order and its charge are written together, and a repeated request changes nothing.
  app.post('/orders', async (request, response) => {
    const order = Order.parse(request.body)
    if (!(await findOrder(order.id))) {
      await client
        .multi()
        .hSetNX(orderKey(order.id), 'order', JSON.stringify(order))
        .hSetNX(orderKey(order.id), 'state', 'placed')
        .add(PAYMENTS, { ...order, step: 'charge' } satisfies Payment, { key: `charge:${order.id}` })
        .exec()
    }
    const stored = await findOrder(order.id)
    if (stored?.account === order.account && stored.cents === order.cents) response.status(202).json(stored)
    else refuse(response, 409, 'order_exists', 'Another order has this id.')
  })

  app.post('/orders/:id/refund', async (request, response) => {
    Nothing.parse(request.body)
    const found = await findOrder(request.params.id)
    if (!found) return refuse(response, 404, 'not_found', 'There is no such order.')
    const { state, ...order } = found
    const refund = { ...order, step: 'refund' } satisfies Payment
    // A refund waits behind its charge, and billing then looks whether that was paid.
    if (state === 'placed' || state === 'paid') {
      await producer.add(PAYMENTS, refund, { key: `refund:${order.id}`, dedupeFor: '30d' })
    }
    response.status(202).json(found)
  })

  app.get('/orders/:id', async (request, response) => {
    const found = await findOrder(request.params.id)
    if (found) response.json(found)
    else refuse(response, 404, 'not_found', 'There is no such order.')
  })

  app.get('/journal', async (_request, response) => {
    response.json({ lines: await client.hLen(JOURNAL) })
  })

  return app.use('/checkouts', checkoutRoutes(client)).use(answerError)
}

/** The same kind of order as one job, whose id is the order's. */
function checkoutRoutes(client: RedisClient): Router {
  const [checkouts, router] = [client.jobs(checkout), express.Router()]

  /** Answers with the job's state, or with 409 if what was asked for could not be done. */
  async function answer(response: Response, id: string, code: number, conflict?: string): Promise<void> {
    const status = await checkouts.get(id).status()
    if (!status) return refuse(response, 404, 'not_found', 'There is no such checkout.')
    if (conflict) return refuse(response, 409, 'conflict', conflict)
    const steps = status.steps?.map(({ name, state }) => ({ name, state })) ?? []
    const outcome = status.state === 'completed' ? status.output : { error: status.error?.message }
    response.status(code).json({ ...status.input, state: status.state, steps, ...outcome })
  }

  router.post('/', async (request, response) => {
    const order = Order.parse(request.body)
    const stored = (await (await checkouts.add(order, { id: order.id, dedupeFor: '30d' })).status())?.input
    const isSame = stored?.account === order.account && stored.cents === order.cents
    await answer(response, order.id, 202, isSame ? undefined : 'Another checkout has this id.')
  })

  // The carrier's webhook. A signal that comes before its wait is kept.
  router.post('/:id/shipped', async ({ params: { id }, body }, response) => {
    const isSent = await checkouts.get(id).send('shipped', Shipment.parse(body))
    await answer(response, id, 202, isSent ? undefined : 'This checkout has ended.')
  })

  router.post('/:id/cancel', async ({ params: { id }, body }, response) => {
    Nothing.parse(body)
    const isCancelled = await checkouts.get(id).cancel()
    await answer(response, id, 202, isCancelled ? undefined : 'This checkout has ended.')
  })

  return router.get('/:id', ({ params: { id } }, response) => answer(response, id, 200))
}

function refuse(response: Response, status: number, code: string, message: string): void {
  response.status(status).json({ error: { code, message } })
}

const answerError: ErrorRequestHandler = (error, _request, response, next) => {
  if (error instanceof z.ZodError) refuse(response, 400, 'invalid_request', z.prettifyError(error))
  else if (error instanceof FeedwireError && error.retryable) refuse(response, 503, error.code, error.message)
  else if (error instanceof FeedwireError && error.code === 'job_not_found')
    refuse(response, 404, 'not_found', 'There is no such checkout.')
  else if (error instanceof FeedwireError && error.code === 'too_large')
    refuse(response, 400, error.code, error.message)
  else if (error.expose) refuse(response, error.status, 'invalid_request', error.message)
  else next(error)
}
