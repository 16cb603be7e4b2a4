import type { Gateway } from '../core/gateway.js'
import { Packer } from '../core/packed.js'
import type { FailedAttempt } from '../wire/consumer.js'

/** This many outcomes do not wait, so that the core reads on while a long batch is being handled. */
const FULL_REPORT = 256

/** Takes outcomes to the core. One goes at once; those that come while it is on its way go together. */
export class Reporter {
  readonly #gateway: Gateway
  readonly #handle: number
  readonly #done = new Packer()
  #started: number[] = []
  #failed: FailedAttempt[] = []
  #unstarted: number[] = []
  #count = 0
  #onTheirWay = 0
  #isHolding = false

  constructor(gateway: Gateway, handle: number) {
    this.#gateway = gateway
    this.#handle = handle
  }

  /** It goes with the next report, which is at the latest when the handlers that are starting now have been called. */
  starting(ticket: number): void {
    this.#count++
    if (this.#started.push(ticket) === 1 && this.#onTheirWay === 0) queueMicrotask(() => this.flush())
  }

  done(ticket: number): void {
    this.#done.word(ticket)
    if (++this.#count >= FULL_REPORT || this.#onTheirWay === 0) this.flush()
  }

  failed(failure: FailedAttempt): void {
    this.#failed.push(failure)
    this.#count++
    // At once, so that the count of attempts survives whatever the next handler does to the process.
    this.flush()
  }

  unstarted(tickets: readonly number[]): void {
    this.#unstarted = this.#unstarted.concat(tickets)
    this.#count += tickets.length
    this.flush()
  }

  /** Sends all that `work` reports as one, so that the core never takes part of a batch's slot for free. */
  together(work: () => void): void {
    this.#isHolding = true
    try {
      work()
    } finally {
      this.#isHolding = false
    }
    this.flush()
  }

  flush(): void {
    if (this.#count === 0 || this.#isHolding) return
    const report = { handle: this.#handle, started: this.#started, failed: this.#failed, unstarted: this.#unstarted }
    this.#started = []
    this.#failed = []
    this.#unstarted = []
    this.#count = 0
    this.#onTheirWay++
    // A report fails only when the consumer is gone, and then its leases expire.
    this.#gateway.send('consumer.report', report, this.#done.take(), this.#arrived, this.#arrived)
  }

  readonly #arrived = (): void => {
    this.#onTheirWay--
    this.flush()
  }
}
