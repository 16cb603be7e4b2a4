import { createBullBoard } from '@bull-board/api'
import { ExpressAdapter } from '@bull-board/express'
import type { Router } from 'express'
import type { RedisClient } from 'feedwire'
import { QueueAdapter } from 'feedwire/bull-board'

export const BOARD_PATH = '/board'

/** It shows every tenant's jobs, so a real app mounts it behind a login. */
export function createBoard(client: RedisClient): Router {
  const serverAdapter = new ExpressAdapter().setBasePath(BOARD_PATH)
  createBullBoard({ serverAdapter, queues: [new QueueAdapter(client, 'default')] })
  return serverAdapter.getRouter()
}
