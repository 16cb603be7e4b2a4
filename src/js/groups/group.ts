import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { Unpacker } from '../core/packed.js'
import { headersOf, unpackEntries } from '../stream/codec.js'
import { readStoredError } from '../stream/stored-error.js'
import type { Message } from '../stream/types.js'
import type { EntryStatuses, GroupOf } from '../wire/stream.js'
import { groupOf, idList, idsOrAll } from './arguments.js'
import type { EntryExplanation, GroupEntry, GroupPage } from './types.js'

/** One group of one stream, for an operator. Get it from `client.group()`. It needs no consumer in this process. */
export class Group<T = Message> {
  readonly #gateway: Gateway
  readonly #of: GroupOf

  /** @internal */
  constructor(gateway: Gateway, stream: string, group: string) {
    this.#gateway = gateway
    this.#of = groupOf('group', stream, group)
  }

  get stream(): string {
    return this.#of.stream
  }

  get name(): string {
    return this.#of.group
  }

  /** A page of the entries in one state, in stream order. It is short only when nothing is left. */
  async list(page: GroupPage): Promise<GroupEntry<T>[]> {
    const listed: GroupEntry<T>[] = []
    for (let wanted = page; ; ) {
      const [statuses, packed] = await this.#gateway.callPacked('stream.listEntries', [this.#of, judgeable(wanted)])
      for (const { state: _, ...entry } of describe<T>(statuses, packed)) listed.push(entry as GroupEntry<T>)
      if (!statuses.rest) return listed
      wanted = { state: page.state, after: statuses.rest[0], limit: statuses.rest[1] }
    }
  }

  /** Where an entry stands, and what keeps it from starting. */
  async explain(id: string): Promise<EntryExplanation<T>> {
    return describe<T>(...(await this.#gateway.callPacked('stream.explain', [this.#of, id])))[0] as EntryExplanation<T>
  }

  /** Makes all waiting retries due at once. Gives their number. */
  retryNow(): Promise<number>
  /** Makes these waiting retries due at once. Gives their number. */
  retryNow(ids: string | readonly string[]): Promise<number>
  async retryNow(...given: unknown[]): Promise<number> {
    return this.#gateway.call('stream.retryNow', [this.#of, idsOrAll('retryNow', given)])
  }

  /** Finishes these retrying or held entries without running them. Gives their number. */
  async remove(...given: [ids: string | readonly string[]]): Promise<number> {
    return this.#gateway.call('stream.removeEntries', [this.#of, idList('remove', given)])
  }

  /**
   * Stops all of the group's consumers from starting entries, within a second. It lasts until `resume`, even through
   * restarts.
   */
  async pause(...extra: []): Promise<void> {
    refuseExtra('pause()', extra)
    await this.#gateway.call('stream.setPaused', [this.#of, true])
  }

  /** Ends a pause. */
  async resume(...extra: []): Promise<void> {
    refuseExtra('resume()', extra)
    await this.#gateway.call('stream.setPaused', [this.#of, false])
  }

  /**
   * Moves the group to just after an id, to the beginning (`'0'`), to the end (`'$'`), or to a past time. Running
   * handlers go on, and no retry or dead letter is lost. A seek forward skips the held entries that it passes.
   */
  async seek(to: string | Date, ...extra: []): Promise<void> {
    refuseExtra('seek(to)', extra)
    if (typeof to === 'string') await this.#gateway.call('stream.seek', [this.#of, to])
    else await this.#gateway.call('stream.seekTime', [this.#of, epochMsOf(to)])
  }

  /**
   * Deletes the group with its retries and dead letters. It rejects with `group_in_use` while a consumer is alive, and
   * gives false if there was nothing to delete.
   */
  async destroy(...extra: []): Promise<boolean> {
    refuseExtra('destroy()', extra)
    return this.#gateway.call('stream.destroyGroup', this.#of)
  }
}

function epochMsOf(date: Date): number {
  const time = date?.getTime?.()
  if (!Number.isFinite(time)) throw new FeedwireError('invalid_option', "seek needs an id, '0', '$' or a valid Date.")
  return Math.max(time, 0)
}

/** A key is there only if it has a value. */
function describe<T>({ facts }: EntryStatuses, packed: Unpacker): EntryExplanation<T>[] {
  const entries = new Map(unpackEntries<T>(packed).map((entry) => [entry.id, entry]))
  return facts.map(([id, { addedAt, startedAt, dueAt, failedAt, details, error, ...plain }]) => {
    const entry = entries.get(id)
    const times = Object.entries({ addedAt, startedAt, dueAt, failedAt }).map(([name, time]) => [
      name,
      time && Number(time),
    ])
    const all = { id, message: entry?.message, ...(entry && headersOf(entry)), ...plain, ...Object.fromEntries(times) }
    const known = Object.entries({ ...all, error: readStoredError(details, error) }).filter(
      ([, value]) => value != null,
    )
    return Object.fromEntries(known) as unknown as EntryExplanation<T>
  })
}
