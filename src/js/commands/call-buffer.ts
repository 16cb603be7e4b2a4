import { FeedwireError } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import { Packer, type Unpacker } from '../core/packed.js'

const MAX_BYTES = 256 * 1024

type Route = 'command.run' | 'command.transact'
type ReadReply<Call, Reply> = (call: Call, replies: Unpacker) => Reply

/** The calls that cross together. They share one promise, since resolvers for each would be costly. */
class Crossing<Call, Reply> {
  readonly calls: Call[] = []
  readonly #read: ReadReply<Call, Reply>
  #replies: Unpacker | FeedwireError | undefined
  #taken = 0
  #resolve!: () => void
  readonly #answered = new Promise<void>((resolve) => {
    this.#resolve = resolve
  })

  constructor(read: ReadReply<Call, Reply>) {
    this.#read = read
  }

  /** Reactions run in the order in which they were added, so each takes its own reply. */
  join(call: Call): Promise<Reply> {
    this.calls.push(call)
    return this.#answered.then(this.#takeReply)
  }

  answer(replies: Unpacker | FeedwireError | undefined): void {
    this.#replies = replies
    this.#resolve()
  }

  // Bound, since the bundler would name an arrow function anew for each crossing, which is slow.
  readonly #takeReply = this.#nextReply.bind(this)

  #nextReply(): Reply {
    if (this.#replies instanceof FeedwireError) throw this.#replies
    return this.#read(this.calls[this.#taken++] as Call, this.#replies as Unpacker)
  }
}

/** Collects the calls of one kind until the turn ends. A full buffer leaves at once, so that the server is kept busy. */
export class CallBuffer<Call, Reply> {
  readonly packer = new Packer()
  readonly #gateway: Gateway
  readonly #runner: number
  readonly #route: Route
  readonly #maxCalls: number
  readonly #read: ReadReply<Call, Reply>
  #crossing: Crossing<Call, Reply>

  constructor(gateway: Gateway, runner: number, route: Route, maxCalls: number, read: ReadReply<Call, Reply>) {
    this.#gateway = gateway
    this.#runner = runner
    this.#route = route
    this.#maxCalls = maxCalls
    this.#read = read
    this.#crossing = new Crossing(read)
  }

  /** Adds the call that has just been written to `packer`. */
  add(call: Call): Promise<Reply> {
    this.#gateway.gather(this.#flush)
    const reply = this.#crossing.join(call)
    const { length } = this.#crossing.calls
    if (length >= this.#maxCalls || this.packer.length >= MAX_BYTES) this.#flush()
    // A promise, since fake timers can replace `queueMicrotask`.
    else if (length === 1) Promise.resolve().then(this.#flush)
    return reply
  }

  readonly #flush = (): void => {
    const crossing = this.#crossing
    if (crossing.calls.length === 0) return
    this.#crossing = new Crossing(this.#read)
    this.#gateway.send(
      this.#route,
      this.#runner,
      this.packer.take(),
      (_, replies) => crossing.answer(replies),
      (error) => crossing.answer(error),
    )
  }
}
