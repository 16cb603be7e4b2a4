import type { Gateway } from '../core/gateway.js'
import type { Created } from '../wire/consumer.js'
import type { Attempt } from './attempt.js'

const PERIOD_MS = 750
/** Quicker handlers are never marked, and so cost nothing. */
const MARKED_AFTER_MS = 500
/** Keeps each script short. */
const MAX_STEP = 1000

type Watched = Pick<Created, 'group' | 'name' | 'concurrency'>
/** Gives the attempts in each slot that is taken. */
type Running = () => readonly (readonly Attempt[])[]

/** Tells the server which handlers have been running for a while, so that `group.list` and `explain` can show them. */
export class Marker {
  readonly #gateway: Gateway
  readonly #consumer: Watched
  readonly #running: Running
  #timer: ReturnType<typeof setTimeout> | undefined
  /** By stream, the attempts that the server has been told of. */
  readonly #marked = new Map<string, Set<Attempt>>()
  #isStopped = false

  constructor(gateway: Gateway, consumer: Watched, running: Running) {
    this.#gateway = gateway
    this.#consumer = consumer
    this.#running = running
  }

  /** Handlers may be starting. An idle consumer has no timer. */
  watch(): void {
    if (this.#timer !== undefined) return
    this.#timer = setTimeout(() => this.#mark(), PERIOD_MS)
    this.#timer.unref?.()
  }

  stop(): void {
    this.#isStopped = true
    clearTimeout(this.#timer)
  }

  async #mark(): Promise<void> {
    const now = performance.now()
    const slow = this.#running().filter(([first]) => first && now - first.startedAt >= MARKED_AFTER_MS)
    const byStream = new Map([...this.#marked.keys()].map((stream) => [stream, new Set<Attempt>()]))
    for (const attempt of slow.flat()) {
      const { name } = attempt.source.stream
      byStream.set(name, (byStream.get(name) ?? new Set<Attempt>()).add(attempt))
    }
    const isFull = slow.length >= this.#consumer.concurrency
    await Promise.all([...byStream].map(([stream, running]) => this.#send(stream, running, isFull, now)))
    this.#timer = undefined
    if (!this.#isStopped && this.#marked.size + this.#running().length > 0) this.watch()
  }

  async #send(stream: string, running: Set<Attempt>, isFull: boolean, now: number): Promise<void> {
    const { group, name: consumer } = this.#consumer
    const known = this.#marked.get(stream) ?? new Set()
    const ended = [...known].filter((attempt) => !running.has(attempt)).map(({ data }) => data.id)
    const fresh = [...running].filter((attempt) => !known.has(attempt))
    try {
      let wereKept = true
      do {
        // An id can be in both lists, if its retry is running, so all that has ended goes first.
        const someEnded = ended.splice(0, MAX_STEP)
        const some = ended.length > 0 ? [] : fresh.splice(0, MAX_STEP)
        const started = some.map(({ data, startedAt }): [string, number] => [data.id, Math.round(now - startedAt)])
        const marks = { consumer, running: started, ended: someEnded, isFull }
        wereKept = (await this.#gateway.call('stream.markRunning', [{ stream, group }, marks])) && wereKept
      } while (ended.length + fresh.length > 0)
      if (running.size === 0) this.#marked.delete(stream)
      else this.#marked.set(stream, wereKept || known.size === 0 ? running : new Set())
    } catch {
      // The consumer's own steps meet the same fault and report it, and the next period sends all this again.
    }
  }
}
