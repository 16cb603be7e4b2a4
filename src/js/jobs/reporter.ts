import type { Gateway } from '../core/gateway.js'
import { wellFormed } from '../core/json.js'
import { Packer } from '../core/packed.js'
import { errorText } from './records.js'
import type { Verdict } from './verdicts.js'

/** This many verdicts do not wait, so that the core claims on while a long batch is being handled. */
const FULL_REPORT = 128

/** Takes verdicts to the core. One goes at once, and those that come while it is on its way go together. */
export class Reporter {
  readonly #gateway: Gateway
  readonly #consumer: number
  readonly #answers = new Packer()
  #started: number[] = []
  #count = 0
  #onTheirWay = 0

  constructor(gateway: Gateway, consumer: number) {
    this.#gateway = gateway
    this.#consumer = consumer
  }

  /** The core says whether the verdict stands, but for a completion that is not `isAnnounced`. */
  answer(ticket: number, verdict: Verdict, isAnnounced: boolean): void {
    this.#answers.word(ticket)
    this.#answers.text(textOf(verdict, isAnnounced))
    // Any but a completion goes at once, so that a count of failures survives whatever the next handler does to the process.
    if (++this.#count >= FULL_REPORT || this.#onTheirWay === 0 || verdict.is !== 'complete') this.#send([])
  }

  started(ticket: number): void {
    if (this.#started.push(ticket) === 1 && this.#onTheirWay === 0) queueMicrotask(() => this.#flush())
  }

  handBack(tickets: number[]): void {
    this.#send(tickets)
  }

  #flush(): void {
    if (this.#count + this.#started.length > 0) this.#send([])
  }

  #send(unstarted: number[]): void {
    const report: [number, number[], number[]] = [this.#consumer, this.#started, unstarted]
    this.#started = []
    this.#count = 0
    this.#onTheirWay++
    // A report fails only when the worker is gone, and then its leases expire.
    this.#gateway.send('job.report', report, this.#answers.take(), this.#arrived, this.#arrived)
  }

  readonly #arrived = (): void => {
    this.#onTheirWay--
    this.#flush()
  }
}

function textOf(verdict: Verdict, isAnnounced: boolean): string {
  if (verdict.is === 'complete') return `${isAnnounced ? '{"is":"complete"}' : ''}\n${verdict.output}`
  const json = wellFormed(JSON.stringify({ ...verdict, thrown: undefined }))
  return `${json}\n${'thrown' in verdict ? wellFormed(errorText(verdict.thrown)) : ''}`
}
