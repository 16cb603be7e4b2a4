import { startKvrocks } from '../redis-server.mjs'
import { backendOn } from './redis.mjs'

export const hasStreams = false

/** It is refused these, as topology/kvrocks.test.mjs shows, and answers plain commands in its own way. */
export const skips = /^(stream-|job|sink|large-values|bull-board|contexts|commands)/

export const start = async () => backendOn(await startKvrocks())
