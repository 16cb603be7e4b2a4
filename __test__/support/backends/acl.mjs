// A user who may touch only keys under one prefix, no channel, and no dangerous command.
import { randomUUID } from 'node:crypto'
import * as redis from './redis.mjs'

export function start() {
  const password = randomUUID()
  const user = ['--user', 'app', 'on', `>${password}`, '~app:*', 'resetchannels', '+@all', '-@dangerous']
  return redis.start({ args: ['--requirepass', randomUUID(), ...user] }, { username: 'app', password })
}
