import type { Attempt } from './attempt.js'
import { Queue } from './queue.js'

/** The run of a delivery that the core knows to come behind one that has not succeeded. */
const BROKEN = 1

/**
 * Under `orderBy`, a key's deliveries come in a run. Each starts when the one before has succeeded. If one
 * does not, the run is broken, and those behind it are stranded: they must be handed back.
 */
export class Runs {
  /** For each run whose first delivery is queued or running, those behind it. */
  readonly #behind = new Map<number, Queue | undefined>()
  /** Until the core has heard of a break, it may send more under the same id. */
  readonly #broken = new Set<number>()

  isBroken({ run }: Attempt): boolean {
    return run === BROKEN || this.#broken.has(run)
  }

  /** Whether the delivery is the first of its run. If not, it is kept until its turn. */
  leads(attempt: Attempt): boolean {
    const { run } = attempt
    const isFirst = !this.#behind.has(run)
    const behind = isFirst ? undefined : (this.#behind.get(run) ?? new Queue())
    behind?.push(attempt)
    this.#behind.set(run, behind)
    return isFirst
  }

  /** Gives the delivery that comes after one that has succeeded. */
  after({ run }: Attempt): Attempt | undefined {
    const next = this.#behind.get(run)?.shift()
    if (next === undefined) this.#behind.delete(run)
    return next
  }

  /** The first delivery of a run is to be reported as failed or unstarted. Gives those that this strands. */
  breakAt({ run }: Attempt): Attempt[] {
    const stranded = this.#behind.get(run)?.takeAll() ?? []
    this.#behind.delete(run)
    return this.#mark(run, stranded)
  }

  /** Takes out each waiting delivery that matches, with all that are behind it. */
  remove(matches: (attempt: Attempt) => boolean): Attempt[] {
    return [...this.#behind].flatMap(([run, queue]) => {
      const waiting = queue?.takeAll() ?? []
      const first = waiting.findIndex(matches)
      const stranded = first < 0 ? [] : this.#mark(run, waiting.splice(first))
      for (const attempt of waiting) queue?.push(attempt)
      return stranded
    })
  }

  forget(runs: readonly number[]): void {
    for (const run of runs) this.#broken.delete(run)
  }

  #mark(run: number, stranded: Attempt[]): Attempt[] {
    this.#broken.add(run)
    return stranded
  }
}
