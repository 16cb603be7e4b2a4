// The form in which a failed attempt's error is kept with its retry or its dead letter.
import { describeThrown } from '../core/errors.js'

export interface StoredError {
  name: string
  /** Up to 1,024 characters. */
  message: string
  /** Up to 2,048 characters. */
  stack?: string
  /** The chain of causes, as text of up to 512 characters. */
  cause?: string
}

const [LONGEST_MESSAGE, LONGEST_STACK, LONGEST_CAUSE, MAX_CAUSES] = [1024, 2048, 512, 5]

/** JSON. Reading a thrown value can itself throw, and then only its text is kept. */
export function storeError(thrown: unknown): string {
  const stored: StoredError = { name: 'Error', message: describeThrown(thrown).slice(0, LONGEST_MESSAGE) }
  try {
    const { name, stack } = Object(thrown) as Error
    if (typeof name === 'string') stored.name = name.slice(0, 100)
    // A stack begins with the message, and a long one would leave no room for the frames.
    if (typeof stack === 'string')
      stored.stack = stack.replace(describeThrown(thrown), () => stored.message).slice(0, LONGEST_STACK)
    const causes = causesOf(thrown)
    if (causes.length > 0) stored.cause = causes.join('; caused by ').slice(0, LONGEST_CAUSE)
  } catch {
    // What was read so far stands.
  }
  return JSON.stringify(stored)
}

function causesOf(thrown: unknown): string[] {
  const causes: string[] = []
  for (let cause = Object(thrown).cause; cause !== undefined && causes.length < MAX_CAUSES; ) {
    // A failed connection to several addresses has an empty message, and the causes in `errors`.
    causes.push(describeThrown(Object(cause).message === '' ? (Object(cause).errors?.[0] ?? cause) : cause))
    cause = Object(cause).cause
  }
  return causes
}

/** `text` is a dead letter's own, which is all that an earlier release stored. */
export function readStoredError(json: string | null, text: string | null): StoredError | undefined {
  if (json) return JSON.parse(json)
  return text === null ? undefined : { name: 'Error', message: text }
}
