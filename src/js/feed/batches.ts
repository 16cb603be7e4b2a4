/** The most users in one request. */
const MAX_USERS = 1000

/** Judges one event for some users, and gives what tells the result of each by their place in the list. */
type Judge<Result> = (users: string[]) => Promise<(place: number) => Result>

interface Batch<Result> {
  users: string[]
  judged: ReturnType<Judge<Result>>
}

/**
 * Judges one event for the subscribers whose turn for it has come, one batch after another. Those who ask while a batch
 * is under way form the next. None of them joins that one, whose answer could be older than a block.
 */
export class Batches<Result> {
  readonly #judge: Judge<Result>
  /** The batch that has not been sent yet. */
  #open: Batch<Result> | undefined
  #last: Promise<unknown> = Promise.resolve()

  constructor(judge: Judge<Result>) {
    this.#judge = judge
  }

  async resultOf(user: string): Promise<Result> {
    if (!this.#open || this.#open.users.length >= MAX_USERS) this.#open = this.#newBatch()
    const place = this.#open.users.push(user) - 1
    return (await this.#open.judged)(place)
  }

  #newBatch(): Batch<Result> {
    const users: string[] = []
    const judged = this.#last.then(() => {
      if (this.#open?.users === users) this.#open = undefined
      return this.#judge(users)
    })
    // Its own users get its failure.
    this.#last = judged.catch(() => {})
    return { users, judged }
  }
}
