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

/**
 * Gives the milliseconds before the next attempt to connect. `times` counts from 1. Any result but a number closes the
 * client.
 */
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
  /** Where and how to connect, in node-redis's form. */
  socket?: SocketOptions | undefined
  username?: string | undefined
  /**
   * The password, or a function that gives a short-lived token. It is called for each new connection, and an open
   * connection keeps its login.
   */
  password?: string | (() => string | Promise<string>) | undefined
  /** node-redis's way to give a fresh login on each connect. */
  credentialsProvider?: { type: 'async-credentials-provider'; credentials(): Promise<Credentials> } | undefined
  /** Some nodes of a Redis Cluster. A string may list several, with commas. */
  cluster?: string | readonly ServerAddress[] | undefined
  /** The Sentinels that watch the primary called `name`. */
  sentinels?: string | readonly ServerAddress[] | undefined
  /** With `sentinels`, this is the primary's name. Otherwise it is the same as `connectionName`. */
  name?: string | undefined
  sentinelUsername?: string | undefined
  sentinelPassword?: string | undefined
  sentinelTLS?: boolean | TlsOptions | undefined
  /** Accepted as in ioredis, but not needed: `tls` always applies to the primary. */
  enableTLSForSentinelMode?: boolean | undefined
  /** `false` stops the client from discovering Sentinels that are not listed. */
  updateSentinels?: boolean | undefined
  /** Maps the addresses that a Cluster or a Sentinel announces to ones that you can reach, as behind Docker. */
  natMap?: AddressMap | undefined
  /** node-redis's name for `natMap`. */
  nodeAddressMap?: AddressMap | undefined
  /** What `CLIENT LIST` shows. */
  connectionName?: string | undefined
  /** node-redis's name for `maxQueuedCommands`. */
  commandsQueueMaxLength?: number | undefined
  /** Allows jobs, streams, feeds and entities on a server whose `allkeys-*` policy may delete them. */
  allowEviction?: boolean | undefined
  /** `false` makes calls fail at once while the server is down, instead of waiting for up to `commandTimeout`. */
  enableOfflineQueue?: boolean | undefined
  /** node-redis's opposite of `enableOfflineQueue`. */
  disableOfflineQueue?: boolean | undefined
  /** After this many failed attempts to reconnect, calls fail at once. The default, `null`, sets no limit. */
  maxRetriesPerRequest?: number | null | undefined
  /** Gives the pause before each attempt to reconnect. With `null`, a lost connection closes the client. */
  retryStrategy?: RetryStrategy | null | undefined
  /** ioredis's name for the `retryStrategy` of a Cluster. */
  clusterRetryStrategy?: RetryStrategy | null | undefined
  /** `false` connects at once, and `true` at the first command. Default: `false` for `new Redis`, and otherwise `true`. */
  lazyConnect?: boolean | undefined
  /** `false` makes calls fail with `LOADING` instead of waiting for a server to load its data. */
  enableReadyCheck?: boolean | undefined
  /** How often the shared connection sends a PING. Default: never. */
  pingInterval?: Duration | undefined
  /** The number of the database. Default 0. */
  database?: number | string | undefined
  /** ioredis's name for `database`. */
  db?: number | string | undefined
  /** Goes before every key. Names that you give to feedwire, and that handlers get, leave it out. */
  keyPrefix?: string | undefined
  /** The consumer group of this client's consumers. */
  groupName?: string | undefined
  /** The name of this client's consumers within their group. */
  clientName?: string | undefined
  /** How long a call may take, waiting for a connection included. Default `'5s'`. */
  commandTimeout?: Duration | undefined
  /** How many commands may await a reply before calls fail with `queue_full`. Default 100,000. */
  maxQueuedCommands?: number | undefined
  /** How many bytes of commands may await a reply before calls fail with `queue_full`. Default 256 MiB. */
  maxQueuedBytes?: number | undefined
  /** The largest reply to accept. A larger one fails its command, and those sent together with it. Default 512 MiB. */
  maxReplyBytes?: number | undefined
  /**
   * Receives background failures, dead letters and warnings. By default they become process warnings, and `false`
   * silences them.
   */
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
