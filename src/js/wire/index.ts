// Generated from src/api by `npm run types`. Do not edit.
import type * as blob from './blob.js'
import type * as cassandra from './cassandra.js'
import type * as client from './client.js'
import type * as command from './command.js'
import type * as consumer from './consumer.js'
import type * as entity from './entity.js'
import type * as feed from './feed.js'
import type * as gateway from './gateway.js'
import type * as job from './job.js'
import type * as join from './join.js'
import type * as live from './live.js'
import type * as sink from './sink.js'
import type * as stream from './stream.js'
import type * as transfer from './transfer.js'
import type * as viewer from './viewer.js'

export type Asks =
  & blob.Asks
  & client.Asks
  & command.Asks
  & consumer.Asks
  & entity.Asks
  & gateway.Asks
  & job.Asks
  & join.Asks
  & live.Asks
  & sink.Asks
  & stream.Asks
  & transfer.Asks

export type Calls =
  & blob.Calls
  & cassandra.Calls
  & client.Calls
  & command.Calls
  & consumer.Calls
  & entity.Calls
  & feed.Calls
  & gateway.Calls
  & job.Calls
  & join.Calls
  & live.Calls
  & sink.Calls
  & stream.Calls
  & transfer.Calls
  & viewer.Calls

export type Notices =
  & client.Notices
  & consumer.Notices
  & gateway.Notices
  & job.Notices
