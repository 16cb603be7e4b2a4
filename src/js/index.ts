export * from './blob/index.js'
export { type ClientEvents, createClient, RedisClient } from './client/client.js'
export { type ClusterOptions, createCluster } from './client/cluster.js'
export type {
  AddressMap,
  ClientOptions,
  ClientTarget,
  Credentials,
  Pem,
  RetryStrategy,
  ServerAddress,
  SocketOptions,
  TlsOptions,
  TransportOptions,
} from './client/options.js'
export type { ConnectionEvents } from './client/session.js'
export * from './commands/index.js'
export { Redis, Redis as default, type RedisStatus } from './commands/redis.js'
export { Emitter } from './core/emitter.js'
export {
  type ErrorCode,
  FeedwireError,
  RetryLater,
  type RetryLaterOptions,
  StoreError,
  UnrecoverableError,
} from './core/errors.js'
export type { AsJson, Json } from './core/json.js'
export type { Logger } from './core/log.js'
export type { CloseOptions, Duration } from './core/types.js'
export * from './feed/index.js'
export * from './groups/index.js'
export * from './jobs/index.js'
export * from './join/index.js'
export type { MetricsOptions } from './metrics/prometheus.js'
export * from './sink/index.js'
export * from './stream/index.js'
export * from './viewer/index.js'
