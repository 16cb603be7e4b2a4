// What a store's subscribers share: one reader, and the loads of each post. src/feed/live decides who gets what.
import { FeedwireError, toError } from '../core/errors.js'
import { closedError, type Gateway } from '../core/gateway.js'
import type { Json } from '../core/json.js'
import type { Arrival, HomeItem, Round } from '../wire/live.js'
import { Batches } from './batches.js'
import type { LivePost, Post } from './types.js'

const RETRY_PAUSE_MS = 250

/** A subscriber with this many posts waiting is left behind, and later reads on from the stream by itself. */
const MAX_WAITING = 256

/** Whose subscription it is: a user's to the store, or a viewer's, who is `null` for a visitor. */
export type Listener = { user: string } | { viewer: string | null }

/** News that is due to some subscribers. */
export interface Due extends Arrival {
  /** Which of the hub's `rounds` brought it. */
  round: number
  posts?: Batches<Post | null> | undefined
  items?: Batches<HomeItem | null> | undefined
}

export interface Member {
  /** Gives the number of posts that are now waiting. */
  receive(due: Due): number
  fail(error: unknown): void
  end(): void
}

export class Hub {
  /** How many reads of the stream have been handed out. */
  rounds = 0
  readonly #gateway: Gateway
  readonly #store: number
  readonly #members = new Map<number, Member>()
  /** Those whom the shared reader serves. */
  readonly #attached = new Set<number>()
  #lastKey = 0
  #isReading = false
  #isClosed = false

  constructor(gateway: Gateway, store: number) {
    this.#gateway = gateway
    this.#store = store
  }

  /** Gives the key by which the other methods know the member. */
  add(member: Member): number {
    do this.#lastKey = (this.#lastKey + 1) % 2 ** 30
    while (this.#members.has(this.#lastKey))
    this.#members.set(this.#lastKey, member)
    this.#gateway.beforeClose.add(this.close)
    return this.#lastKey
  }

  /** Gives the position at which the member starts. */
  async join(key: number, listener: Listener, options: Json): Promise<string> {
    if (this.#isClosed) throw closedError('feed store')
    const [id, isViewer] = 'viewer' in listener ? [listener.viewer, true] : [listener.user, false]
    const position = await this.#gateway.call('live.join', [this.#store, key, id, isViewer, options])
    if (this.#members.has(key)) this.#attach(key)
    else this.leave(key)
    return position
  }

  leave(key: number): void {
    this.#members.delete(key)
    this.#attached.delete(key)
    if (this.#members.size === 0) this.#gateway.beforeClose.delete(this.close)
    if (!this.#isClosed && !this.#gateway.isDisposed) this.#gateway.ask('live.leave', [this.#store, key])
  }

  isAttached(key: number): boolean {
    return this.#attached.has(key)
  }

  /** Brings a member who is behind one step on. */
  async catchUp(key: number): Promise<void> {
    if (this.#attach(key)) return
    const read = () => this.#gateway.call('live.catchUp', [this.#store, key])
    this.#hand(await this.#persist(read, () => this.#members.has(key)))
  }

  /** The post as it is now, or `null` if it is gone or no longer in the user's feed. */
  async deliver(due: Due, user: string): Promise<LivePost | null> {
    due.posts ??= new Batches(async (users) => {
      const found = await this.persist(() => this.#gateway.call('live.deliver', [this.#store, due.news, users]))
      const readers = new Set(found?.readers)
      return (place) => (found && readers.has(users[place] as string) ? copyOf(found.post as Post) : null)
    })
    const post = await due.posts.resultOf(user)
    return post && { eventId: due.eventId, post }
  }

  /** What news of a post changes in a viewer's home as it is now, if anything. */
  judge(due: Due, viewer: string): Promise<HomeItem | null> {
    due.items ??= new Batches(async (viewers) => {
      const found = await this.persist(() => this.#gateway.call('live.judge', [this.#store, due.news, viewers]))
      const texts = found?.items.map((item) => JSON.stringify(item))
      return (place) => JSON.parse(texts?.[found?.picks[place] ?? -1] ?? 'null')
    })
    return due.items.resultOf(viewer)
  }

  /** Repeats a load through an outage, for as long as there are subscribers. */
  persist<Reply>(load: () => Promise<Reply>): Promise<Reply | undefined> {
    return this.#persist(load, () => this.#members.size > 0)
  }

  readonly close = (): void => {
    for (const member of this.#members.values()) member.end()
    this.#isClosed = true
  }

  #attach(key: number): boolean {
    const missed = this.#gateway.ask('live.attach', [this.#store, key])
    if (missed === null) return false
    this.#attached.add(key)
    this.#hand(missed)
    if (!this.#isReading) void this.#read()
    return true
  }

  #hand(round: Round | undefined): void {
    const full = new Set<number>()
    this.rounds++
    for (const [arrival, keys] of round?.arrivals ?? []) {
      const due = { ...arrival, round: this.rounds }
      for (const key of keys) if ((this.#members.get(key)?.receive(due) ?? 0) >= MAX_WAITING) full.add(key)
    }
    for (const [failure, keys] of round?.failures ?? []) this.#fail(keys, toError(failure))
    for (const key of full) if (this.#attached.delete(key)) this.#gateway.ask('live.detach', [this.#store, key])
  }

  async #read(): Promise<void> {
    const isWanted = () => this.#attached.size > 0
    this.#isReading = true
    try {
      while (isWanted()) {
        this.#hand(await this.#persist(() => this.#gateway.call('live.nextRound', this.#store), isWanted))
      }
    } catch (error) {
      this.#fail([...this.#attached], error)
    } finally {
      this.#isReading = false
    }
  }

  #fail(keys: number[], error: unknown): void {
    for (const key of keys) this.#members.get(key)?.fail(error)
  }

  /** Repeats a read through an outage, for as long as anybody wants it. */
  async #persist<Reply>(read: () => Promise<Reply>, isWanted: () => boolean): Promise<Reply | undefined> {
    do {
      try {
        return await read()
      } catch (error) {
        if (!(error instanceof FeedwireError && error.retryable)) throw error
        await new Promise((resolve) => setTimeout(resolve, RETRY_PAUSE_MS))
      }
    } while (isWanted())
    return undefined
  }
}

/** No subscriber may see what another does to a post. */
function copyOf(post: Post): Post {
  return typeof post.data === 'object' ? { ...post, data: JSON.parse(JSON.stringify(post.data)) } : { ...post }
}
