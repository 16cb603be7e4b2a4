import { FeedwireError, type StoreError } from '../core/errors.js'
import { judgeable } from '../core/json.js'
import { toStoreError } from './errors.js'
import type { Due, Hub, Listener, Member } from './hub.js'
import type { SubscribeOptions, Subscription } from './types.js'

type Step<Item> = IteratorResult<Item, undefined>

/** What news gives a subscriber when its turn comes, which may be nothing. */
type Load<Item> = (due: Due) => Promise<Item | null>

interface Taker<Item> {
  resolve(step: Step<Item>): void
  reject(error: StoreError): void
}

/** One subscription. It is no generator, because it must start at once, and end while it waits. */
export class Subscriber<Item> implements Subscription<Item>, Member {
  readonly #load: Load<Item>
  readonly #hub: Hub
  readonly #key: number
  readonly #started: Promise<string>
  readonly #waiting: Due[] = []
  /** The calls of `next` that have no answer yet. */
  readonly #takers: Taker<Item>[] = []
  #signal: AbortSignal | undefined
  #state: 'joining' | 'running' | 'over' = 'joining'
  #isBusy = false
  /** Thrown once, after the posts that came before it. */
  #failure: StoreError | undefined

  constructor(hub: Hub, listener: Listener, options: SubscribeOptions | undefined, load: Load<Item>) {
    this.#load = load
    this.#hub = hub
    this.#key = hub.add(this)
    this.#started = this.#start(listener, options)
    this.#started.catch((error) => this.fail(error))
  }

  ready(): Promise<string> {
    return this.#started
  }

  next(): Promise<Step<Item>> {
    return new Promise((resolve, reject) => {
      this.#takers.push({ resolve, reject })
      this.#serve()
    })
  }

  async return(): Promise<Step<Item>> {
    this.end()
    return { done: true, value: undefined }
  }

  [Symbol.asyncIterator](): this {
    return this
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.end()
  }

  async #start(listener: Listener, options: SubscribeOptions | undefined): Promise<string> {
    try {
      const signal = options?.signal ?? undefined
      if (signal !== undefined && typeof signal.addEventListener !== 'function') {
        throw new FeedwireError('invalid_option', "signal must be an AbortSignal, such as an AbortController's signal.")
      }
      this.#signal = signal
      if (signal?.aborted) this.end()
      else signal?.addEventListener('abort', this)
      const position = await this.#hub.join(
        this.#key,
        listener,
        judgeable(signal ? { ...options, signal: null } : options),
      )
      if (this.#state === 'joining') this.#state = 'running'
      this.#serve()
      return position
    } catch (error) {
      throw toStoreError(error)
    }
  }

  receive(due: Due): number {
    const count = this.#waiting.push(due)
    this.#serve()
    return count
  }

  /** Takes the next step towards answering the first taker. Each step that has to wait calls this again. */
  #serve(): void {
    if (this.#isBusy || this.#state === 'joining' || this.#takers.length === 0) return
    const due = this.#waiting.shift()
    if (due) {
      this.#isBusy = true
      this.#load(due).then(
        (item) => this.#yield(item),
        (error) => this.#giveUp(error),
      )
    } else if (this.#state === 'over') {
      if (this.#failure) this.#takers.shift()?.reject(this.#failure)
      this.end()
    } else if (!this.#hub.isAttached(this.#key)) {
      this.#isBusy = true
      // It can hand over posts before it returns, which must find this subscriber busy.
      this.#hub.catchUp(this.#key).then(
        () => this.#resume(),
        (error) => this.#giveUp(error),
      )
    }
  }

  #yield(item: Item | null): void {
    if (item) this.#takers.shift()?.resolve({ done: false, value: item })
    this.#resume()
  }

  #resume(): void {
    this.#isBusy = false
    this.#serve()
  }

  /** The posts that are waiting go too: yielding them would hide the one that failed. */
  #giveUp(error: unknown): void {
    this.#waiting.length = 0
    this.fail(error)
    this.#resume()
  }

  fail(error: unknown): void {
    if (this.#state === 'over') return
    this.#failure = toStoreError(error)
    this.#leave()
    this.#serve()
  }

  /** As the signal's listener. It spares each subscriber a closure. */
  handleEvent(): void {
    this.end()
  }

  end(): void {
    if (this.#state !== 'over') this.#leave()
    this.#failure = undefined
    this.#waiting.length = 0
    for (const taker of this.#takers.splice(0)) taker.resolve({ done: true, value: undefined })
  }

  #leave(): void {
    this.#state = 'over'
    this.#signal?.removeEventListener('abort', this)
    this.#hub.leave(this.#key)
  }
}
