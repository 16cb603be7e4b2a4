import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import type { Logger } from '../core/log.js'
import type { Duration } from '../core/types.js'
import type { FixedOptions, FixedSocketOptions } from './fixed-options.js'

/** The contents of a PEM file, or of several. */
export type Pem = string | Uint8Array | readonly (string | Uint8Array)[]

export interface TlsOptions {
  /** The authorities to trust, in place of Node's, the system's and those of `NODE_EXTRA_CA_CERTS`. */
  ca?: Pem | undefined
  /** A client certificate, with `key`. */
  cert?: Pem | undefined
  key?: Pem | undefined
  /** The name that the server's certificate must have. Default: the host. */
  servername?: string | undefined
  /** `false` accepts any certificate, and so any impostor. */
  rejectUnauthorized?: boolean | undefined
  minVersion?: string | undefined
  maxVersion?: string | undefined
}

export interface TransportOptions {
  host?: string | undefined
  port?: number | string | undefined
  /** A Unix socket. */
  path?: string | undefined
  /** The IP version: 4, 6, or 0 for either. */
  family?: number | string | undefined
  tls?: boolean | TlsOptions | undefined
  /** How long one attempt to connect may take. Default: nine tenths of `commandTimeout`. */
  connectTimeout?: Duration | undefined
  /** How long a socket may idle before TCP probes it. Default `'30s'`. `false` for no probes. */
  keepAlive?: Duration | boolean | undefined
}

export interface SocketOptions extends TransportOptions, TlsOptions, FixedSocketOptions {
  keepAliveInitialDelay?: Duration | undefined
  /** The milliseconds before the next attempt to connect. `false` or an `Error` closes the client. Counts from 0. */
  reconnectStrategy?: false | number | ((retries: number, cause: Error) => false | Error | number) | undefined
}

/** The milliseconds before the next attempt to connect. Anything but a number closes the client. Counts from 1. */
export type RetryStrategy = (times: number, cause: Error) => unknown

export interface Credentials {
  username?: string | undefined
  password?: string | undefined
}

/** A URL, `'host:port'`, a port, or the same in either peer's options. */
export type ServerAddress =
  string | number | (TransportOptions & Credentials & { url?: string | undefined; socket?: SocketOptions | undefined })

/** Where to reach each `'host:port'` that a Cluster or a Sentinel announces. */
export type AddressMap = Record<string, { host: string; port: number | string }>

export interface ClientOptions extends TransportOptions, FixedOptions {
  /** `redis://user:password@host:port/database`, `rediss://`, `unix://` or `memory://`. Default `redis://localhost:6379`. */
  url?: string | undefined
  socket?: SocketOptions | undefined
  username?: string | undefined
  /** A function is called on each connect, for tokens that expire. */
  password?: string | (() => string | Promise<string>) | undefined
  /** node-redis's way to give a fresh login on each connect. */
  credentialsProvider?: { type: 'async-credentials-provider'; credentials(): Promise<Credentials> } | undefined
  /** Some nodes of a Redis Cluster. A string may list several, with commas. */
  cluster?: string | readonly ServerAddress[] | undefined
  /** The Sentinels that watch the primary called `name`. */
  sentinels?: string | readonly ServerAddress[] | undefined
  /** Beside `sentinels`, the primary's name. Otherwise the same as `connectionName`. */
  name?: string | undefined
  sentinelUsername?: string | undefined
  sentinelPassword?: string | undefined
  sentinelTLS?: boolean | TlsOptions | undefined
  enableTLSForSentinelMode?: boolean | undefined
  /** `false` keeps to the listed Sentinels. */
  updateSentinels?: boolean | undefined
  natMap?: AddressMap | undefined
  nodeAddressMap?: AddressMap | undefined
  /** What `CLIENT LIST` shows. */
  connectionName?: string | undefined
  /** node-redis's name for `maxQueuedCommands`. */
  commandsQueueMaxLength?: number | undefined
  /** Lets streams, feeds and entities be stored on a server whose `allkeys-*` policy may delete them. */
  allowEviction?: boolean | undefined
  /** `false` has calls fail at once while the server is down. */
  enableOfflineQueue?: boolean | undefined
  /** node-redis's opposite of `enableOfflineQueue`. */
  disableOfflineQueue?: boolean | undefined
  /** Once this many attempts to reconnect have failed, calls fail at once. Default `null`: each waits `commandTimeout`. */
  maxRetriesPerRequest?: number | null | undefined
  retryStrategy?: RetryStrategy | null | undefined
  /** ioredis's name for the `retryStrategy` of a Cluster. */
  clusterRetryStrategy?: RetryStrategy | null | undefined
  /** `false` connects at once, and `true` at the first command. Default: `false` for `new Redis`, and otherwise `true`. */
  lazyConnect?: boolean | undefined
  /** `false` sends commands to a server that is still loading its data, and so refuses most. */
  enableReadyCheck?: boolean | undefined
  /** How often the shared connection sends a PING. Default: never. */
  pingInterval?: Duration | undefined
  database?: number | string | undefined
  db?: number | string | undefined
  /** Put once before every key. */
  keyPrefix?: string | undefined
  /** The consumer group of this client's consumers. */
  groupName?: string | undefined
  /** The name of this client's consumers within their group. */
  clientName?: string | undefined
  /** How long a call may take, waiting for a connection included. Default `'5s'`. */
  commandTimeout?: Duration | undefined
  /** How many commands may await a reply before calls fail with `queue_full`. Default 100,000. */
  maxQueuedCommands?: number | undefined
  /** The same bound in bytes. Default 256 MiB. */
  maxQueuedBytes?: number | undefined
  /** The size of a server's reply past which it is refused, as `too_large`. Default 512 MiB. */
  maxReplyBytes?: number | undefined
  /** Hears of background failures, dead letters and doubtful input. Default: process warnings. `false` for silence. */
  logger?: Logger | false | undefined
}

/** Options or a URL, or one of ioredis's lists of arguments. */
export type ClientTarget =
  | [target?: string | number | ClientOptions | undefined]
  | [urlOrPort: string | number | undefined, options: ClientOptions | undefined]
  | [port: number | string | undefined, host: string | undefined, options?: ClientOptions | undefined]

/** The options that a client's constructor arguments stand for. */
export function toOptions(target: ClientTarget): ClientOptions {
  refuseExtra('createClient(port, host, options) at its longest', target.slice(3))
  const parts = target.map((argument, place): ClientOptions => {
    if (argument === undefined || argument === null) return {}
    if (typeof argument === 'number') return { port: argument }
    if (typeof argument === 'string') {
      if (place > 0) return { host: argument }
      return /^\s*\d+\s*$/.test(argument) ? { port: argument } : { url: argument }
    }
    if (typeof argument !== 'object' || Array.isArray(argument)) {
      const kind = Array.isArray(argument) ? 'an array' : `a ${typeof argument}`
      throw new FeedwireError('invalid_option', `The options for the client must be an object or a URL, not ${kind}.`)
    }
    // A `URL` has no properties of its own, and would otherwise stand for localhost.
    return 'href' in argument ? { url: String(argument.href) } : argument
  })
  // As in ioredis, an earlier argument wins.
  return parts.reduceRight((later, part) => {
    const overridden = Object.entries(later).filter(([name]) => part[name as keyof ClientOptions] === undefined)
    return { ...part, ...Object.fromEntries(overridden) }
  }, {})
}
