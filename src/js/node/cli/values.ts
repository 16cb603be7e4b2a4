// Numbers, ids and times as an operator types them. What could mean two things is refused.

export class UsageError extends Error {}

const DIGITS = /^\d+$/
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i

export function readCount(option: string, text: string | undefined, min: number): number | undefined {
  if (text === undefined) return undefined
  const count = DIGITS.test(text.trim()) ? Number(text) : -1
  if (count >= min && Number.isSafeInteger(count)) return count
  throw new UsageError(`--${option} must be a whole number from ${min}, in digits alone, not "${text}".`)
}

export function readJson(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text)
  } catch {
    throw new UsageError(`The data must be JSON, such as '{"by":"post"}' or '"post"'.`)
  }
}

/** Redis would take a bare number for an id, but it may as well be a count, a year, or a time in seconds. */
export function checkEntryId(text: string, otherwise = ''): void {
  if (!DIGITS.test(text.trim()) || text.trim() === '0') return
  throw new UsageError(`${text} is ambiguous. Give an entry's whole id, such as 1767225600000-0${otherwise}.`)
}

/** Where `seek` goes: an id, `0` or `$` as it is, and a time as a date. A day by itself begins in UTC. */
export function readPosition(text: string): string | Date {
  checkEntryId(text, ', or a time, such as 2026-01-01T00:00Z')
  const [, day, time, zone] = text.trim().match(ISO_TIME) ?? []
  if (day === undefined) {
    if (/^(\d+-\d+|0|\$)$/.test(text.trim()) && !/^\d{4}-\d\d$/.test(text.trim())) return text.trim()
    throw new UsageError(`"${text}" is not an entry's id, 0, $, or a time such as 2026-01-01T00:00Z.`)
  }
  // Without a zone, the time would depend on the machine.
  if (time && !zone) throw new UsageError(`Give the time a zone, as in ${day}T${time}Z.`)
  const date = new Date(time ? `${day}T${time}${zone?.toUpperCase()}` : day)
  // JavaScript takes 30 February for a day in March.
  if (Number.isNaN(Number(date)) || !new Date(day).toISOString().startsWith(day)) {
    throw new UsageError(`There is no such time as ${text}.`)
  }
  return date
}
