import { UnrecoverableError } from '../core/errors.js'
import { never, type StoredStep } from './journal.js'

/** How long a handler that has thrown or waits may take to reach a step in another of its branches. */
const PATIENCE_MS = 250
/** A handler may loop until a step succeeds, and here none does. */
const MAX_UNFINISHED = 10_000

const SKIPPED: StoredStep = { kind: 'run', state: 'completed', value: '', startedAt: 0, round: 0 }

/**
 * An `undo` is a closure of its handler, so a cleanup must run the handler again to find it. In that pass finished steps
 * return their results and no step runs. The pass is cut off once it has reached each step that has an undo.
 *
 * A step that has not finished throws or waits, as it did for the job. But a deploy may have put one ahead of a finished
 * step, so if any undo is then missing, a second pass *skips* such steps: they give nothing.
 */
export class UndoSearch<Undo> {
  readonly #wanted: ReadonlySet<string>
  readonly #found: Map<string, Undo | undefined>
  readonly #skips: boolean
  #unfinished = 0
  #isOver = false
  #timer: ReturnType<typeof setTimeout> | undefined
  #resolve!: () => void

  /** It adds to `found`, by key. A step whose undo a deploy has removed is there without one. */
  constructor(wanted: ReadonlySet<string>, found: Map<string, Undo | undefined>, skips: boolean) {
    this.#wanted = wanted
    this.#found = found
    this.#skips = skips
  }

  through(handler: () => Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      this.#resolve = resolve
      if (this.#found.size === this.#wanted.size) this.#end()
      else handler().then(this.#end, this.#endSoon)
    })
  }

  /** Gives the step with which the handler is to go on. */
  async reach(key: string, step: StoredStep | undefined, undo: Undo | undefined): Promise<StoredStep> {
    if (this.#isOver) return never()
    if (this.#wanted.has(key)) this.#found.set(key, undo)
    const isFinished = step !== undefined && step.state !== 'waiting'
    if (this.#found.size === this.#wanted.size || (!isFinished && ++this.#unfinished > MAX_UNFINISHED)) {
      this.#end()
      return never()
    }
    if (this.#timer !== undefined) this.#endSoon()
    if (isFinished) return step
    if (this.#skips) return SKIPPED
    if (step === undefined) throw new UnrecoverableError('The job has ended, so this step does not run.')
    this.#endSoon()
    return never()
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
