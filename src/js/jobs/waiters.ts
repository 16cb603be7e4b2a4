import type { FeedwireError } from '../core/errors.js'
import { closedError, type Gateway } from '../core/gateway.js'
import type { Unpacker } from '../core/packed.js'
import type { Handle, Lookup, News } from '../wire/job.js'
import { Gatherer } from './gatherer.js'
import { type JobRecord, unpackLists, type View } from './records.js'
import { splitAt } from './values.js'

/** So many queues of a client are followed on connections of their own, and any more on the shared one. */
const MAX_CONNECTIONS = 4
/** A queue is followed for this long after its last waiter, since the next is often near. */
const LINGER_MS = 5000
const READ_AGAIN_MS = 250
/** Events come on another connection than reads, so the event of a job's end may trail the read that finds it gone. */
const ENDING_DELAY_MS = 2000
/** After a gap all waiters read at once, which must not hold up the client's other calls until they time out. */
const MAX_READS = 512

const connectionsOf = new WeakMap<Gateway, Set<Waiters>>()

/** Reads one queue's jobs, and tells all of a client's waiters there of changes, from one stream of events. */
export class Waiters {
  readonly #gateway: Gateway
  readonly #queue: string
  readonly #reads: Gatherer<Lookup, View | undefined>
  readonly #all = new Set<Waiter>()
  readonly #byRun = new Map<string, Set<Waiter>>()
  /** The waiters' reads that await their turn, and how many are under way. */
  readonly #turns: (() => void)[] = []
  #reading = 0
  #following: { handle: number; listener: number } | undefined
  #linger: ReturnType<typeof setTimeout> | undefined

