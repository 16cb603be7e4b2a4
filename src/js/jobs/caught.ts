import { errorText } from './records.js'

/** The value of a step whose work threw. With `isRetried` its error went on to end an attempt, so it runs again. */
export interface Caught {
  error: object
  isRetried?: boolean
}

const MAX_FIELD = 4096

/** Keeps what a `catch` may branch on: the name, the message, the code and small plain fields. */
export function caughtOf(thrown: unknown): Caught {
  const error = JSON.parse(errorText(thrown))
  for (const name of typeof thrown === 'object' ? Object.keys(thrown ?? {}).slice(0, 64) : []) {
    try {
      const json = JSON.stringify((thrown as Record<string, unknown>)[name])
      if (json.length <= MAX_FIELD) error[name] = JSON.parse(json)
    } catch {
      // The field is not plain data.
    }
  }
  return { error }
}
