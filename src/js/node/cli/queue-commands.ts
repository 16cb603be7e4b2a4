// The commands about whole queues of jobs.
import type { JobQueue, JobState } from 'feedwire'
import { printable } from '../../core/printable.js'
import type { AnyStatus } from '../job-words.js'
import type { Command, Context } from './context.js'
import { findQueue } from './job-lookup.js'
import { type Listing, printListings } from './listing.js'
import { counted, print, table, timeOf, toJson } from './output.js'
import { readCount, UsageError } from './values.js'

const STATES = [
  'running',
  'waiting',
  'delayed',
  'retrying',
  'sleeping',
  'completed',
  'failed',
  'cancelled',
  'expired',
] as const satisfies JobState[]

/** A dead letter is a job whose `onFailure` or undo ran out of retries. */
const LISTS = [...STATES, 'dead'] as const
type ListName = (typeof LISTS)[number]

export const QUEUE_COMMANDS: [string, Command][] = [
  ['queues', { flags: [], takes: 'nothing', run: queues }],
  ['job stats', { flags: ['queue'], takes: 'nothing', run: stats }],
  [
    'job list',
    {
      flags: ['queue', 'state', 'limit', 'offset'],
      takes: 'nothing',
      check: (_ids, { state, offset }) => [listsFor(state), readCount('offset', offset, 0)],
      run: list,
    },
  ],
  ['job pause', { flags: ['queue'], takes: 'nothing', run: (context) => setPaused(context, true) }],
  ['job resume', { flags: ['queue'], takes: 'nothing', run: (context) => setPaused(context, false) }],
]

async function queues({ client, flags }: Context): Promise<void> {
  const names = await client.queues()
  if (flags.json) return print(toJson(names))
  await print(names.length > 0 ? names.map(printable).join('\n') : `No queues at ${client.address}.`)
}

async function stats(context: Context): Promise<void> {
  const queue = await findQueue(context)
  const stats = await queue.stats()
  if (context.flags.json) return print(toJson(stats))
  const head = `${printable(queue.name)}: ${counted(stats.workers, 'worker')}${stats.isPaused ? ', paused' : ''}`
  const rows = stats.kinds.map(({ name, counts, deadLetters }) => [
    name,
    ...STATES.map((state) => counts[state]),
    deadLetters,
  ])
  const columns = ['name', ...LISTS].map((name) => name.toUpperCase())
  await print(rows.length === 0 ? head : `${head}\n\n${table(columns, rows)}`)
}

function listsFor(state: string | undefined): readonly ListName[] {
  if (state === undefined) return STATES
  const named = LISTS.filter((name) => name === state.trim().toLowerCase())
  if (named.length > 0) return named
  throw new UsageError(`--state must be one of: ${LISTS.join(', ')}.`)
}

function listingOf(queue: JobQueue, state: ListName, start: number): Listing<AnyStatus> {
  return {
    read: (limit, _last, passed) => {
      const page = { limit, offset: start + passed }
      return state === 'dead' ? queue.deadLetters(page) : queue.list({ state, ...page })
    },
    resume: (_last, passed) => `--state ${state} --offset ${start + passed}`,
  }
}

async function list(context: Context): Promise<void> {
  const { state, offset } = context.flags
  const queue = await findQueue(context)
  const listings = listsFor(state).map((name) => listingOf(queue, name, readCount('offset', offset, 0) ?? 0))
  await printListings(context, listings, {
    columns: ['ID', 'NAME', 'STATE', 'TENANT', 'PRIORITY', 'ATTEMPTS', 'TIME', 'ERROR'],
    row: ({ id, name, state, reason, tenant, priority, attempts, addedAt, dueAt, startedAt, endedAt, error }) => [
      id,
      name,
      reason ? `${state} (${reason})` : state,
      tenant ?? '',
      priority,
      attempts,
      timeOf(endedAt ?? (state === 'running' ? startedAt : dueAt) ?? addedAt),
      error?.message ?? '',
    ],
    none: 'No jobs.',
    tableLimit: 100,
  })
}

async function setPaused(context: Context, isPaused: boolean): Promise<void> {
  const queue = await findQueue(context)
  await (isPaused ? queue.pause() : queue.resume())
  const words = printable(`The queue ${queue.name} is ${isPaused ? 'paused' : 'running'}.`)
  await print(context.flags.json ? toJson({ queue: queue.name, isPaused }) : words)
}
