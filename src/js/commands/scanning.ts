// Whole scans: node-redis's iterators and ioredis's streams. Each step gives one page, which may be empty.

import { platform } from '#platform'
import { Emitter } from '../core/emitter.js'
import { FeedwireError } from '../core/errors.js'
import type { Readable } from '../node/value-streams.js'
import { checkOptions } from './arguments.js'
import { decodeText } from './codec.js'
import type { KeyScanOptions, ScanOptions } from './families/scans.js'
import type { ScoredMember } from './replies.js'
import { knownOptionWords, type Optional, type RedisKey, type Words } from './row.js'
import type { CommandMethods } from './table.js'

export type ScanIteratorOptions = ScanOptions & Optional<{ cursor: RedisKey }>
export type ScanStreamOptions = Optional<{ match: string; count: number; type: string; noValues: boolean }>

export interface ScanStream extends Readable {
  /** Asks for no more pages, so that the stream ends. */
  close(): void
}

/** `Emitter`, typed with the methods that `Commands` gets from the table. */
export const CommandEmitter = Emitter as new <
  Events extends { [Name in keyof Events]: unknown[] },
>() => Emitter<Events> & CommandMethods

export abstract class Scanning<Events extends { [Name in keyof Events]: unknown[] }> extends CommandEmitter<Events> {
  /** The keys under `keyPrefix`, without it, from every master. */
  async *scanIterator(options?: ScanIteratorOptions & KeyScanOptions): AsyncGenerator<string[], void> {
    for await (const { keys } of this.#pages(undefined, options, (cursor, rest) => this.scan(cursor, rest))) yield keys
  }

  async *hScanIterator(
    key: RedisKey,
    options?: ScanIteratorOptions,
  ): AsyncGenerator<{ field: string; value: string }[], void> {
    for await (const { entries } of this.#pages(key, options, (cursor, rest) => this.hScan(key, cursor, rest)))
      yield entries
  }

  async *hScanValuesIterator(key: RedisKey, options?: ScanIteratorOptions): AsyncGenerator<string[], void> {
    for await (const entries of this.hScanIterator(key, options)) yield entries.map(({ value }) => value)
  }

  async *hScanNoValuesIterator(key: RedisKey, options?: ScanIteratorOptions): AsyncGenerator<string[], void> {
    for await (const entries of this.hScanIterator(key, options)) yield entries.map(({ field }) => field)
  }

  async *sScanIterator(key: RedisKey, options?: ScanIteratorOptions): AsyncGenerator<string[], void> {
    for await (const { members } of this.#pages(key, options, (cursor, rest) => this.sScan(key, cursor, rest)))
      yield members
  }

  async *zScanIterator(key: RedisKey, options?: ScanIteratorOptions): AsyncGenerator<ScoredMember[], void> {
    for await (const { members } of this.#pages(key, options, (cursor, rest) => this.zScan(key, cursor, rest)))
      yield members
  }

  /** The keys under `keyPrefix`, without it, from every master. */
  scanStream(options?: ScanStreamOptions): ScanStream {
    return this.#stream(undefined, options, (cursor, words) => this.scan(cursor, ...(words as ['MATCH', ...Words])))
  }

  scanBufferStream(options?: ScanStreamOptions): ScanStream {
    return this.#stream(undefined, options, (cursor, words) => this.scanBuffer(cursor, ...words))
  }

  hscanStream(key: RedisKey, options?: ScanStreamOptions): ScanStream {
    return this.#stream(key, options, (cursor, words) => this.hscan(key, cursor, ...words))
  }

  hscanBufferStream(key: RedisKey, options?: ScanStreamOptions): ScanStream {
    return this.#stream(key, options, (cursor, words) => this.hscanBuffer(key, cursor, ...words))
  }

  sscanStream(key: RedisKey, options?: ScanStreamOptions): ScanStream {
    return this.#stream(key, options, (cursor, words) => this.sscan(key, cursor, ...words))
  }

  sscanBufferStream(key: RedisKey, options?: ScanStreamOptions): ScanStream {
    return this.#stream(key, options, (cursor, words) => this.sscanBuffer(key, cursor, ...words))
  }

  zscanStream(key: RedisKey, options?: ScanStreamOptions): ScanStream {
    return this.#stream(key, options, (cursor, words) => this.zscan(key, cursor, ...words))
  }

  zscanBufferStream(key: RedisKey, options?: ScanStreamOptions): ScanStream {
    return this.#stream(key, options, (cursor, words) => this.zscanBuffer(key, cursor, ...words))
  }

  /**
   * Changes whenever the cursors of a scan of `key`, or of all keys, may have lost their meaning.
   * @internal
   */
  protected abstract scanEpoch(key: RedisKey | undefined): string

  async *#pages<Page extends { cursor: string }>(
    key: RedisKey | undefined,
    options: ScanIteratorOptions | undefined,
    read: (cursor: RedisKey, options: ScanOptions) => Promise<Page>,
  ): AsyncGenerator<Page, void> {
    checkOptions<ScanIteratorOptions & KeyScanOptions>(options, 'MATCH', 'COUNT', 'TYPE', 'cursor')
    const { cursor = '0', ...rest } = options ?? {}
    yield* wholeScan(
      cursor,
      (at) => read(at, rest),
      () => this.scanEpoch(key),
    )
  }

  #stream(
    key: RedisKey | undefined,
    options: ScanStreamOptions | undefined,
    read: (cursor: string, words: Words) => Promise<[cursor: RedisKey, elements: unknown[]]>,
  ): ScanStream {
    if (!platform.valueStreams) {
      throw new FeedwireError(
        'unsupported',
        "This build of feedwire has none of Node's streams. Use scanIterator and its kin.",
      )
    }
    let isClosed = false
    const epoch = () => this.scanEpoch(key)
    async function* elements() {
      const words = knownOptionWords(options, 'match', 'count', 'type', 'noValues') as Words
      const readPage = async (cursor: RedisKey) => {
        const [next, page] = await read(decodeText(cursor), words)
        return { cursor: decodeText(next), page }
      }
      if (isClosed) return
      for await (const { page } of wholeScan('0', readPage, epoch)) {
        yield page
        if (isClosed) return
      }
    }
    const close = () => {
      isClosed = true
    }
    return Object.assign(platform.valueStreams.from(elements()), { close })
  }
}

const MAX_RESTARTS = 5

/**
 * Every page from `start` on. After a restart, a failover or the move of a slot, a server takes the old cursor for one of
 * its own, and gives only some of the rest. So the scan then begins again, which can only give elements twice.
 */
async function* wholeScan<Page extends { cursor: string }>(
  start: RedisKey,
  read: (cursor: RedisKey) => Promise<Page>,
  currentEpoch: () => string,
): AsyncGenerator<Page, void> {
  let [cursor, epoch, restarts] = [start, currentEpoch(), 0]
  for (;;) {
    const page = await read(cursor).catch((error) => {
      // A Cluster refuses the cursor of another layout.
      if (error.code !== 'server_error' || currentEpoch() === epoch) throw error
    })
    if (page && currentEpoch() === epoch) {
      yield page
      if (page.cursor === '0') return
      cursor = page.cursor
    } else if (restarts++ < MAX_RESTARTS) {
      epoch = currentEpoch()
      // The page was not given, so a first step is only repeated: connecting to a Cluster changes the epoch too.
      if (cursor !== start) cursor = '0'
    } else {
      const message = 'The scan had to begin again too often, as servers changed or slots moved. Try again later.'
      throw new FeedwireError('server_error', message, { retryable: true })
    }
  }
}
