// Refuses the arguments and options that a command would otherwise leave out, or take for something else.

import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import { isBytes } from '../core/packed.js'

/** Whether the array at `at` stands where the command takes a list. Anywhere else, it would become further words. */
export type ArrayRule = (args: readonly unknown[], at: number) => boolean

export const noArrays: ArrayRule = () => false

/** All arguments from `start` on are of one kind, such as keys or members. */
export function listFrom(start: number): ArrayRule {
  return (_, at) => at >= start
}

/** One array may hold all the words from `start` on. */
export function restAt(start: number): ArrayRule {
  return (args, at) => at === start && args.length === start + 1
}

export function isKeyword(arg: unknown, pattern: RegExp): boolean {
  return typeof arg === 'string' && pattern.test(arg)
}

/** Appends the arguments, and the elements of each array that the rule allows. */
export function withArguments(words: unknown[], args: readonly unknown[], allows: ArrayRule): unknown[] {
  for (let at = 0; at < args.length; at++) {
    const arg = args[at]
    // `packCommand` refuses an array that is left whole.
    if (Array.isArray(arg) && allows(args, at)) for (const element of arg) words.push(element)
    else words.push(arg)
  }
  return words
}

/** Refuses any argument after the first `count`. */
export function checkCount(command: unknown, args: readonly unknown[], count: number): void {
  if (args.length > count) refuseExtra(`${command} with ${count} at most, and no callback`, args.slice(count))
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isBytes(value)
}

/** Refuses a misspelt option, which would otherwise be left out: a SCAN without its MATCH gives every key. */
export function checkOptions<Options extends object>(options: Options | undefined, ...names: (keyof Options)[]): void {
  if (options === undefined || options === null) return
  // A Date, a Map or a promise has no properties, and would pass for no options.
  if (Object.prototype.toString.call(options) !== '[object Object]') {
    throw new FeedwireError('invalid_option', `Give the options as { ${names.join(', ')} }.`)
  }
  for (const name of Object.keys(options) as (keyof Options & string)[]) {
    if (names.includes(name) || options[name] === undefined) continue
    const message = `There is no option ${JSON.stringify(name.slice(0, 40))} here. The options are: ${names.join(', ')}.`
    throw new FeedwireError('invalid_option', message)
  }
}

/** The words of an option that has two forms, of which only one may be given. */
export function oneForm(words: unknown[], others: unknown[]): unknown[] {
  if (words.length === 0) return others
  if (others.length === 0) return words
  const message = `The options ask for both ${String(words[0])} and ${String(others[0])}. Give only one of them.`
  throw new FeedwireError('invalid_option', message)
}
