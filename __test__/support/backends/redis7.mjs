import { tool } from '../../../scripts/lib/tools.mjs'
import * as redis from './redis.mjs'

export const start = () => redis.start({ binary: tool('redis-server-7.0') })
