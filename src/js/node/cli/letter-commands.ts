// The commands about dead letters.
import type { DeadLetter } from 'feedwire'
import { type Command, type Context, checkEntryIds, groupName } from './context.js'
import { type Listing, printListings } from './listing.js'
import { counted, print, timeOf, toJson } from './output.js'

export const LETTER_COMMANDS: [string, Command][] = [
  ['dead list', { flags: ['group', 'limit', 'after'], check: checkEntryIds, run: list }],
  [
    'dead replay',
    { flags: ['group'], takes: 'ids', check: checkEntryIds, run: (context) => clear(context, 'replay', 'replayed') },
  ],
  [
    'dead purge',
    {
      flags: ['group', 'yes'],
      takes: 'ids',
      check: checkEntryIds,
      harm: (ids) => ids.length === 0 && 'This would delete all dead letters for good. Add --yes, or give their ids.',
      run: (context) => clear(context, 'purge', 'purged'),
    },
  ],
]

async function list(context: Context): Promise<void> {
  const { client, stream, flags } = context
  const dead = client.deadLetters(stream, await groupName(context))
  const letters: Listing<DeadLetter> = {
    read: (limit, last) => dead.list({ limit, after: last?.id ?? flags.after }),
    resume: ({ id }) => `--after ${id}`,
  }
  await printListings(context, [letters], {
    columns: ['ID', 'FAILED AT', 'ATTEMPTS', 'ERROR', 'MESSAGE'],
    row: ({ id, failedAt, attempts, error, message }) => [id, timeOf(failedAt), attempts, error, toJson(message)],
    none: 'No dead letters.',
  })
}

async function clear(context: Context, action: 'replay' | 'purge', done: string): Promise<void> {
  const ids = [...new Set(context.ids)]
  const dead = context.client.deadLetters(context.stream, await groupName(context))
  const count = await (ids.length > 0 ? dead[action](ids) : dead[action]())
  await print(context.flags.json ? toJson({ [done]: count }) : `${counted(count, 'dead letter')} ${done}.`)
  if (count < ids.length) throw new Error(`${ids.length - count} of the given ids matched no dead letter.`)
}
