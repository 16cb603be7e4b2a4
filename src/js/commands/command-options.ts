// node-redis 4's way to give a blocking command a connection of its own, which here it always has.

import { FeedwireError } from '../core/errors.js'
import { checkOptions } from './arguments.js'
import type { CommandRow, Form } from './row.js'

export class CommandOptions {
  // Private, so that no other object has this type.
  readonly #isMarked = true

  /** @internal */
  static isOne(value: unknown): boolean {
    return typeof value === 'object' && value !== null && #isMarked in value
  }
}

/** Accepted before the arguments of a blocking command, as in node-redis 4. */
export function commandOptions(options: { isolated?: true | undefined }): CommandOptions {
  checkOptions(options, 'isolated')
  if ((options?.isolated ?? true) !== true) {
    throw new FeedwireError('unsupported', 'A blocking command always has a connection of its own. Leave isolated out.')
  }
  return new CommandOptions()
}

export interface BlockingForm<Args extends unknown[], Reply> extends Form<Args, Reply> {
  readonly blocks: true
}

/** Lets a command take `commandOptions` first. */
export function blocking<Args extends unknown[], Reply>(
  row: CommandRow<Form<Args, Reply>>,
): CommandRow<BlockingForm<Args, Reply>> {
  const encode = (...args: unknown[]) => row.encode(...(CommandOptions.isOne(args[0]) ? args.slice(1) : args))
  return { encode, decode: row.decode, flags: row.flags }
}
