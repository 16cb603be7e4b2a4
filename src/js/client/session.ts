import { lendAuthorities } from '../core/authorities.js'
import { FeedwireError, toError } from '../core/errors.js'
import { closedError, Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { CloseOptions } from '../core/types.js'
import type { LinkEvent, Opened } from '../wire/client.js'
import { serveLogins, splitLogin } from './login.js'
import type { ClientOptions } from './options.js'
import { serveRetries, splitRetryStrategy } from './retry.js'

export interface ConnectionEvents {
  connect: []
  ready: []
  reconnecting: []
  error: [error: FeedwireError]
  end: []
}

type Emit = <Name extends keyof ConnectionEvents>(event: Name, ...args: ConnectionEvents[Name]) => boolean

/** Something that runs on a client, such as a consumer, and must end before the client does. */
export interface Dependent {
  /** It may be called again meanwhile, and the earliest timeout counts. */
  close(options: CloseOptions): Promise<void>
  /** The client was disconnected, so there is no time to finish anything. */
  abandon(): void
}

/** The key under which a client keeps its session. It is global, so every bundle of feedwire finds it. */
export const SESSION: unique symbol = Symbol.for('feedwire.session')

/** The life of a client: its gateway, its connection's state, and the order in which things close. */
export class Session {
  readonly gateway: Gateway
  readonly settings: Opened
  readonly keyPrefix: string
  readonly dependents = new Set<Dependent>()
  isOpen = false
  isReady = false
  lastEvent: LinkEvent['type'] | undefined
  readonly #emit: Emit
  #isClosing = false

  constructor({ logger, ...options }: ClientOptions, family: string | null, emit: Emit) {
    this.gateway = new Gateway(logger)
    this.#emit = emit
    const listener = this.gateway.listen('client.event', (event) => this.#onEvent(event))
    try {
      const [rest, login] = splitLogin(options)
      const [data, strategy] = splitRetryStrategy(rest)
      // Closing lets the calls that wait fail with the cause.
      const retryListener = strategy ? serveRetries(this.gateway, strategy, () => void this.close(undefined)) : null
      const loginListener = login ? serveLogins(this.gateway, login) : null
      this.settings = this.gateway.ask('client.open', {
        options: judgeable(data),
        listener,
        loginListener,
        retryListener,
        family,
      })
      this.keyPrefix = this.settings.keyPrefix
      if (!/^(memory|redis):/.test(this.settings.address)) lendAuthorities(this.gateway)
    } catch (error) {
      this.gateway.dispose()
      throw error
    }
  }

  async connect(): Promise<void> {
    this.assertOpen()
    this.isOpen = true
    await this.gateway.call('client.connect', null)
  }

  /** Refuses to start something new on a client that is closing. */
  assertOpen(): void {
    if (this.#isClosing || this.gateway.isDisposed) throw closedError()
  }

  /** Each call waits by its own timeout, and the first to end disconnects, which ends the others. */
  async close(options: CloseOptions | undefined): Promise<void> {
    if (this.gateway.isDisposed) return
    const timeout = this.gateway.ask('gateway.closeTimeout', judgeable(options))
    this.#isClosing = true
    await this.#drain(timeout).finally(() => this.disconnect())
  }

  disconnect(): void {
    if (this.gateway.isDisposed) return
    for (const dependent of this.dependents) dependent.abandon()
    this.gateway.dispose()
    this.isOpen = false
    this.isReady = false
    this.#emit('end')
  }

  async #drain(timeout: number): Promise<void> {
    const started = Date.now()
    // Running handlers may still use the client, so it takes calls until they are done.
    if (this.dependents.size > 0) {
      await Promise.all([...this.dependents].map((dependent) => dependent.close({ timeout })))
    }
    await this.gateway.drain(Math.min(timeout, Math.max(0, started + timeout - Date.now())))
  }

  #onEvent(event: LinkEvent): void {
    this.isOpen = true
    this.isReady = event.type === 'ready'
    this.lastEvent = event.type
    if (event.type !== 'error') return void this.#emit(event.type)
    const error = toError(event.error)
    this.gateway.log.failure('connection', error, undefined, this.#emit('error', error))
  }
}

export function sessionOf(client: unknown): Session {
  const session = (client as { [SESSION]?: Session } | null | undefined)?.[SESSION]
  if (session) return session
  throw new FeedwireError('invalid_option', "Expected a client from feedwire's createClient.")
}
