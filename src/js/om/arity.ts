import { FeedwireError } from 'feedwire'
import { isIndexAndArray } from '../core/extra-arguments.js'

/** The most arguments that each method takes. */
type Arities<T> = { [Method in keyof T]?: number }

type Method = (this: unknown, ...args: unknown[]) => unknown

/** An argument past the last would be ignored, though its caller expects it to do something. */
export function checkArity(name: string, args: readonly unknown[], max: number): void {
  if (args.length <= max) return
  const extra = args.slice(max)
  if (extra.every((argument) => argument === undefined) || isIndexAndArray(extra)) return
  const takes = ['no arguments', 'one argument', 'two arguments', 'three arguments'][max]
  throw new FeedwireError('invalid_option', `${name} takes ${takes}, and was given ${args.length}. Remove the rest.`)
}

/** Has methods refuse extra arguments: the `sync` ones throw, and the `async` ones reject. */
export function limitArguments<T extends object>(
  prototype: T,
  arities: { sync?: Arities<T>; async?: Arities<T> },
): void {
  const methods = prototype as Record<string, Method>
  for (const kind of ['sync', 'async'] as const) {
    for (const [name, max] of Object.entries(arities[kind] ?? {}) as [string, number][]) {
      const method = methods[name] as Method
      methods[name] = function (...args) {
        try {
          checkArity(name, args, max)
        } catch (error) {
          if (kind === 'sync') throw error
          return Promise.reject(error)
        }
        return method.apply(this, args)
      }
    }
  }
}
