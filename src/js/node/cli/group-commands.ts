// The commands that look into one group, and move its entries.
import type { EntryExplanation, Group, GroupPage } from 'feedwire'
import { printable } from '../../core/printable.js'
import { type Command, type Context, checkEntryIds, groupName } from './context.js'
import { type Listing, printListings } from './listing.js'
import { account, counted, print, timeOf, toJson } from './output.js'
import { readPosition } from './values.js'

const STATES = ['running', 'retrying', 'held', 'dead'] as const

const REASONS = {
  paused: 'the group is paused. Run feedwire resume',
  rate_limit: 'its rate limit is used up',
  concurrency: 'every handler that may run is running',
  order: 'an earlier entry of its key is unfinished',
  no_consumer: 'no consumer is alive to run it',
}

const ENDS: Partial<Record<EntryExplanation['state'], string>> = {
  skipped: 'it was purged, removed or passed over, and has not succeeded',
  unknown: 'the group has finished with it, and no longer knows whether it succeeded',
}

export const GROUP_COMMANDS: [string, Command][] = [
  ['list', { flags: ['group', 'state', 'limit', 'after'], check: checkEntryIds, run: list }],
  ['explain', { flags: ['group'], takes: { one: "an entry's id" }, check: checkEntryIds, run: explain }],
  ['retry', { flags: ['group'], takes: 'ids', check: checkEntryIds, run: retry }],
  ['pause', { flags: ['group'], run: (context) => setPaused(context, true) }],
  ['resume', { flags: ['group'], run: (context) => setPaused(context, false) }],
  [
    'seek',
    {
      flags: ['group', 'yes'],
      takes: { one: 'an id, a time, 0 or $' },
      check: ([to]) => readPosition(to as string),
      harm: () => 'This would skip entries, or run them again. Add --yes.',
      run: seek,
    },
  ],
  [
    'destroy',
    {
      flags: ['group', 'yes'],
      harm: () => 'This would delete the group, with its retries and dead letters, for good. Add --yes.',
      run: destroy,
    },
  ],
]

async function groupOf(context: Context): Promise<Group> {
  return context.client.group(context.stream, await groupName(context))
}

async function list(context: Context): Promise<void> {
  const { flags } = context
  const group = await groupOf(context)
  const states = flags.state === undefined ? STATES : [flags.state.trim().toLowerCase() as GroupPage['state']]
  const listings = states.map(
    (state): Listing<EntryExplanation> => ({
      read: async (limit, last) =>
        (await group.list({ state, limit, after: last?.id ?? flags.after })).map((entry) => ({ state, ...entry })),
      resume: ({ id }) => `--state ${state} --after ${id}`,
    }),
  )
  await printListings(context, listings, {
    columns: ['ID', 'STATE', 'ATTEMPTS', 'TIME', 'CONSUMER', 'ERROR', 'MESSAGE'],
    row: ({ id, state, attempts = 0, startedAt, dueAt, failedAt, consumer, reason, error, message }) => [
      id,
      reason ? `${state} (${reason})` : state,
      attempts,
      timeOf(startedAt ?? dueAt ?? failedAt),
      consumer ?? '',
      error?.message ?? '',
      toJson(message ?? null),
    ],
    none: `No entry is ${flags.state ?? 'running, retrying, held or dead'}.`,
    tableLimit: 100,
  })
}

async function explain(context: Context): Promise<void> {
  const group = await groupOf(context)
  const entry = await group.explain(context.ids[0] as string)
  if (context.flags.json) await print(toJson(entry))
  else await print([entry, ...(entry.behind ? [await group.explain(entry.behind)] : [])].map(describe).join('\n\n'))
  if (entry.state === 'missing') process.exitCode = 1
}

function describe(entry: EntryExplanation): string {
  const { id, state, reason, behind, attempts, consumer, error, headers, message } = entry
  const facts = {
    behind,
    attempts,
    consumer,
    added: timeOf(entry.addedAt),
    started: timeOf(entry.startedAt),
    due: timeOf(entry.dueAt),
    failed: timeOf(entry.failedAt),
    headers: headers && toJson(headers),
    message: message && toJson(message),
  }
  const why = reason ? REASONS[reason] : ENDS[state]
  return account(`${id} is ${state}${why ? `: ${why}` : ''}.`, facts, error)
}

async function retry(context: Context): Promise<void> {
  const ids = [...new Set(context.ids)]
  const group = await groupOf(context)
  const retried = await (ids.length > 0 ? group.retryNow(ids) : group.retryNow())
  await print(context.flags.json ? toJson({ retried }) : `${counted(retried, 'retry', 'retries')} made due.`)
  if (retried < ids.length) {
    throw new Error(
      `${ids.length - retried} of the given ids matched no waiting retry. For a dead letter, use dead replay.`,
    )
  }
}

async function setPaused(context: Context, isPaused: boolean): Promise<void> {
  const group = await groupOf(context)
  await (isPaused ? group.pause() : group.resume())
  await report(context, group, { isPaused }, isPaused ? 'is paused' : 'is running')
}

async function seek(context: Context): Promise<void> {
  const [group, to] = [await groupOf(context), context.ids[0] as string]
  const position = readPosition(to)
  await group.seek(position)
  const where = position instanceof Date ? position.toISOString() : position
  await report(context, group, { to }, `now reads on from ${where}`)
}

async function destroy(context: Context): Promise<void> {
  const group = await groupOf(context)
  await report(context, group, { destroyed: await group.destroy() }, 'is destroyed')
}

function report({ flags }: Context, { name }: Group, outcome: object, words: string): Promise<void> {
  return print(flags.json ? toJson({ group: name, ...outcome }) : printable(`The group ${name} ${words}.`))
}
