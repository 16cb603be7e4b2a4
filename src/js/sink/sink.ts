import { describeThrown, FeedwireError, toError } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import { type Json, judgeable } from '../core/json.js'
import { packBatch } from './pack.js'
import type { SinkMessage, SinkOptions, SinkResult, SinkStats, Source } from './types.js'

/** A sink has no `close`, so its part in the core goes when it is collected. */
const unused = new FinalizationRegistry<[Gateway, number]>(([gateway, handle]) => {
  if (!gateway.isDisposed) gateway.ask('gateway.release', handle)
})

/** Copies a log that is ordered by offset, such as Kafka's, into streams. Get one from `client.createSink()`. */
export class Sink {
  readonly #gateway: Gateway
  readonly #handle: number
  readonly #stats: SinkStats = { written: 0, duplicates: 0, invalid: 0, retries: 0 }

  /** @internal */
  constructor(gateway: Gateway, options: SinkOptions | undefined) {
    this.#gateway = gateway
    this.#handle = gateway.ask('sink.open', judgeable(options))
    unused.register(this, [gateway, this.#handle])
  }

  /** The name of the source's stream, without the client's `keyPrefix`. Two sources never share one. */
  keyFor(source: Source): string {
    return this.#gateway.ask('sink.keyFor', [this.#handle, partsOf(source)])
  }

  /** The name of the stream that keeps the source's invalid messages, each with its bytes and the reason. */
  invalidKeyFor(source: Source): string {
    return this.#gateway.ask('sink.invalidKeyFor', [this.#handle, partsOf(source)])
  }

  /** Stores the messages in order. Those that are stored already are skipped, and invalid ones are kept apart. */
  async write(source: Source, messages: readonly SinkMessage[]): Promise<SinkResult> {
    const parts = partsOf(source)
    const { packed, flaw } = tryToPack(messages)
    const [{ tally, failure, hasClosedSource }] = await this.#gateway.callPacked(
      'sink.write',
      [this.#handle, parts, flaw?.message ?? null],
      packed,
    )
    if (hasClosedSource && !this.#gateway.isDisposed) this.#gateway.ask('sink.reopen', [this.#handle, parts])
    const result = { written: tally.written, duplicates: tally.duplicates, invalid: tally.invalid.length }
    for (const name of ['written', 'duplicates', 'invalid'] as const) this.#stats[name] += result[name]
    this.#stats.retries += tally.retries
    if (failure) throw flaw ?? toError(failure)
    return result.invalid > 0 ? { ...result, invalidMessages: tally.invalid } : result
  }

  /** The totals of the writes that have settled, those that failed part of the way included. */
  stats(): SinkStats {
    return { ...this.#stats }
  }
}

/** A batch that cannot be packed still takes its turn, so that the writes behind it are held back. */
function tryToPack(messages: readonly SinkMessage[]): { packed: Uint8Array; flaw?: FeedwireError } {
  try {
    return { packed: packBatch(messages) }
  } catch (cause) {
    const unreadable = () =>
      new FeedwireError('invalid_message', `A message cannot be read: ${describeThrown(cause)}`, { cause })
    return { packed: new Uint8Array(), flaw: cause instanceof FeedwireError ? cause : unreadable() }
  }
}

/** The three parts may be getters. Whatever else the source has goes along, for the core to refuse. */
function partsOf(source: Source | undefined): Json {
  return judgeable({ ...source, stream: source?.stream, topic: source?.topic, partition: source?.partition })
}
