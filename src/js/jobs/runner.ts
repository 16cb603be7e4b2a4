import type { Attempt } from './attempt.js'
import type { Verdict } from './verdicts.js'

/** Jobs that were read ahead go back if none has started for this long, so that they delay nothing more urgent. */
const MAX_IDLE_MS = 20

export interface RunnerHooks {
  /** Only for a job that a rate limit counts. */
  started(attempt: Attempt): void
  ended(attempt: Attempt, verdict: Verdict): void
  /** They have not started. */
  handBack(attempts: Attempt[]): void
}

/** Runs attempts in the order of their arrival, up to `concurrency` at once. */
export class Runner {
  readonly running = new Set<Attempt>()
  readonly #concurrency: number
  readonly #hooks: RunnerHooks
  #backlog: Attempt[] = []
  #hasStartedAny = false
  #timer: ReturnType<typeof setTimeout> | undefined

  constructor(concurrency: number, hooks: RunnerHooks) {
    this.#concurrency = concurrency
    this.#hooks = hooks
  }

  add(attempts: readonly Attempt[]): void {
    this.#backlog.push(...attempts)
    this.#fill()
    if (this.#backlog.length > 0) this.#timer ??= setTimeout(this.#checkBacklog, MAX_IDLE_MS)
  }

  handBack(matches: (attempt: Attempt) => boolean): void {
    const unstarted = this.#backlog.filter(matches)
    if (unstarted.length === 0) return
    this.#backlog = this.#backlog.filter((attempt) => !matches(attempt))
    this.#hooks.handBack(unstarted)
  }

  /** Hands back those that match, and interrupts them if they have started. They keep their slots until they end. */
  interrupt(matches: (attempt: Attempt) => boolean, reason: Error): void {
    this.handBack(matches)
    for (const attempt of this.running) if (matches(attempt)) attempt.interrupt(reason)
  }

  abandon(reason: Error): void {
    clearTimeout(this.#timer)
    this.#backlog = []
    for (const attempt of this.running) attempt.abandon(reason)
    this.running.clear()
  }

  #fill(): void {
    while (this.running.size < this.#concurrency) {
      const attempt = this.#backlog.shift()
      if (attempt === undefined) return
      this.running.add(attempt)
      this.#hasStartedAny = true
      if (attempt.record.hasPermit) this.#hooks.started(attempt)
      attempt.start(this.#onEnd)
    }
  }

  readonly #onEnd = (attempt: Attempt, verdict: Verdict): void => {
    this.running.delete(attempt)
    this.#hooks.ended(attempt, verdict)
    this.#fill()
  }

  readonly #checkBacklog = (): void => {
    if (!this.#hasStartedAny) this.handBack(() => true)
    this.#hasStartedAny = false
    this.#timer = this.#backlog.length > 0 ? setTimeout(this.#checkBacklog, MAX_IDLE_MS) : undefined
  }
}
