// Reads JSON Lines as rows, and remembers the line of each row that an import has not yet dealt with.

/** Room for the largest body and `data`, with every character escaped. */
const MAX_LINE_BYTES = 1024 * 1024
const NEWLINE = 0x0a

const LONG_DIGITS = /\d{16}/
/** A string, or an integer that a double may not hold. */
const STRING_OR_LONG_INTEGER = /"(?:[^"\\]|\\.)*"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g

export class LineReader {
  bytesRead = 0
  readonly #source: AsyncIterable<Buffer>
  /** It also drops a byte-order mark. */
  readonly #decoder = new TextDecoder('utf-8', { fatal: true })
  #lineNumber = 1
  #rowsForgotten = 0
  readonly #linesOfRows: number[] = []

  constructor(source: AsyncIterable<Buffer>) {
    this.#source = source
  }

  async *rows(): AsyncGenerator<unknown> {
    let unfinished: Buffer = Buffer.alloc(0)
    for await (const chunk of this.#source) {
      this.bytesRead += chunk.length
      const bytes = Buffer.concat([unfinished, chunk])
      let start = 0
      for (let end = bytes.indexOf(NEWLINE); end >= 0; start = end + 1, end = bytes.indexOf(NEWLINE, start)) {
        const row = this.#read(bytes.subarray(start, end))
        if (row !== undefined) yield row
      }
      unfinished = this.#withinLimit(bytes.subarray(start))
    }
    const last = this.#read(unfinished)
    if (last !== undefined) yield last
  }

  /** `row` counts from 1. */
  lineOf(row: number): number | undefined {
    return this.#linesOfRows[row - 1 - this.#rowsForgotten]
  }

  /** Nobody will ask for the line of the first `count` rows. */
  forget(count: number): void {
    this.#linesOfRows.splice(0, count - this.#rowsForgotten)
    this.#rowsForgotten = count
  }

  /** `undefined` for a blank line. */
  #read(line: Buffer): unknown {
    const text = this.#decode(this.#withinLimit(line)).trim()
    const row = text === '' ? undefined : this.#parse(text)
    if (row !== undefined) this.#linesOfRows.push(this.#lineNumber)
    this.#lineNumber++
    return row
  }

  #withinLimit(line: Buffer): Buffer {
    if (line.length <= MAX_LINE_BYTES) return line
    throw this.#refusal('It is longer than 1 MiB, which no row is. Put each row on a line of its own.')
  }

  #decode(line: Buffer): string {
    try {
      return this.#decoder.decode(line)
    } catch {
      throw this.#refusal('It is not UTF-8. Save the file in that encoding.')
    }
  }

  #parse(text: string): unknown {
    const row = this.#parseJson(text)
    if (!LONG_DIGITS.test(text) || typeof row !== 'object' || row === null) return row
    // Databases write 64-bit numbers, which `JSON.parse` rounds. An id takes its digits from the text.
    const exact = JSON.parse(text.replace(STRING_OR_LONG_INTEGER, (found) => (found[0] === '"' ? found : `"${found}"`)))
    if (!('data' in row)) return exact
    const rounded = firstRounded(row.data, exact.data)
    if (rounded === undefined) return { ...exact, data: row.data }
    throw this.#refusal(`data has the number ${rounded.slice(0, 40)}, which JavaScript would round. Put it in quotes.`)
  }

  #parseJson(text: string): unknown {
    try {
      return JSON.parse(text)
    } catch (error) {
      throw this.#refusal(
        `It is not JSON. Put one whole row on each line, ended by LF or CRLF. ${(error as Error).message}`,
      )
    }
  }

  #refusal(cause: string): Error {
    return new Error(`Line ${this.#lineNumber}: ${cause}`)
  }
}

/** `exact` is the same value, with its long integers as their digits. */
function firstRounded(value: unknown, exact: unknown): string | undefined {
  const pairs = [[value, exact]]
  for (const [parsed, digits] of pairs) {
    if (typeof parsed === 'number' && typeof digits === 'string' && String(parsed) !== digits) return digits
    if (typeof parsed !== 'object' || parsed === null) continue
    for (const [name, inner] of Object.entries(parsed)) pairs.push([inner, (digits as Record<string, unknown>)[name]])
  }
  return undefined
}
