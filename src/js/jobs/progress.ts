import { MAX_PROGRESS, toText } from './values.js'

const SPACING_MS = 50

/** Sends an attempt's latest progress, at once if none was sent lately, and otherwise a little later. */
export class Progress {
  readonly #send: (text: string) => Promise<unknown>
  #unsent: string | undefined
  #sentAt = Number.NEGATIVE_INFINITY
  #sending: Promise<unknown> | undefined
  #timer: ReturnType<typeof setTimeout> | undefined

  constructor(send: (text: string) => Promise<unknown>) {
    this.#send = send
  }

  set(value: unknown): void {
    this.#unsent = toText(value, 'The progress', MAX_PROGRESS)
    // By the clock as well as by a timer, since a handler that computes gives a timer no turn.
    const wait = this.#sentAt + SPACING_MS - performance.now()
    if (wait <= 0) this.flush()
    else this.#timer ??= setTimeout(this.flush, wait)
  }

  /** Resolves once the latest value is stored, or cannot be. */
  readonly flush = (): Promise<unknown> | undefined => {
    clearTimeout(this.#timer)
    this.#timer = undefined
    if (this.#unsent !== undefined) {
      // Progress is only a hint, and the worker reports an outage by itself.
      this.#sending = this.#send(this.#unsent).catch(() => {})
      this.#sentAt = performance.now()
      this.#unsent = undefined
    }
    return this.#sending
  }
}
