import { FeedwireError, toError } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import type { Json } from '../core/json.js'
import { Packer } from '../core/packed.js'
import type { Tally } from '../metrics/tally.js'
import type { Appended, Target } from '../wire/stream.js'
import { type AddOptions, addOptions } from './add-options.js'
import { asMessageError, packMessage } from './codec.js'

/** A full batch leaves at once, so that the server works on it while the next is being gathered. */
const BATCH_ENTRIES = 128
const BATCH_BYTES = 256 * 1024

/** The calls that cross together. They share one promise, since a promise with its own resolvers for each is costly. */
class Batch {
  readonly targets: Target[] = []
  /** How many calls went to each target. */
  readonly counts: number[] = []
  size = 0
  #results: readonly Appended[] = []
  #taken = 0
  #resolve!: () => void
  readonly #settled = new Promise<void>((resolve) => {
    this.#resolve = resolve
  })

  /** Reactions run in the order in which they were added, so each takes its own result. */
  join(): Promise<string> {
    this.size++
    return this.#settled.then(this.#takeResult)
  }

  settle(results: readonly Appended[], tally: Tally): void {
    let at = 0
    for (const [place, { stream }] of this.targets.entries()) {
      const end = at + (this.counts[place] ?? 0)
      countAdds(tally, stream, results.slice(at, end))
      at = end
    }
    this.#results = results
    this.#resolve()
  }

  // Bound, since the bundler would name an arrow function anew for each batch, which is slow.
  readonly #takeResult = this.#nextResult.bind(this)

  #nextResult(): string {
    const result = this.#results[this.#taken++] as Appended
    if (typeof result === 'string') return result
    if ('repeats' in result) return result.repeats
    throw toError(result)
  }
}

/** Gathers the `add` calls that a client gets in one turn, and takes them across the boundary together. */
export class Appender {
  readonly #gateway: Gateway
  readonly #tally: Tally
  readonly #packer = new Packer()
  #batch = new Batch()
  #isScheduled = false
  #isPacking = false

  constructor(gateway: Gateway, tally: Tally) {
    this.#gateway = gateway
    this.#tally = tally
  }

  add(stream: string, maxLen: number | null, message: unknown, options?: AddOptions): Promise<string> {
    // A getter or `toJSON` that itself calls `add` must not write into the middle of its own message.
    if (this.#isPacking) return Promise.resolve().then(() => this.add(stream, maxLen, message, options))
    try {
      this.#pack(stream, maxLen, message, addOptions(options))
    } catch (thrown) {
      return Promise.reject(asMessageError(thrown))
    }
    this.#gateway.gather(this.#flush)
    const id = this.#batch.join()
    if (this.#batch.size >= BATCH_ENTRIES || this.#packer.length >= BATCH_BYTES) this.#flush()
    else if (this.#batch.size === 1) this.#schedule()
    return id
  }

  /** Sends the messages in a batch of their own, and none of them if any is invalid. */
  async addMany(
    stream: string,
    maxLen: number | null,
    messages: readonly unknown[],
    options?: AddOptions,
  ): Promise<string[]> {
    checkStream(stream)
    if (!Array.isArray(messages)) throw new FeedwireError('invalid_message', 'addMany needs an array of messages.')
    const packer = new Packer()
    for (const [index, message] of messages.entries()) {
      try {
        packer.word(0)
        packMessage(packer, message)
      } catch (thrown) {
        const error = asMessageError(thrown)
        error.message = `At index ${index}: ${error.message}`
        throw error
      }
    }
    const request = { targets: [{ stream, maxLen, options: addOptions(options) }], whole: true }
    const [ids] = await this.#gateway.callPacked('stream.append', request, packer.take())
    const stored = countAdds(this.#tally, stream, ids)
    return ids.map((id) => {
      if (typeof id === 'string') return id
      if ('repeats' in id) return id.repeats
      // Part of the batch is stored, so repeating the call would store that part twice.
      throw toError({ ...id, retryable: id.retryable && stored === 0 })
    })
  }

  #pack(stream: string, maxLen: number | null, message: unknown, options: Json): void {
    const { targets, counts } = this.#batch
    let place = targets.length - 1
    const last = place < 0 ? undefined : targets[place]
    if (last === undefined || last.stream !== stream || last.maxLen !== maxLen || last.options !== options) {
      checkStream(stream)
      place = targets.push({ stream, maxLen, options }) - 1
      counts.push(0)
    }
    const start = this.#packer.length
    this.#isPacking = true
    try {
      this.#packer.word(place)
      packMessage(this.#packer, message)
      counts[place] = (counts[place] as number) + 1
    } catch (thrown) {
      this.#packer.length = start
      throw thrown
    } finally {
      this.#isPacking = false
    }
  }

  #schedule(): void {
    if (this.#isScheduled) return
    this.#isScheduled = true
    // A promise, since fake timers can replace `queueMicrotask`.
    Promise.resolve().then(this.#flushOnSchedule)
  }

  readonly #flushOnSchedule = (): void => {
    this.#isScheduled = false
    this.#flush()
  }

  readonly #flush = (): void => {
    const batch = this.#batch
    if (batch.size === 0 || this.#isPacking) return
    this.#batch = new Batch()
    this.#gateway.send(
      'stream.append',
      { targets: batch.targets, whole: false },
      this.#packer.take(),
      (results) => batch.settle(results, this.#tally),
      (error) => batch.settle(Array(batch.size).fill(error), this.#tally),
    )
  }
}

/** Gives how many of the results are new entries or timers. */
function countAdds(tally: Tally, stream: string, results: readonly Appended[]): number {
  let [added, repeated] = [0, 0]
  for (const result of results) {
    if (typeof result === 'string') added++
    else if ('repeats' in result) repeated++
  }
  tally.noteAdds(stream, added, repeated)
  return added
}

export function checkStream(stream: unknown): void {
  if (typeof stream !== 'string' || stream === '') {
    throw new FeedwireError('invalid_option', "A stream's name must be a string, and not empty.")
  }
}
