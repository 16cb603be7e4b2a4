import { platform } from '#platform'
import { Tally } from '../metrics/tally.js'
import type { LogLine } from '../wire/gateway.js'
import type { Asks, Calls, Notices } from '../wire/index.js'
import type { Core, Receiver } from './core.js'
import { describeThrown, FeedwireError, toError } from './errors.js'
import { wellFormed } from './json.js'
import { Log } from './log.js'
import { Unpacker } from './packed.js'

const LAST_ID = 2 ** 30
/** No call or other listener gets this id. `src/api/gateway.rs` has it too. */
const LOG_LISTENER = 0

type Listener = (notice: never, packed: Unpacker | undefined) => void

interface Waiter {
  resolve(reply: never, packed: Unpacker | undefined): void
  reject(error: FeedwireError): void
}

/** The typed side of a `Core`: it matches replies to calls, and keeps the process alive while one is awaited. */
export class Gateway {
  readonly log: Log
  readonly tally = new Tally()
  readonly #core: Core
  readonly #calls = new Map<number, Waiter>()
  readonly #listeners = new Map<number, Listener>()
  #lastId = 0
  #holds = 0
  #takesCalls = true
  #isDisposed = false
  /** Sends gathered calls. It runs before any other call, which would otherwise overtake them. */
  #flushGathered: (() => void) | undefined
  /** These run before a `drain` or a `dispose`, to end calls that would otherwise wait for ever. */
  readonly beforeClose = new Set<() => void>()

  constructor(logger?: unknown) {
    this.log = new Log(logger)
    this.#register(LOG_LISTENER, (line: LogLine) =>
      line.type === 'failure' ? this.log.failure(line.kind, line.error) : this.log.warn(line.kind, line.message),
    )
    this.#core = platform.createCore(this.#receive)
  }

  get isDisposed(): boolean {
    return this.#isDisposed
  }

  /** Makes a request that is answered at once, and throws its error. */
  ask<Name extends keyof Asks>(name: Name, request: Asks[Name]['request']): Asks[Name]['reply'] {
    if (this.#isDisposed) throw closedError()
    const answer = this.#core.ask(name, encode(request))
    const value = JSON.parse(answer.slice(1))
    if (answer[0] === '-') throw toError(value)
    return value
  }

  call<Name extends keyof Calls>(name: Name, request: Calls[Name]['request']): Promise<Calls[Name]['reply']> {
    return new Promise((resolve, reject) => this.send(name, request, undefined, resolve, reject))
  }

  /** A call with bulk data beside its request, its reply or both. */
  callPacked<Name extends keyof Calls>(
    name: Name,
    request: Calls[Name]['request'],
    packed?: Uint8Array,
  ): Promise<[Calls[Name]['reply'], Unpacker]> {
    return new Promise((resolve, reject) =>
      this.send(name, request, packed, (reply, data) => resolve([reply, data ?? new Unpacker()]), reject),
    )
  }

  /** A call for the hot paths, which spares the promise. */
  send<Name extends keyof Calls>(
    name: Name,
    request: Calls[Name]['request'],
    packed: Uint8Array | undefined,
    resolve: (reply: Calls[Name]['reply'], packed: Unpacker | undefined) => void,
    reject: (error: FeedwireError) => void,
  ): void {
    try {
      if (!this.#takesCalls && name !== 'gateway.drain') throw closedError()
      this.#flushGathered?.()
      const id = this.#newId()
      this.#core.call(id, name, encode(request), packed)
      this.#calls.set(id, { resolve, reject })
      this.hold()
    } catch (error) {
      reject(error as FeedwireError)
    }
  }

  /** Notes that calls are being gathered, which `flush` sends. Those that another gathered earlier leave first. */
  gather(flush: () => void): void {
    if (this.#flushGathered !== flush) this.#flushGathered?.()
    this.#flushGathered = flush
  }

  /** Registers a listener for notices, and gives the number by which a request names it. */
  listen<Name extends keyof Notices>(
    _name: Name,
    listener: (notice: Notices[Name]['reply'], packed: Unpacker | undefined) => void,
  ): number {
    const id = this.#newId()
    this.#register(id, listener)
    return id
  }

  unlisten(id: number): void {
    this.#listeners.delete(id)
  }

  /** Keeps the process alive until the matching `release`. */
  hold(): void {
    if (this.#holds++ === 0) this.#core.keepAlive(true)
  }

  release(): void {
    if (--this.#holds === 0) this.#core.keepAlive(false)
  }

  /** Refuses new calls, and waits up to `timeout` milliseconds for the replies to earlier ones. It may be repeated. */
  async drain(timeout: number): Promise<void> {
    if (this.#isDisposed) return
    for (const end of this.beforeClose) end()
    const drained = this.call('gateway.drain', timeout)
    this.#takesCalls = false
    // The only failure is a `dispose` meanwhile, which ends the wait just as well.
    await drained.catch(() => {})
  }

  /** Frees the core's resources at once, and rejects the calls that have no reply yet. */
  dispose(): void {
    if (this.#isDisposed) return
    for (const end of this.beforeClose) {
      try {
        end()
      } catch (error) {
        this.log.failure('closing', error)
      }
    }
    this.#takesCalls = false
    this.#isDisposed = true
    this.#core.keepAlive(false)
    this.#core.dispose()
    this.#listeners.clear()
    const unanswered = [...this.#calls.values()]
    this.#calls.clear()
    for (const { reject } of unanswered) {
      reject(new FeedwireError('client_closed', 'The client was closed before the reply came. Await calls first.'))
    }
  }

  /** A notice comes in the context of whoever started the core's loop, which may be another client's caller. */
  #register(id: number, listener: Listener): void {
    const inContext = platform.observing.capture()
    this.#listeners.set(id, (notice, packed) => inContext(() => listener(notice, packed)))
  }

  #newId(): number {
    do this.#lastId = (this.#lastId % LAST_ID) + 1
    while (this.#listeners.has(this.#lastId) || this.#calls.has(this.#lastId))
    return this.#lastId
  }

  readonly #receive: Receiver = (id, ok, json, words, text, bytes) => {
    const value = JSON.parse(json) as never
    const packed = words ? new Unpacker(words, text, bytes) : undefined
    const waiter = this.#calls.get(id)
    if (waiter === undefined) return this.#listeners.get(id)?.(value, packed)
    this.#calls.delete(id)
    this.release()
    if (ok) waiter.resolve(value, packed)
    else waiter.reject(toError(value))
  }
}

export function closedError(what = 'client'): FeedwireError {
  return new FeedwireError('client_closed', `The ${what} is closed. Create a new one.`)
}

function encode(request: unknown): string {
  try {
    return wellFormed(JSON.stringify(request) ?? 'null')
  } catch (cause) {
    throw new FeedwireError('invalid_option', `An argument cannot be used: ${describeThrown(cause)}`, { cause })
  }
}
