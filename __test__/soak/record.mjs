// What a workload's handlers have finished, in one file that all processes append to, and so in the order of time.
import { openSync, readFileSync, statSync, writeSync } from 'node:fs'
import { join } from 'node:path'

const FIELDS = 4

export class Record {
  #path
  #file

  constructor(dir, name) {
    this.#path = join(dir, `handled-${name}`)
    this.#file = openSync(this.#path, 'a')
  }

  /** Written at once, since the process may be killed in the next moment. */
  write(entries) {
    const numbers = entries.flatMap(({ id, message, dueAt = 0 }) => [message.n, ...id.split('-'), dueAt])
    writeSync(this.#file, Float64Array.from(numbers))
  }

  /** For a job, which has no entry's id. */
  writeNumber(n) {
    this.write([{ id: '0-0', message: { n } }])
  }

  get count() {
    return statSync(this.#path).size / (FIELDS * Float64Array.BYTES_PER_ELEMENT)
  }

  /** A row for each time that an entry was handled. `time` and `sequence` are the halves of its id. */
  read() {
    const numbers = new Float64Array(new Uint8Array(readFileSync(this.#path)).buffer)
    return Array.from({ length: numbers.length / FIELDS }, (_, at) => {
      const [n, time, sequence, dueAt] = numbers.subarray(at * FIELDS, (at + 1) * FIELDS)
      return { n, time, sequence, dueAt }
    })
  }
}

export const compareIds = (a, b) => a.time - b.time || a.sequence - b.sequence

/** The values of `field` that were handled under more than one id. */
export function storedTwice(rows, field) {
  const first = new Map()
  for (const row of rows) if (!first.has(row[field])) first.set(row[field], row)
  return [...new Set(rows.filter((row) => compareIds(row, first.get(row[field])) !== 0).map((row) => row[field]))]
}

/** Which of `added` were neither handled nor buried, and which were buried although their handler can succeed. */
export function missing(added, { rows, letters }, alwaysFails = () => false) {
  const ended = new Set([...rows.map(({ n }) => n), ...letters.map(({ message }) => message.n)])
  const failed = letters.filter(({ error }) => error !== 'stalled').map(({ message }) => message.n)
  return { lost: added.filter((n) => !ended.has(n)), 'wrongly buried': failed.filter((n) => !alwaysFails(n)) }
}
