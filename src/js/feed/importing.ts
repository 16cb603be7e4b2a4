// Gathers an import's rows into batches. One is gathered and judged while the one before it is stored.
import { FeedwireError, StoreError } from '../core/errors.js'
import { type Json, judgeable } from '../core/json.js'
import type { Progress } from '../wire/transfer.js'
import { audienceOf, bodyOf, dataOf, handleOf, nameOf, time } from './arguments.js'
import { toStoreError } from './errors.js'
import type { Connection } from './exporting.js'
import type { ImportCounts, ImportOptions, ImportResult, SkippedRow } from './rows.js'

/** A batch is one script on a server, which serves nobody else meanwhile. */
const MAX_ROWS = 1000
const MAX_CHARACTERS = 1_000_000

const DATA_OWNERS = ['user', 'space', 'notification'] as const

type Rows = Iterable<unknown> | AsyncIterable<unknown>

export async function importRows(store: Connection, rows: Rows, options: ImportOptions | undefined) {
  const batches = new Batches(store, open(store, rows, options), options ?? {})
  try {
    try {
      for await (const row of rows) if (batches.add(row)) await batches.send()
    } finally {
      // Whatever stopped the loop, the rows before it are stored, and a failure among them comes first.
      await batches.finish()
    }
    return batches.result
  } finally {
    batches.release()
  }
}

function open(store: Connection, rows: Rows, options: ImportOptions | undefined): number {
  try {
    if (typeof rows !== 'object' || rows === null || !(Symbol.iterator in rows || Symbol.asyncIterator in rows)) {
      throw new FeedwireError('invalid_option', 'import takes an array of rows, or an iterable or async iterable.')
    }
    for (const name of ['onProgress', 'onSkip'] as const) {
      if (typeof (options?.[name] ?? Function) !== 'function') {
        throw new FeedwireError('invalid_option', `${name} must be a function.`)
      }
    }
    return store.gateway.ask('transfer.import', [store.handle(), judgeable(options)])
  } catch (error) {
    throw toStoreError(error)
  }
}

class Batches {
  #counts: ImportCounts = { added: 0, existing: 0, skipped: 0 }
  readonly #skippedRows: SkippedRow[] = []
  readonly #store: Connection
  readonly #handle: number
  readonly #onProgress: ImportOptions['onProgress']
  readonly #onSkip: (skipped: SkippedRow) => unknown
  #rows: Json[] = []
  #characters = 0
  #rowsSent = 0
  /** Settles once all that was sent has been answered and reported. */
  #reported: Promise<void> = Promise.resolve()

  constructor(store: Connection, handle: number, { onProgress, onSkip }: ImportOptions) {
    this.#store = store
    this.#handle = handle
    this.#onProgress = onProgress
    this.#onSkip = onSkip ?? ((skipped) => this.#skippedRows.push(skipped))
  }

  get result(): ImportResult {
    return this.#skippedRows.length > 0 ? { ...this.#counts, skippedRows: this.#skippedRows } : this.#counts
  }

  /** True if the batch is now full. */
  add(row: unknown): boolean {
    try {
      this.#rows.push(this.#crossing(row))
    } catch (error) {
      throw atRow(this.#rowsSent + this.#rows.length + 1, error)
    }
    return this.#rows.length >= MAX_ROWS || this.#characters >= MAX_CHARACTERS
  }

  /** Sends the batch, and waits for the one before it. */
  send(): Promise<void> {
    const earlier = this.#reported
    const reply = this.#call(this.#rows)
    this.#rowsSent += this.#rows.length
    this.#rows = []
    this.#characters = 0
    this.#reported = reply.then(async (progress) => {
      await earlier
      await this.#report(progress)
    })
    // It is awaited later, and must not count as unhandled meanwhile.
    this.#reported.catch(() => {})
    return earlier
  }

  async finish(): Promise<void> {
    if (this.#rows.length > 0) void this.send()
    await this.#reported
  }

  release(): void {
    if (!this.#store.gateway.isDisposed) this.#store.gateway.ask('gateway.release', this.#handle)
  }

  async #call(rows: Json[]): Promise<Progress | StoreError> {
    try {
      this.#store.handle()
      return await this.#store.gateway.call('transfer.addRows', [this.#handle, rows])
    } catch (error) {
      return toStoreError(error)
    }
  }

  async #report(progress: Progress | StoreError): Promise<void> {
    if (progress instanceof Error) throw progress
    const { failure, skippedRows, ...counts } = progress
    this.#counts = counts
    for (const skipped of skippedRows) await this.#onSkip(skipped)
    await this.#onProgress?.({ ...counts })
    if (!failure) return
    const row = counts.added + counts.existing + counts.skipped + 1
    throw atRow(row, new FeedwireError(failure.code, failure.message, failure))
  }

  #crossing(row: unknown): Json {
    if (typeof row !== 'object' || row === null || Array.isArray(row)) return Array.isArray(row) ? [] : judgeable(row)
    const fields: Record<string, Json> = {}
    for (const name of Object.keys(row)) {
      const value = fieldOf(row as Record<string, unknown>, name)
      if (typeof value === 'string') this.#characters += value.length
      fields[name] = value
    }
    return fields
  }
}

function fieldOf(row: Record<string, unknown>, name: string): Json {
  const value = row[name]
  if (name === 'data') return dataOf(DATA_OWNERS.find((type) => type === row.type) ?? 'post', value)
  if (value === undefined || value === null) return null
  if (name === 'id' || name === 'key' || name === 'replyTo' || name.endsWith('Id')) return idOf(name, value)
  if (name === 'mentions' && Array.isArray(value)) return value.map((id) => idOf(name, id))
  if (name === 'actors' && Array.isArray(value)) {
    return value.map((actor) => judgeable(actor?.id === undefined ? actor : { ...actor, id: idOf(name, actor.id) }))
  }
  if (name === 'audience') return judgeable(audienceOf(value))
  if (name === 'body') return bodyOf(value)
  return name === 'handle' ? handleOf(value) : time(value)
}

function idOf(field: string, value: unknown): string {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return nameOf(value)
  const name = field.slice(0, 80)
  throw new FeedwireError(
    'invalid_id',
    `${name} is a number past 2^53 - 1, and has lost digits. Give a bigint or a string.`,
  )
}

function atRow(row: number, error: unknown): StoreError {
  const cause = toStoreError(error)
  const named = new StoreError(cause.code, `Row ${row}: ${cause.message}`, { retryable: cause.retryable, cause })
  return Object.assign(named, { row })
}
