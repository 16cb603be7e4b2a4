import { FeedwireError } from './errors.js'

/** What `forEach` and `map` pass after the item, when a bound method is their callback. */
export type IndexAndArray = [index: number, array: readonly unknown[]]

export function isIndexAndArray(args: readonly unknown[]): args is IndexAndArray {
  return args.length === 2 && typeof args[0] === 'number' && Array.isArray(args[1])
}

/** Refuses what follows a call's last parameter, which would otherwise be ignored. `usage` shows the right call. */
export function refuseExtra(usage: string, extra: readonly unknown[]): void {
  if (extra.every((argument) => argument === undefined) || isIndexAndArray(extra)) return
  throw new FeedwireError('invalid_option', `There are too many arguments. The call is ${usage}.`)
}
