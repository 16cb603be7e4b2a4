import type { Attempt } from './attempt.js'
import { Queue } from './queue.js'

/** The prefetch of a delivery that the core knows to come behind one that has not succeeded. */
const BROKEN = 1

/**
 * Under `orderBy`, a key's deliveries come in a prefetch. Each starts when the one before has succeeded. If one
 * does not, the prefetch is broken, and those behind it are stranded: they must be handed back.
 */
export class Prefetches {
  /** For each prefetch whose first delivery is queued or running, those behind it. */
  readonly #behind = new Map<number, Queue | undefined>()
  /** Until the core has heard of a break, it may send more under the same id. */
  readonly #broken = new Set<number>()

  isBroken({ prefetch }: Attempt): boolean {
    return prefetch === BROKEN || this.#broken.has(prefetch)
  }

  /** Whether the delivery is the first of its prefetch. If not, it is kept until its turn. */
  leads(attempt: Attempt): boolean {
    const { prefetch } = attempt
    const isFirst = !this.#behind.has(prefetch)
    const behind = isFirst ? undefined : (this.#behind.get(prefetch) ?? new Queue())
    behind?.push(attempt)
    this.#behind.set(prefetch, behind)
    return isFirst
  }

  /** Gives the delivery that comes after one that has succeeded. */
  after({ prefetch }: Attempt): Attempt | undefined {
    const next = this.#behind.get(prefetch)?.shift()
    if (next === undefined) this.#behind.delete(prefetch)
    return next
  }

  /** The first delivery of a prefetch is to be reported as failed or unstarted. Gives those that this strands. */
  breakAt({ prefetch }: Attempt): Attempt[] {
    const stranded = this.#behind.get(prefetch)?.takeAll() ?? []
    this.#behind.delete(prefetch)
    return this.#mark(prefetch, stranded)
  }

  /** Takes out each waiting delivery that matches, with all that are behind it. */
  remove(matches: (attempt: Attempt) => boolean): Attempt[] {
    return [...this.#behind].flatMap(([prefetch, queue]) => {
      const waiting = queue?.takeAll() ?? []
      const first = waiting.findIndex(matches)
      const stranded = first < 0 ? [] : this.#mark(prefetch, waiting.splice(first))
      for (const attempt of waiting) queue?.push(attempt)
      return stranded
    })
  }

  forget(prefetches: readonly number[]): void {
    for (const prefetch of prefetches) this.#broken.delete(prefetch)
  }

  #mark(prefetch: number, stranded: Attempt[]): Attempt[] {
    this.#broken.add(prefetch)
    return stranded
  }
}
