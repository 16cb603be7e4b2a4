import { createWriteStream } from 'node:fs'
import { lstat, open, realpath, rename, rm } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { type FeedStore, type ImportCounts, type Row, type RowInput, type SkippedRow, StoreError } from 'feedwire'
import { printable } from '../../../core/printable.js'
import { print } from '../output.js'
import { UsageError } from '../values.js'
import type { Flags, Invocation } from './arguments.js'
import { LineReader } from './lines.js'
import { type Place, withStore } from './place.js'
import { withProgressBar } from './progress.js'

const CHUNK_CHARACTERS = 64 * 1024
const NOTHING_FOUND = 'The store has no users. If the application sets keyPrefix or prefix, give them: see --help.'
const NOT_EMPTY =
  'The target has users already. A copy only adds, so what was deleted or unfollowed since an earlier one would stay ' +
  'there. Copy into an empty store or, to go on with a copy that broke off, add --resume.'

export function runFeedCommand(invocation: Invocation): Promise<void> {
  const { flags } = invocation
  if (invocation.name === 'copy') return copy(invocation.from, invocation.to, flags)
  return (invocation.name === 'export' ? exportFile : importFile)(invocation.place, invocation.file, flags)
}

async function exportFile(place: Place, file: string | undefined, flags: Flags): Promise<void> {
  const byType: Record<string, number> = {}
  let rows = 0
  async function* chunksOf(source: AsyncIterable<Row>): AsyncGenerator<string> {
    let chunk = ''
    for await (const row of source) {
      byType[row.type] = (byType[row.type] ?? 0) + 1
      rows++
      chunk += `${printable(JSON.stringify(row))}\n`
      if (chunk.length < CHUNK_CHARACTERS) continue
      yield chunk
      chunk = ''
    }
    if (rows === 0) throw new Error(NOTHING_FOUND)
    yield chunk
  }
  await withStore(place, (store) => {
    const chunks = chunksOf(store.export(flags.user === undefined ? {} : { userId: flags.user }))
    const write = () => (file === undefined ? pipeline(chunks, process.stdout, { end: false }) : save(chunks, file))
    // The bar would be mixed into the rows.
    return file === undefined && process.stdout.isTTY ? write() : withProgressBar(() => ({ rows }), write)
  })

  const kinds = Object.entries(byType).map(([type, count]) => `${type} ${grouped(count)}`)
  const sentence = `Exported ${counted(rows)} in ${elapsed()}: ${kinds.join(', ')}.`
  const summary = flags.json ? JSON.stringify({ rows, byType }) : sentence
  if (file === undefined) console.error(summary)
  else await print(summary)
}

/** A file gets its name only when it is whole, so a failed export neither passes for one nor replaces the last. */
async function save(chunks: AsyncIterable<string>, path: string): Promise<void> {
  const file = await realpath(path).catch(() => path)
  const existing = await lstat(file).catch(() => undefined)
  if (existing && !existing.isFile()) return pipeline(chunks, createWriteStream(file))
  const partial = `${file}.${process.pid}.partial`
  try {
    await pipeline(chunks, createWriteStream(partial, { mode: existing?.mode ?? 0o666 }))
    await rename(partial, file)
  } finally {
    await rm(partial, { force: true })
  }
}

async function importFile(place: Place, file: string | undefined, flags: Flags): Promise<void> {
  if (file === undefined && process.stdin.isTTY) throw new UsageError('feed import needs a file, or rows piped to it.')
  const opened = file === undefined ? undefined : await open(file)
  try {
    const size = (await opened?.stat())?.size
    const lines = new LineReader(opened?.createReadStream({ autoClose: false }) ?? process.stdin)
    const source: Source = {
      // The store judges them.
      rows: lines.rows() as AsyncIterable<RowInput>,
      fraction: () => (size ? lines.bytesRead / size : undefined),
      onDone: (count) => lines.forget(count),
      nameOf: (row) => `Line ${lines.lineOf(row)}`,
    }
    await withStore(place, (store) => importFrom(source, store, flags), flags.strict)
  } finally {
    await opened?.close()
  }
}

async function copy(from: Place, to: Place, flags: Flags): Promise<void> {
  await withStore(from, (source) =>
    withStore(to, async (target) => {
      if (!flags.resume && (await hasUsers(target))) throw new Error(NOT_EMPTY)
      // A store's own times are milliseconds, whatever they look like.
      const rows = await importFrom({ rows: source.export(), resumeHint: ' with --resume' }, target, {
        ...flags,
        'allow-any-date': true,
      })
      if (rows === 0) throw new Error(NOTHING_FOUND)
    }),
  )
}

async function hasUsers(store: FeedStore): Promise<boolean> {
  for await (const _ of store.users()) return true
  return false
}

interface Source {
  rows: AsyncIterable<RowInput>
  fraction?(): number | undefined
  /** The first `count` rows are dealt with. */
  onDone?(count: number): void
  nameOf?(row: number): string
  resumeHint?: string
}

/** Prints the summary, after a failure too. Gives the number of rows. */
async function importFrom(source: Source, store: FeedStore, flags: Flags): Promise<number> {
  let counts: ImportCounts = { added: 0, existing: 0, skipped: 0 }
  const total = () => counts.added + counts.existing + counts.skipped
  const onProgress = (progress: ImportCounts): void => {
    counts = progress
    source.onDone?.(total())
  }
  const onSkip = ({ row, name, reason }: SkippedRow): void =>
    console.error(printable(`${source.nameOf?.(row) ?? `Row ${row}`}: skipped ${name}. ${reason}`))
  const options = {
    onProgress,
    onSkip,
    skipUnsupported: flags['skip-unsupported'],
    allowAnyDate: flags['allow-any-date'],
  }
  const summarise = (verb: string) => {
    const parts = Object.entries(counts).map(([fate, count]) => `${grouped(count)} ${fate}`)
    return print(
      flags.json ? JSON.stringify(counts) : `${verb} ${counted(total())} in ${elapsed()}: ${parts.join(', ')}.`,
    )
  }
  try {
    await withProgressBar(
      () => ({ rows: total(), fraction: source.fraction?.() }),
      () => store.import(source.rows, options),
    )
  } catch (error) {
    await summarise('Stopped after')
    throw new Error(
      `${describe(error as Error, source)} What came before it is stored. Mend the cause, and run this again${source.resumeHint ?? ''}.`,
    )
  }
  await summarise('Imported')
  return total()
}

function describe(error: Error, source: Source): string {
  const isOfRow = error instanceof StoreError && error.row !== undefined && source.nameOf
  const message = isOfRow ? `${source.nameOf?.(error.row as number)}: ${(error.cause as Error).message}` : error.message
  return message
    .replace('skipUnsupported', '--skip-unsupported')
    .replace('allowAnyDate', '--allow-any-date')
    .replace(/\.?$/, '.')
}

const grouped = (count: number) => count.toLocaleString('en-US')
const counted = (rows: number) => `${grouped(rows)} ${rows === 1 ? 'row' : 'rows'}`
const elapsed = () => `${process.uptime().toFixed(1)} s`
