import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import { headersOf, unpackEntries } from '../stream/codec.js'
import { readStoredError } from '../stream/stored-error.js'
import type { Message } from '../stream/types.js'
import type { Death, GroupOf } from '../wire/stream.js'
import { groupOf, idsOrAll } from './arguments.js'
import type { DeadLetter, DeadLetterPage } from './types.js'

/** The entries of one stream that one group has given up on. Get them from `client.deadLetters()`. */
export class DeadLetters<T = Message> {
  readonly #gateway: Gateway
  readonly #of: GroupOf

  /** @internal */
  constructor(gateway: Gateway, stream: string, group: string) {
    this.#gateway = gateway
    this.#of = groupOf('deadLetters', stream, group)
  }

  /** Gives the number of dead letters. */
  async count(...extra: []): Promise<number> {
    refuseExtra('count()', extra)
    return this.#gateway.call('stream.countLetters', this.#of)
  }

  /** A page of letters, in stream order. It is short only when nothing is left. */
  async list(page?: DeadLetterPage): Promise<DeadLetter<T>[]> {
    const letters: DeadLetter<T>[] = []
    let wanted = judgeable(page)
    do {
      const [{ deaths, rest }, packed] = await this.#gateway.callPacked('stream.listLetters', [this.#of, wanted])
      for (const [at, entry] of unpackEntries<T>(packed).entries()) {
        const { details, ...death } = deaths[at] as Death
        const { stack, cause } = readStoredError(details, null) ?? {}
        letters.push({ ...entry, ...headersOf(entry), ...death, ...(stack && { stack }), ...(cause && { cause }) })
      }
      wanted = rest
    } while (wanted !== null)
    return letters
  }

  /** Delivers all letters again: to this group only, with a fresh set of retries. Gives their number. */
  replay(): Promise<number>
  /** Delivers these letters again: to this group only, with a fresh set of retries. Gives their number. */
  replay(ids: string | readonly string[]): Promise<number>
  replay(...given: unknown[]): Promise<number> {
    return this.#remove('replay', given)
  }

  /** Deletes all letters, and gives their number. */
  purge(): Promise<number>
  /** Deletes these letters, and gives their number. */
  purge(ids: string | readonly string[]): Promise<number>
  purge(...given: unknown[]): Promise<number> {
    return this.#remove('purge', given)
  }

  async #remove(method: 'replay' | 'purge', given: readonly unknown[]): Promise<number> {
    const ids = idsOrAll(method, given)
    return this.#gateway.call('stream.removeLetters', { of: this.#of, ids, replays: method === 'replay' })
  }
}
