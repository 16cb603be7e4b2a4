import { createBullBoard } from '@bull-board/api'
import { ExpressAdapter } from '@bull-board/express'
import type { Router } from 'express'
import type { RedisClient } from 'feedwire'
import { FeedwireAdapter, QueueAdapter } from 'feedwire/bull-board'
import { MAIL, PAYMENTS } from './messages.js'

export const BOARD_PATH = '/board'

/** It shows every message and can remove them, so a real app mounts it behind a login. */
export function createBoard(client: RedisClient): Router {
  const serverAdapter = new ExpressAdapter().setBasePath(BOARD_PATH)
  createBullBoard({
    serverAdapter,
    queues: [
      new FeedwireAdapter(client, PAYMENTS, 'billing'),
      new FeedwireAdapter(client, PAYMENTS, 'journal'),
      new FeedwireAdapter(client, MAIL, 'mail'),
      new QueueAdapter(client),
    ],
    options: { uiConfig: { boardTitle: 'Orders' } },
  })
  return serverAdapter.getRouter()
}
