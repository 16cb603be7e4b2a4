import type { GroupStats, StreamStats } from '../groups/index.js'
import { durations, families, type Labels, type Metric } from './exposition.js'
import type { AddTally, GroupTally, Tally } from './tally.js'

const seconds = (ms: number | null): number => (ms ?? 0) / 1000

const ADD_COUNTERS: Metric<AddTally>[] = [
  ['entries_added_total', 'Entries and timers added.', (adds) => adds.added],
  ['entries_deduplicated_total', 'Adds whose key was taken, which added nothing.', (adds) => adds.repeated],
]

const GROUP_COUNTERS: Metric<GroupTally>[] = [
  ['entries_handled_total', 'Attempts that succeeded.', (group) => group.succeeded],
  ['handler_failures_total', 'Attempts that failed or timed out.', (group) => group.failed],
  ['entries_postponed_total', 'Attempts that ended in RetryLater.', (group) => group.postponed],
  ['retries_total', 'Retries started.', (group) => group.retries],
  ['dead_letters_total', 'Entries made dead letters.', (group) => group.deadLetters],
  ['dead_letters_dropped_total', 'Dead letters that retention dropped.', (group) => group.droppedLetters],
  ['entries_lost_total', 'Unfinished entries found deleted.', (group) => group.lost],
]

const GROUP_GAUGES: Metric<GroupStats>[] = [
  ['group_lag', 'Entries that the group has yet to read.', (group) => group.lag],
  ['group_lag_is_lower_bound', '1 while the lag is at least what it says.', (group) => Number(!group.isLagExact)],
  ['group_pending', "Entries that the group's consumers hold.", (group) => group.pending],
  ['group_retrying', 'Entries that wait for another delivery.', (group) => group.retrying],
  ['group_dead', 'Dead letters that the group has now.', (group) => group.dead],
  ['group_held', 'Entries that were read, and wait for their first start.', (group) => group.held],
  ['group_paused', '1 while the group is paused.', (group) => Number(group.isPaused)],
  ['group_oldest_age_seconds', 'Age of the oldest unfinished entry.', (group) => seconds(group.oldestAge)],
]

const STREAM_GAUGES: Metric<StreamStats>[] = [
  ['stream_length', 'Entries in the stream, finished or not.', (stream) => stream.length],
  ['stream_groups', 'Groups that the stream has.', (stream) => stream.groups.length],
  [
    'stream_unread_age_seconds',
    'Age of the first entry, while the stream has no group.',
    (stream) => (stream.groups.length === 0 ? seconds(stream.oldestAge) : 0),
  ],
  ['stream_timers', 'Messages that wait to enter the stream.', (stream) => stream.timers],
  ['stream_overdue_timers', 'Timers and ticks that are due, and not yet added.', (stream) => stream.overdueTimers],
  ['stream_overdue_seconds', 'How late the earliest of them is.', (stream) => seconds(stream.overdueAge)],
]

/** Gauges are given for the groups that this client has consumed, and for every group of the `asked` streams. */
export function streamMetrics(tally: Tally, stats: readonly [string, StreamStats][], asked: readonly string[]): string {
  const own = [...tally.groups.values()].map((one): [Labels, GroupTally] => [
    { stream: one.stream, group: one.group },
    one,
  ])
  const groups = stats.flatMap(([stream, { groups }]) =>
    groups
      .filter(({ name }) => asked.includes(stream) || tally.hasConsumed(stream, name))
      .map((group): [Labels, GroupStats] => [{ stream, group: group.name }, group]),
  )
  const byStream = <Value>([stream, value]: [string, Value]): [Labels, Value] => [{ stream }, value]
  return [
    families(ADD_COUNTERS, [...tally.adds].map(byStream)),
    families(GROUP_COUNTERS, own),
    durations('handler_duration_seconds', own),
    families(GROUP_GAUGES, groups),
    families(STREAM_GAUGES, stats.map(byStream)),
  ].join('')
}
