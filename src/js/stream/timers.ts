import type { Dependent, Session } from '../client/session.js'
import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { CloseOptions } from '../core/types.js'
import { keyOf } from './add-options.js'
import { checkStream } from './appender.js'
import { headersOf, unpackEntries } from './codec.js'
import type { Message } from './types.js'

export interface Timer<T = Message> {
  key: string
  /** Epoch milliseconds, on the server's clock. */
  dueAt: number
  message: T
  /** Only if it has any. */
  headers?: Readonly<Record<string, string>>
}

export interface TimerPage {
  /** From 1 to 1,000. Default 100. */
  limit?: number | undefined
  /** The last timer of the page before, or its key. */
  after?: Pick<Timer, 'key' | 'dueAt'> | string | number | bigint | undefined
  /** How many to pass over first. */
  offset?: number | undefined
}

/** The messages that wait to enter one stream. Get them from `client.timers()`. */
export class Timers<T = Message> {
  readonly #gateway: Gateway
  readonly #stream: string

  /** @internal */
  constructor(gateway: Gateway, stream: string) {
    checkStream(stream)
    this.#gateway = gateway
    this.#stream = stream
  }

  count(): Promise<number>
  async count(...extra: unknown[]): Promise<number> {
    refuseExtra('count()', extra)
    return this.#gateway.call('stream.countTimers', this.#stream)
  }

  /** A page of timers, soonest first. It is short only when nothing is left. */
  list(page?: TimerPage): Promise<Timer<T>[]>
  async list(page?: TimerPage, ...extra: unknown[]): Promise<Timer<T>[]> {
    refuseExtra('list({ limit, after })', extra)
    const listed: Timer<T>[] = []
    for (let wanted = page; ; ) {
      const request = wanted?.after === undefined ? wanted : { ...wanted, after: placeOf(wanted.after) }
      const [{ timers, rest }, packed] = await this.#gateway.callPacked('stream.listTimers', [
        this.#stream,
        judgeable(request),
      ])
      for (const [at, entry] of unpackEntries<T>(packed).entries()) {
        const [key, dueAt] = timers[at] as [string, number]
        listed.push({ key, dueAt, message: entry.message, ...headersOf(entry) })
      }
      if (rest === 0) return listed
      wanted = { limit: rest, after: listed.at(-1) }
    }
  }
}

/** A whole timer's message need not cross. */
function placeOf(after: TimerPage['after'] | null): unknown {
  if (typeof after !== 'object') return keyOf(after, 'after')
  return after && { key: keyOf(after.key, 'after.key'), dueAt: after.dueAt }
}

/** Moves the due timers and ticks of some streams, and keeps the process alive. Get one from `client.runTimers()`. */
export class TimerRunner {
  readonly #session: Session
  readonly #handle: number
  readonly #dependent: Dependent = { close: (options) => this.close(options), abandon: () => this.#end() }

  /** @internal */
  constructor(session: Session, streams: string | readonly string[]) {
    const names = [...new Set([streams].flat())]
    if (names.length === 0) throw new FeedwireError('invalid_option', 'runTimers needs at least one stream.')
    names.forEach(checkStream)
    session.assertOpen()
    this.#session = session
    this.#handle = session.gateway.ask('stream.runTimers', names)
    session.gateway.hold()
    session.dependents.add(this.#dependent)
  }

  /** Waits up to `timeout` for a move that is under way. */
  async close(options?: CloseOptions): Promise<void> {
    const { gateway, dependents } = this.#session
    if (!dependents.has(this.#dependent)) return
    const timeout = gateway.ask('gateway.closeTimeout', judgeable(options))
    // The call fails only when the client has gone, which ends the runner just as well.
    const end = (): void => this.#end()
    await gateway.call('stream.stopTimers', [this.#handle, timeout]).then(end, end)
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  #end(): void {
    const { gateway, dependents } = this.#session
    if (!dependents.delete(this.#dependent) || gateway.isDisposed) return
    gateway.release()
    gateway.ask('gateway.release', this.#handle)
  }
}
