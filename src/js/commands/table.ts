// Joins the families of commands into one table, from which clients and batches get their methods.
//
// A family has up to three sets of rows. A row in `both` has node-redis's name, such as `hGet`, and also gives
// ioredis's, `hget`. Where the peers' arguments or replies differ, each has a row in its own set.
// Every ioredis name has a twin that gives bytes, `hgetBuffer`.

import { checkCount } from './arguments.js'
import { WANTS_BYTES, WHOLE_KEYS } from './codec.js'
import * as hashes from './families/hashes.js'
import * as keys from './families/keys.js'
import * as lists from './families/lists.js'
import * as scans from './families/scans.js'
import * as scripts from './families/scripts.js'
import * as server from './families/server.js'
import * as sets from './families/sets.js'
import * as sortedSets from './families/sorted-sets.js'
import * as streams from './families/streams.js'
import * as strings from './families/strings.js'
import type { ChainedMethod, FormsInBytes, FormsOf, Method } from './methods.js'
import type { CommandRow } from './row.js'

const BOTH = {
  ...hashes.both,
  ...keys.both,
  ...lists.both,
  ...scans.both,
  ...scripts.both,
  ...server.both,
  ...sets.both,
  ...sortedSets.both,
  ...streams.both,
  ...strings.both,
}
const NODE_REDIS = {
  ...hashes.nodeRedis,
  ...keys.nodeRedis,
  ...lists.nodeRedis,
  ...scans.nodeRedis,
  ...scripts.nodeRedis,
  ...sets.nodeRedis,
  ...sortedSets.nodeRedis,
  ...streams.nodeRedis,
  ...strings.nodeRedis,
}
const IOREDIS = {
  ...hashes.ioredis,
  ...lists.ioredis,
  ...scans.ioredis,
  ...scripts.ioredis,
  ...sortedSets.ioredis,
  ...streams.ioredis,
  ...strings.ioredis,
}

export type NodeRedisRows = typeof BOTH & typeof NODE_REDIS
export type IoredisRows = { [Name in keyof typeof BOTH as Lowercase<Name>]: (typeof BOTH)[Name] } & typeof IOREDIS

/** Each method's name, with the ways to call it. Of a name in both spellings, node-redis's row takes both forms. */
export type CommandForms = { [Name in keyof NodeRedisRows]: FormsOf<NodeRedisRows[Name]> } & {
  [Name in Exclude<keyof IoredisRows, keyof NodeRedisRows>]: FormsOf<IoredisRows[Name]>
} & { [Name in keyof IoredisRows as `${Name}Buffer`]: FormsInBytes<FormsOf<IoredisRows[Name]>> }

export type CommandMethods = { [Name in keyof CommandForms]: Method<CommandForms[Name]> }
export type ChainedMethods<Batch> = { [Name in keyof CommandForms]: ChainedMethod<CommandForms[Name], Batch> }

export function inBytes(row: CommandRow): CommandRow {
  return { ...row, flags: row.flags | WANTS_BYTES }
}

export const TABLE: ReadonlyMap<string, CommandRow> = new Map<string, CommandRow>([
  ...Object.entries({ ...BOTH, ...IOREDIS }).flatMap(([name, row]): [string, CommandRow][] => [
    [name.toLowerCase(), row],
    [`${name.toLowerCase()}Buffer`, inBytes(row)],
  ]),
  ...Object.entries({ ...BOTH, ...NODE_REDIS }),
])

/** The row of `sendCommand`, whose keys get no prefix. */
export const RAW: CommandRow = {
  encode(...args) {
    checkCount('sendCommand', args, 1)
    const [words] = args
    if (Array.isArray(words)) return [...words]
    throw new TypeError("expected an array, such as ['INCR', 'visits'].")
  },
  decode: undefined,
  flags: WHOLE_KEYS,
}

/** Gives an object a method for each row, not enumerable, as a class's own methods are. */
export function defineCommands<Instance>(
  target: Instance,
  rows: ReadonlyMap<string, CommandRow>,
  methodFor: (row: CommandRow) => (this: Instance, ...args: unknown[]) => unknown,
): void {
  for (const [name, row] of rows) {
    const method = Object.defineProperty(methodFor(row), 'name', { value: name })
    Object.defineProperty(target, name, { value: method, writable: true, configurable: true })
  }
}
