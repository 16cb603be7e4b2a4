import type { Attempt } from './attempt.js'
import { Prefetches } from './prefetches.js'
import { Queue } from './queue.js'

/** The deliveries that have not started, and the order in which they may. */
export class Backlog {
  readonly prefetches = new Prefetches()
  readonly #redelivered = new Queue()
  readonly #fresh = new Queue()

  /** Whether a delivery that arrived by `time` is still waiting for a slot. */
  hasWaitedSince(time: number): boolean {
    return [this.#redelivered, this.#fresh].some(({ first }) => first && first.startedAt <= time)
  }

  add(attempt: Attempt): void {
    if (attempt.prefetch !== 0 && !this.prefetches.leads(attempt)) return
    // The core has put batches in their order.
    if (attempt.redelivery && !attempt.arrival) this.#redelivered.push(attempt)
    else this.#fresh.push(attempt)
  }

  next(): Attempt | undefined {
    return this.#redelivered.shift() ?? this.#fresh.shift()
  }

  /** The batch that starts with `first`, which `next` has just given. That is what arrived with it. */
  batchFrom(first: Attempt): Attempt[] {
    const batch = [first]
    while (this.#fresh.first?.arrival === first.arrival) batch.push(this.#fresh.shift() as Attempt)
    return batch
  }

  /** Lets the next delivery of an ended attempt's prefetch start. Gives any that must be handed back instead. */
  release(attempt: Attempt, hasSucceeded: boolean): Attempt[] | undefined {
    if (attempt.prefetch === 0) return undefined
    if (!hasSucceeded) return this.prefetches.breakAt(attempt)
    const next = this.prefetches.after(attempt)
    if (next) this.#fresh.push(next)
    return undefined
  }

  /** Takes out the deliveries that match and those behind them in a prefetch, and keeps the rest in their order. */
  remove(matches: (attempt: Attempt) => boolean): Attempt[] {
    const removed: Attempt[] = []
    for (const queue of [this.#redelivered, this.#fresh]) {
      for (const attempt of queue.takeAll()) (matches(attempt) ? removed : queue).push(attempt)
    }
    return [
      ...removed,
      ...removed.flatMap((attempt) => this.release(attempt, false) ?? []),
      ...this.prefetches.remove(matches),
    ]
  }
}
