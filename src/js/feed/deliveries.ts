import type { Delivery } from '../wire/live.js'
import type { Post } from './types.js'

/** The most users whom one script judges. */
const MAX_USERS = 1000

type Load = (users: string[]) => Promise<Delivery | null | undefined>

interface Batch {
  users: Set<string>
  loaded: Promise<{ post: Post; followers: Set<string> } | null>
}

/**
 * The loads of one new post. Subscribers who ask together share one. Nobody joins a load that is under way, whose
 * answer could be older than a block.
 */
export class Deliveries {
  readonly #load: Load
  /** The batch that has not been sent yet. */
  #open: Batch | undefined

  constructor(load: Load) {
    this.#load = load
  }

  async to(user: string): Promise<Post | null> {
    if (!this.#open || this.#open.users.size >= MAX_USERS) this.#open = this.#newBatch()
    this.#open.users.add(user)
    const found = await this.#open.loaded
    return found?.followers.has(user) ? copyOf(found.post) : null
  }

  #newBatch(): Batch {
    const users = new Set<string>()
    const loaded = Promise.resolve().then(async () => {
      if (this.#open?.users === users) this.#open = undefined
      const delivery = await this.#load([...users])
      return delivery ? { post: delivery.post, followers: new Set(delivery.followers) } : null
    })
    return { users, loaded }
  }
}

/** No subscriber may see what another does to a post. */
function copyOf(post: Post): Post {
  return typeof post.data === 'object' ? { ...post, data: JSON.parse(JSON.stringify(post.data)) } : { ...post }
}
