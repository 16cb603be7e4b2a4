import type { Gateway } from '../core/gateway.js'

interface Call<Result> {
  resolve(result: Result): void
  reject(error: unknown): void
}

/** A full batch leaves at once, so that the server works on it while the next is being gathered. */
const FULL_BATCH = 128
/** While none is on its way, the server would only wait for more than this. */
const FIRST_BATCH = 32

/** Sends the calls of one turn together, in their place among the client's other calls. */
export class Gatherer<Item, Result> {
  readonly #gateway: Gateway
  readonly #send: (items: Item[]) => Promise<readonly (Result | Error)[]>
  #items: Item[] = []
  #calls: Call<Result>[] = []
  #onTheirWay = 0

  /** `send` gives each item's result or error. */
  constructor(gateway: Gateway, send: (items: Item[]) => Promise<readonly (Result | Error)[]>) {
    this.#gateway = gateway
    this.#send = send
  }

  call(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#gateway.gather(this.flush)
      this.#calls.push({ resolve, reject })
      const count = this.#items.push(item)
      // A promise, since fake timers can replace `queueMicrotask`.
      if (count === 1) Promise.resolve().then(this.flush)
      else if (count >= (this.#onTheirWay === 0 ? FIRST_BATCH : FULL_BATCH)) this.flush()
    })
  }

  readonly flush = (): void => {
    const [items, calls] = [this.#items, this.#calls]
    if (items.length === 0) return
    this.#items = []
    this.#calls = []
    this.#onTheirWay++
    this.#send(items).then(
      (results) => {
        this.#onTheirWay--
        for (const [at, { resolve, reject }] of calls.entries()) {
          const result = results[at] as Result | Error
          if (result instanceof Error) reject(result)
          else resolve(result)
        }
      },
      (error) => {
        this.#onTheirWay--
        for (const { reject } of calls) reject(error)
      },
    )
  }
}
