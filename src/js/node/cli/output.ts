import { once } from 'node:events'
import type { StoredError } from 'feedwire'
import { printable } from '../../core/printable.js'

/** One line of JSON, in which bytes are `{ "base64": "..." }`. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value, function (this: Record<string, unknown>, key, replaced) {
    const original = this[key]
    return original instanceof Uint8Array ? { base64: Buffer.from(original).toString('base64') } : replaced
  })
  return printable(json)
}

/** Columns that hold a number, or a lower bound such as `5000+`, are aligned to the right. */
export function table(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const lines = [head, ...rows].map((row) => row.map((cell) => printable(String(cell))))
  const columns = head.map((_, column) => ({
    width: lines.reduce((widest, line) => Math.max(widest, line[column]?.length ?? 0), 0),
    isNumeric: rows.some((row) => typeof row[column] === 'number' || /^\d+\+$/.test(`${row[column]}`)),
  }))
  const align = (cell: string, column: number): string => {
    const { width = 0, isNumeric = false } = columns[column] ?? {}
    return isNumeric ? cell.padStart(width) : cell.padEnd(Math.min(width, 60))
  }
  return lines.map((line) => line.map(align).join('  ').trimEnd()).join('\n')
}

/** A headline, then each fact that has a value, and then an error with its stack. */
export function account(
  headline: string,
  facts: Record<string, string | number | undefined>,
  error?: StoredError,
): string {
  const all = { ...facts, error: error && `${error.name}: ${error.message}`, cause: error?.cause }
  const lines = Object.entries(all).flatMap(([name, value = '']) =>
    value === '' ? [] : `  ${name.padEnd(9)} ${value}`,
  )
  const frames = error?.stack?.split('\n').filter((line) => /^\s+at /.test(line)) ?? []
  return [headline, ...lines, ...frames].map(printable).join('\n')
}

/** Waits for a slow reader, so that a long listing never piles up in memory. */
export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain')
}

export function print(line: string): Promise<void> {
  return write(`${line}\n`)
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`
}

export function timeOf(epochMs: number | undefined): string {
  return epochMs === undefined ? '' : new Date(epochMs).toISOString()
}

/** In its largest unit, to one decimal. */
export function ageOf(ms: number): string {
  const [unit, size] = Object.entries({ d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 }).find(
    ([, size]) => ms >= size,
  ) ?? ['ms', 1]
  return `${Number((ms / size).toFixed(1))}${unit}`
}
