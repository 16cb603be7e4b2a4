import { FeedwireError } from '../core/errors.js'
import type { StreamStats } from '../groups/index.js'
import { BUCKETS, type GroupTally, type Tally } from './tally.js'

type Labels = Record<string, string>
type Sample = [labels: Labels, value: number, suffix?: string]
type GroupStats = StreamStats['groups'][number]

const COUNTERS: [name: string, help: string, read: (group: GroupTally) => number][] = [
  ['entries_handled_total', 'Attempts that succeeded.', (group) => group.succeeded],
  ['handler_failures_total', 'Attempts that failed or timed out.', (group) => group.failed],
  ['entries_postponed_total', 'Attempts that ended in RetryLater.', (group) => group.postponed],
  ['retries_total', 'Retries started.', (group) => group.retries],
  ['dead_letters_total', 'Entries made dead letters.', (group) => group.deadLetters],
  ['dead_letters_dropped_total', 'Dead letters that retention dropped.', (group) => group.droppedLetters],
  ['entries_lost_total', 'Unfinished entries found deleted.', (group) => group.lost],
]

const GAUGES: [name: string, help: string, read: (group: GroupStats) => number | null][] = [
  ['group_lag', 'Entries that the group has yet to read.', (group) => group.lag],
  ['group_pending', "Entries that the group's consumers hold.", (group) => group.pending],
  ['group_retrying', 'Entries that wait for another delivery.', (group) => group.retrying],
  ['group_dead', 'Dead letters that the group has now.', (group) => group.dead],
  ['group_held', "Entries behind their key's turn or rate limit.", (group) => group.held],
  ['group_paused', '1 while the group is paused.', (group) => Number(group.isPaused)],
  ['group_oldest_age_seconds', 'Age of the oldest unfinished entry.', (group) => (group.oldestAge ?? 0) / 1000],
]

export interface MetricsOptions {
  /** Streams whose gauges to give, for all their groups, whether or not this client consumes them. */
  streams?: string | readonly string[] | undefined
}

/** A client's counts in Prometheus's text format, with the server's view of the groups that it consumes or asks for. */
export async function renderMetrics(
  tally: Tally,
  options: MetricsOptions | undefined,
  statsOf: (stream: string) => Promise<StreamStats>,
): Promise<string> {
  const [groups, asked] = [[...tally.groups.values()], askedStreams(options)]
  const stats = await readStats([...asked, ...groups.map(({ stream }) => stream)], statsOf)
  const isShown = (stream: string, name: string): boolean =>
    asked.includes(stream) || groups.some((own) => own.stream === stream && own.group === name)
  const counted = (read: (group: GroupTally) => number): Sample[] =>
    groups.map((group) => [labelsOf(group), read(group)])
  const gauged = (read: (stats: GroupStats) => number | null): Sample[] =>
    stats.flatMap(([stream, found]) =>
      found.groups.flatMap((group): Sample[] => {
        const value = read(group)
        return value !== null && isShown(stream, group.name) ? [[{ stream, group: group.name }, value]] : []
      }),
    )
  const added = [...tally.added].map(([stream, count]): Sample => [{ stream }, count])
  const timers = stats.map(([stream, found]): Sample => [{ stream }, found.timers])

  return [
    family('entries_added_total', 'counter', 'Entries added by producers.', added),
    ...COUNTERS.map(([name, help, read]) => family(name, 'counter', help, counted(read))),
    family('handler_duration_seconds', 'histogram', 'Time that attempts took.', groups.flatMap(histogram)),
    ...GAUGES.map(([name, help, read]) => family(name, 'gauge', help, gauged(read))),
    family('stream_timers', 'gauge', 'Messages that wait to enter the stream.', timers),
  ].join('')
}

function askedStreams(options: MetricsOptions | undefined): string[] {
  const { streams = [], ...unknown } = options ?? {}
  const asked = [streams].flat()
  const isKnown = typeof (options ?? {}) === 'object' && Object.keys(unknown).length === 0
  if (isKnown && asked.every((name) => typeof name === 'string' && name !== '')) return asked
  throw new FeedwireError('invalid_option', "metrics takes only streams, a list of streams' names.")
}

/** A stream that cannot be reached loses its gauges, and the counters are still worth a scrape. */
async function readStats(
  streams: readonly string[],
  statsOf: (stream: string) => Promise<StreamStats>,
): Promise<[string, StreamStats][]> {
  const read = async (stream: string): Promise<[string, StreamStats]> => [stream, await statsOf(stream)]
  const replies = await Promise.allSettled([...new Set(streams)].map(read))
  return replies.flatMap((reply) => (reply.status === 'fulfilled' ? [reply.value] : []))
}

function histogram(group: GroupTally): Sample[] {
  const labels = labelsOf(group)
  let count = 0
  const buckets = [...BUCKETS, '+Inf'].map((bound, at): Sample => {
    count += group.buckets[at] ?? 0
    return [{ ...labels, le: String(bound) }, count, '_bucket']
  })
  return [...buckets, [labels, group.seconds, '_sum'], [labels, count, '_count']]
}

function labelsOf({ stream, group }: GroupTally): Labels {
  return { stream, group }
}

function family(shortName: string, type: string, help: string, samples: readonly Sample[]): string {
  const name = `feedwire_${shortName}`
  const lines = samples.map(([labels, value, suffix = '']) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escapeLabel(text)}"`)
    return `${name}${suffix}{${pairs.join(',')}} ${value}\n`
  })
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`
}

function escapeLabel(text: string): string {
  return text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')
}
