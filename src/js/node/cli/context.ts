// What a command is, and how it finds the stream and the group that it was given.
import type { RedisClient } from 'feedwire'
import { checkEntryId } from './values.js'

export interface Flags {
  url?: string
  cluster?: boolean
  prefix?: string
  json?: boolean
  help?: boolean
  group?: string
  queue?: string
  name?: string
  state?: string
  from?: string
  after?: string
  offset?: string
  limit?: string
  watch?: boolean
  yes?: boolean
}

export interface Context {
  client: RedisClient
  stream: string
  /** The arguments after the stream, or all of them if the command takes no stream. */
  ids: string[]
  limit: number | undefined
  flags: Flags
}

export interface Command {
  /** Beyond those that all commands take. */
  flags: readonly (keyof Flags)[]
  /** What follows its name. Default: one stream. `operands` come with no stream, as `<required>` or `[optional]`. */
  takes?: 'nothing' | 'ids' | { one: string } | { operands: readonly string[] }
  /** Throws a `UsageError` for a value that it cannot take. */
  check?(ids: readonly string[], flags: Flags): void
  /** What it would do for good, if it needs `--yes` with these ids. */
  harm?(ids: readonly string[]): string | false
  run(context: Context): Promise<void>
}

/** The check of a command whose arguments, `--after` and `--from` are entries' ids. */
export function checkEntryIds(ids: readonly string[], { after, from }: Flags): void {
  for (const id of [...ids, after, from]) if (id !== undefined) checkEntryId(id)
}

/** Dead letters outlive their stream and their group, so a group that has some is taken on its name alone. */
export async function groupName(context: Context): Promise<string> {
  const { client, stream, flags } = context
  if (flags.group !== undefined && (await client.deadLetters(stream, flags.group).count()) > 0) return flags.group
  await requireStream(context)
  const names = (await client.streamStats(stream)).groups.map(({ name }) => name)
  const group = flags.group ?? (names.length === 1 ? names[0] : undefined)
  if (group !== undefined && names.includes(group)) return group
  throw new Error(names.length > 0 ? `Give --group, as one of: ${names.join(', ')}.` : `"${stream}" has no groups.`)
}

export async function requireStream(context: Context): Promise<void> {
  const { client, stream } = context
  if (await client.streamExists(stream)) return
  throw new Error(`There is no stream "${stream}" at ${client.address}.${prefixHint(context)}`)
}

export function prefixHint({ flags }: Context): string {
  return flags.prefix === undefined ? ' If the application sets keyPrefix, give --prefix.' : ''
}
