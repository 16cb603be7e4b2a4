import { platform } from '#platform'
import { describeThrown, FeedwireError } from './errors.js'
import { printable } from './printable.js'

/** `console`, pino, winston and the like. Each method is given one line of text. */
export interface Logger {
  warn(message: string): unknown
  error(message: string): unknown
}

/** What a line is about, such as `{ stream, id }`. */
export type Details = Record<string, string | number | undefined>

const QUIET_MS = 60_000
/** Lines hold users' text, so there is no end to the different ones. */
const MAX_REMEMBERED = 1000

/**
 * Where a client says what has no caller to be thrown to. A logger gets every line, but not the same one twice in a
 * minute. With none, a line that no listener has heard becomes a process warning, at most one of a kind in a minute.
 */
export class Log {
  readonly #logger: Logger | false | undefined
  /** When each line was last logged or, with no logger, when each kind was. */
  readonly #saidAt = new Map<string, number>()
  readonly #warned = new Set<string>()

  constructor(logger?: unknown) {
    if (logger !== undefined && logger !== null && logger !== false && !isLogger(logger)) {
      const message = 'logger must be false, or have the methods warn and error, as console and pino do.'
      throw new FeedwireError('invalid_option', message)
    }
    this.#logger = logger ?? undefined
  }

  /** Something failed in the background. `isHeard` says that a listener was told. */
  failure(kind: string, error: unknown, details?: Details, isHeard = false): void {
    if (isHeard && !this.#logger) return
    this.#say('error', kind, lineOf(kind, describeThrown(error), details))
  }

  /** Something was accepted that may not do what was meant. It is said once. */
  warn(kind: string, message: string, details?: Details): void {
    const line = lineOf(kind, message, details)
    if (this.#warned.has(line) || !this.#say('warn', kind, line)) return
    forgetOldest(this.#warned.add(line))
  }

  #say(level: keyof Logger, kind: string, line: string): boolean {
    if (this.#logger === false) return true
    const subject = this.#logger ? line : kind
    const now = Date.now()
    if (Math.abs(now - (this.#saidAt.get(subject) ?? Number.NEGATIVE_INFINITY)) < QUIET_MS) return false
    forgetOldest(this.#saidAt.set(subject, now))
    try {
      if (this.#logger) this.#logger[level](`feedwire ${line}`)
      else platform.warn(Object.assign(new Error(line), { name: 'FeedwireWarning' }))
    } catch (error) {
      platform.warn(error)
    }
    return true
  }
}

function isLogger(given: unknown): given is Logger {
  return typeof (given as Logger).warn === 'function' && typeof (given as Logger).error === 'function'
}

function lineOf(kind: string, message: string, details: Details = {}): string {
  const facts = Object.entries(details).flatMap(([name, value]) =>
    value === undefined ? [] : `${name} ${JSON.stringify(value)}`,
  )
  return printable(`${kind}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}: ${message}`)
}

function forgetOldest(remembered: Map<string, unknown> | Set<string>): void {
  if (remembered.size > MAX_REMEMBERED) remembered.delete(remembered.keys().next().value as string)
}
