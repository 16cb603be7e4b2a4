// Lists that are read a page at a time. One that is cut short says so.
import { printable } from '../../core/printable.js'
import type { Context } from './context.js'
import { print, table, toJson, write } from './output.js'

const PAGE = 100

/** A list from the server. */
export interface Listing<T> {
  /** A page that follows the `last` of the `passed` items so far. It is short only at the end. */
  read(limit: number, last: T | undefined, passed: number): Promise<T[]>
  /** The options that go on after this item. */
  resume(last: T, passed: number): string
}

export interface Layout<T> {
  columns: readonly string[]
  row(item: T): (string | number)[]
  /** What is said in place of an empty table. */
  none: string
  /** The rows of each listing that a table has without `--limit`. JSON then has them all. */
  tableLimit?: number
}

/** Prints the listings as one table, or one JSON array. Standard error says where each was cut. */
export async function printListings<T>(
  { flags, limit }: Context,
  listings: readonly Listing<T>[],
  { columns, row, none, tableLimit }: Layout<T>,
): Promise<void> {
  const most = limit ?? (flags.json ? undefined : tableLimit) ?? Infinity
  const [rows, cuts]: [(string | number)[][], string[]] = [[], []]
  let count = 0
  for (const listing of listings) {
    for await (const page of pagesOf(listing, most, (last) => cuts.push(listing.resume(last, most)))) {
      // JSON is written as it comes, so that a million items never pile up in memory.
      if (flags.json) await write((count === 0 ? '[' : ',') + page.map(toJson).join(','))
      else rows.push(...page.map(row))
      count += page.length
    }
  }
  if (flags.json) await print(count === 0 ? '[]' : ']')
  else await print(count === 0 ? none : table(columns, rows))
  for (const options of cuts) console.error(printable(`There are more. To go on, add ${options}`))
}

/** Pages that are not empty, of up to `most` items in all. It reads one item more, to know whether the list is cut. */
async function* pagesOf<T>(listing: Listing<T>, most: number, onCut: (last: T) => void): AsyncGenerator<T[]> {
  let last: T | undefined
  for (let passed = 0; ; passed += PAGE) {
    const left = most - passed
    const page = await listing.read(Math.min(PAGE, left + 1), last, passed)
    const kept = page.slice(0, left)
    last = kept.at(-1) ?? last
    if (kept.length > 0) yield kept
    if (page.length > left) return onCut(last as T)
    if (page.length < PAGE) return
  }
}