  constructor(gateway: Gateway, queue: string) {
    this.#gateway = gateway
    this.#queue = queue
    this.#reads = new Gatherer(gateway, async (lookups) => {
      const [, packed] = await gateway.callPacked('job.read', [queue, lookups])
      return unpackLists(packed).map((view) => (view.length > 0 ? (view as View) : undefined))
    })
  }

  read(lookup: Lookup): Promise<View | undefined> {
    return this.#reads.call(lookup)
  }

  async readInTurn(lookup: Lookup): Promise<View | undefined> {
    if (this.#reading < MAX_READS) this.#reading++
    else await new Promise<void>((resolve) => this.#turns.push(resolve))
    try {
      return await this.read(lookup)
    } finally {
      const next = this.#turns.shift()
      if (next) next()
      else this.#reading--
    }
  }

  /** May be called again, once the waiter knows its run. */
  add(waiter: Waiter, run: string | undefined): void {
    this.#following ??= this.#follow()
    if (this.#all.size === 0) this.#gateway.hold()
    this.#all.add(waiter)
    if (run !== undefined) this.#byRun.set(run, (this.#byRun.get(run) ?? new Set()).add(waiter))
  }

  remove(waiter: Waiter, run = ''): void {
    const ofRun = this.#byRun.get(run)
    if (ofRun?.delete(waiter) && ofRun.size === 0) this.#byRun.delete(run)
    if (!this.#all.delete(waiter) || this.#all.size > 0) return
    this.#gateway.release()
    this.#linger ??= setTimeout(this.#stopIfUnused, LINGER_MS)
    this.#linger.unref?.()
  }

  #follow(): { handle: number; listener: number } {
    const gateway = this.#gateway
    const connections = connectionsOf.get(gateway) ?? new Set()
    const isDedicated = connections.size < MAX_CONNECTIONS
    const listener = gateway.listen('job.news', (news, packed) => this.#onNews(news, packed))
    const handle = gateway.ask('job.follow', [this.#queue, isDedicated, listener])
    if (isDedicated) connectionsOf.set(gateway, connections.add(this))
    gateway.beforeClose.add(this.#close)
    return { handle, listener }
  }

  #onNews(news: News, packed: Unpacker | undefined): void {
    if (news === 'gap') for (const waiter of this.#all) waiter.onChange('')
    while (packed && !packed.isEmpty) {
      const [run, ending] = [packed.text(), packed.text()]
      for (const waiter of this.#byRun.get(run) ?? []) waiter.onChange(ending)
    }
  }

  readonly #stopIfUnused = (): void => {
    clearTimeout(this.#linger)
    this.#linger = undefined
    if (this.#all.size > 0 || this.#following === undefined) return
    const gateway = this.#gateway
    gateway.unlisten(this.#following.listener)
    gateway.ask('gateway.release', this.#following.handle)
    gateway.beforeClose.delete(this.#close)
    connectionsOf.get(gateway)?.delete(this)
    this.#following = undefined
  }

  readonly #close = (): void => {
    for (const waiter of this.#all) waiter.stop(closedError())
    this.#stopIfUnused()
  }
}

/** Follows one run of a job. It reads the job only when it is asked, so a slow reader skips to the latest. */
export class Waiter {
  readonly #waiters: Waiters
  readonly #lookup: Lookup
  readonly #signal: AbortSignal | undefined
  #asker: { resolve(view: View | undefined): void; reject(reason: unknown): void } | undefined
  #isStale = true
  #isReading = false
  /** The last read found the job, so its end will have an event. */
  #isWatched = false
  /** From the event of its end. It serves if the job's `keep` is over before it can be read. */
  #ending: View | undefined
  #stopped: { reason: unknown } | undefined

  constructor(waiters: Waiters, handle: Handle, isWhole: boolean, signal: AbortSignal | undefined) {
    signal?.throwIfAborted()
    this.#waiters = waiters
    this.#lookup = { ...handle, isWhole, watches: true }
    this.#signal = signal
    waiters.add(this, handle.run)
    signal?.addEventListener('abort', this.#onAbort)
  }

  /** The job at first, and then whenever it may have changed. Undefined if there is no such job. */
  next(): Promise<View | undefined> {
    return new Promise((resolve, reject) => {
      if (this.#stopped) return reject(this.#stopped.reason)
      this.#asker = { resolve, reject }
      this.#advance()
    })
  }

  /** `ending` is the record, a line break and the outcome of a job that has ended, or else nothing. */
  onChange(ending: string): void {
    if (ending !== '') this.#ending = [this.#lookup.run as string, ...splitAt(ending, '\n')]
    this.#isStale = true
    this.#advance()
  }

  /** A `next` that waits, or comes later, rejects with `reason`. */
  stop(reason?: unknown): void {
    this.#stopped ??= { reason }
    this.#signal?.removeEventListener('abort', this.#onAbort)
    this.#waiters.remove(this, this.#lookup.run)
    this.#asker?.reject(reason)
    this.#asker = undefined
  }

  readonly #onAbort = (): void => this.stop(this.#signal?.reason)

  #advance(): void {
    if (this.#asker === undefined) return
    // Any other end is read again, since the job may have been retried since.
    const isFinal = this.#ending && (JSON.parse(this.#ending[1]) as JobRecord).state === 'completed'
    if (isFinal && !this.#lookup.isWhole) {
      this.#answer(this.#ending)
    } else if (this.#isStale && !this.#isReading) {
      this.#isStale = false
      this.#isReading = true
      this.#waiters.readInTurn({ ...this.#lookup }).then(this.#onRead, this.#onFailure)
    }
  }

  readonly #onRead = (view: View | undefined): void => {
    this.#isReading = false
    if (this.#stopped) return
    const awaitsEnding = this.#isWatched && !view && !this.#ending
    this.#isWatched = view !== undefined
    if (awaitsEnding) {
      this.#readAgainIn(ENDING_DELAY_MS)
      return
    }
    if (view && this.#lookup.run === undefined) {
      // An event of this run may have come before the reply that names it.
      this.#lookup.run = view[0]
      this.#isStale = true
      this.#waiters.add(this, view[0])
    }
    this.#answer(view ?? this.#ending)
  }

  readonly #onFailure = (error: FeedwireError): void => {
    this.#isReading = false
    if (error.retryable) this.#readAgainIn(READ_AGAIN_MS)
    else this.stop(error)
  }

  #readAgainIn(ms: number): void {
    setTimeout(() => this.onChange(''), ms).unref?.()
  }

  #answer(view: View | undefined): void {
    this.#asker?.resolve(view)
    this.#asker = undefined
  }
}
