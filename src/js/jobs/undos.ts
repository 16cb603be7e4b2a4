import { UnrecoverableError } from '../core/errors.js'
import { never, type StoredStep } from './journal.js'

/** How long a handler that has thrown or waits may take to reach a step in another of its branches. */
const PATIENCE_MS = 1000

/**
 * An `undo` is a closure of its handler, so a cleanup must run the handler again to find it. In that pass finished steps
 * return their results and no step runs. The pass is cut off once it has reached each step that has an undo.
 */
export class UndoSearch<Undo> {
  /** By key. A step whose undo a deploy has removed is here without one. */
  readonly found = new Map<string, Undo | undefined>()
  readonly #wanted: ReadonlySet<string>
  #isOver = false
  #timer: ReturnType<typeof setTimeout> | undefined
  #resolve!: () => void

  constructor(wanted: Iterable<string>) {
    this.#wanted = new Set(wanted)
  }

  through(handler: () => Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      this.#resolve = resolve
      if (this.#wanted.size === 0) this.#end()
      else handler().then(this.#end, this.#endSoon)
    })
  }

  /** Resolves if the handler may go on with the step's stored result. */
  async reach(key: string, step: StoredStep | undefined, undo?: Undo): Promise<void> {
    if (this.#isOver) return never()
    if (this.#wanted.has(key)) this.found.set(key, undo)
    if (this.found.size === this.#wanted.size) this.#end()
    else if (this.#timer !== undefined || step === undefined || step.state === 'waiting') this.#endSoon()
    if (this.#isOver || step?.state === 'waiting') return never()
    // A step that was reached and is not stored has thrown, and the handler may have caught that and gone on.
    if (step === undefined) throw new UnrecoverableError('The job has ended, so this step does not run.')
  }

  readonly #endSoon = (): void => {
    clearTimeout(this.#timer)
    if (!this.#isOver) this.#timer = setTimeout(this.#end, PATIENCE_MS)
  }

  readonly #end = (): void => {
    this.#isOver = true
    clearTimeout(this.#timer)
    this.#resolve()
  }
}
