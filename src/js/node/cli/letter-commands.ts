// The commands about dead letters.
import type { DeadLetter } from 'feedwire'
import { type Command, type Context, gather, groupName } from './context.js'
import { counted, print, table, timeOf, toJson } from './output.js'

export const LETTER_COMMANDS: [string, Command][] = [
  ['dead list', { flags: ['group', 'limit', 'after'], run: list }],
  ['dead replay', { flags: ['group'], takes: 'ids', run: (context) => clear(context, 'replay', 'replayed') }],
  [
    'dead purge',
    {
      flags: ['group', 'yes'],
      takes: 'ids',
      harm: (ids) => ids.length === 0 && 'This would delete all dead letters for good. Add --yes, or give their ids.',
      run: (context) => clear(context, 'purge', 'purged'),
    },
  ],
]

async function list(context: Context): Promise<void> {
  const { client, stream, flags } = context
  const dead = client.deadLetters(stream, await groupName(context))
  const letters = await gather<DeadLetter>(context.limit, (limit, last) =>
    dead.list({ limit, after: last?.id ?? flags.after }),
  )
  if (flags.json) return print(toJson(letters))
  if (letters.length === 0) return print('No dead letters.')
  const rows = letters.map(({ id, failedAt, attempts, error, message }) => [
    id,
    timeOf(failedAt),
    attempts,
    error,
    toJson(message),
  ])
  await print(table(['ID', 'FAILED AT', 'ATTEMPTS', 'ERROR', 'MESSAGE'], rows))
}

async function clear(context: Context, action: 'replay' | 'purge', done: string): Promise<void> {
  const ids = [...new Set(context.ids)]
  const dead = context.client.deadLetters(context.stream, await groupName(context))
  const count = await (ids.length > 0 ? dead[action](ids) : dead[action]())
  await print(context.flags.json ? toJson({ [done]: count }) : `${counted(count, 'dead letter')} ${done}.`)
  if (count < ids.length) throw new Error(`${ids.length - count} of the given ids matched no dead letter.`)
}
