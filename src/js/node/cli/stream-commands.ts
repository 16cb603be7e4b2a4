// The commands about whole streams.
import { setTimeout as sleep } from 'node:timers/promises'
import type { StreamStats, Timer } from 'feedwire'
import { printable } from '../../core/printable.js'
import { type Command, type Context, checkEntryIds, requireStream } from './context.js'
import { type Listing, printListings } from './listing.js'
import { ageOf, counted, print, table, timeOf, toJson } from './output.js'

const WATCH_PERIOD_MS = 1000
const CLEAR_SCREEN = '\x1b[H\x1b[2J'

export const STREAM_COMMANDS: [string, Command][] = [
  ['streams', { flags: [], takes: 'nothing', run: streams }],
  ['stats', { flags: ['watch'], run: stats }],
  ['tail', { flags: ['from', 'limit'], check: checkEntryIds, run: tail }],
  ['trim', { flags: [], run: trim }],
  ['timers', { flags: ['limit', 'after'], run: timers }],
  ['schedules', { flags: [], run: schedules }],
]

async function streams({ client, flags }: Context): Promise<void> {
  const names = await client.streams()
  if (flags.json) return print(toJson(names))
  await print(names.length > 0 ? names.map(printable).join('\n') : `No streams at ${client.address}.`)
}

async function stats(context: Context): Promise<void> {
  await requireStream(context)
  if (!context.flags.watch) return print(await statsText(context))
  const signal = interruption()
  const before = process.stdout.isTTY && !context.flags.json ? CLEAR_SCREEN : ''
  while (!signal.aborted) {
    await print(before + (await statsText(context)))
    await sleep(WATCH_PERIOD_MS, undefined, { signal }).catch(() => {})
  }
}

async function statsText({ client, stream, flags }: Context): Promise<string> {
  const stats = await client.streamStats(stream)
  if (flags.json) return toJson(stats)
  const head = `${printable(stream)}: ${summaryOf(stats).join(', ')}`
  const rows = stats.groups.map((group) => [
    group.name,
    group.isLagExact ? group.lag : `${group.lag}+`,
    group.pending,
    group.retrying,
    group.dead,
    group.consumers,
    group.held,
    group.oldestAge === null ? '' : ageOf(group.oldestAge),
    group.isPaused ? 'paused' : '',
  ])
  const columns = ['GROUP', 'LAG', 'PENDING', 'RETRYING', 'DEAD', 'CONSUMERS', 'HELD', 'OLDEST', '']
  return rows.length === 0 ? head : `${head}\n\n${table(columns, rows)}`
}

function summaryOf({ length, groups, timers, overdueTimers, overdueAge, oldestAge }: StreamStats): string[] {
  return [
    counted(length, 'entry', 'entries'),
    counted(groups.length, 'group'),
    ...(oldestAge === null ? [] : [`unread for ${ageOf(oldestAge)}`]),
    ...(timers === 0 ? [] : [counted(timers, 'timer')]),
    ...(overdueAge === null
      ? []
      : [`${counted(overdueTimers, 'timer or tick', 'timers or ticks')} ${ageOf(overdueAge)} overdue`]),
  ]
}

async function tail({ client, stream, limit = Infinity, flags }: Context): Promise<void> {
  await client.connect()
  const signal = interruption()
  let count = 0
  try {
    for await (const { id, message } of client.tail(stream, { from: flags.from, signal })) {
      await print(flags.json ? toJson({ id, message }) : `${id}  ${toJson(message)}`)
      if (++count >= limit) break
    }
  } catch (error) {
    if (!signal.aborted) throw error
  }
}

async function trim(context: Context): Promise<void> {
  await requireStream(context)
  const removed = await context.client.trimAcknowledged(context.stream)
  await print(context.flags.json ? toJson({ removed }) : `${counted(removed, 'entry', 'entries')} removed.`)
}

/** Timers and schedules can wait for a stream that has no key yet, so only finding none leads to a look at that. */
async function timers(context: Context): Promise<void> {
  const { client, stream, flags } = context
  const waiting = client.timers(stream)
  if ((await waiting.count()) === 0) await requireStream(context)
  const listing: Listing<Timer> = {
    read: (limit, last) => waiting.list({ limit, after: last ?? flags.after }),
    resume: ({ key }) => `--after ${JSON.stringify(key)}`,
  }
  await printListings(context, [listing], {
    columns: ['KEY', 'DUE AT', 'MESSAGE'],
    row: ({ key, dueAt, message }) => [key, timeOf(dueAt), toJson(message)],
    none: 'No timers.',
    tableLimit: 100,
  })
}

async function schedules(context: Context): Promise<void> {
  const listed = await context.client.schedules(context.stream).list()
  if (listed.length === 0) await requireStream(context)
  if (context.flags.json) return print(toJson(listed))
  if (listed.length === 0) return print('No schedules.')
  const rows = listed.map(({ name, cron, timeZone, every, nextAt, message }) => [
    name,
    every === undefined ? `${cron} in ${timeZone}` : `every ${ageOf(every)}`,
    timeOf(nextAt),
    toJson(message),
  ])
  await print(table(['NAME', 'WHEN', 'NEXT AT', 'MESSAGE'], rows))
}

function interruption(): AbortSignal {
  const interrupted = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort())
  return interrupted.signal
}
