import type { QueueStats } from '../jobs/types.js'
import { durations, families, type Labels, type Metric } from './exposition.js'
import type { JobTally, Tally } from './tally.js'

const ADD_COUNTERS: Metric<JobTally>[] = [
  ['jobs_added_total', 'Jobs added.', (kind) => kind.added],
  ['jobs_deduplicated_total', 'Adds whose id was taken, which added no job.', (kind) => kind.repeated],
]

const QUEUE_GAUGES: Metric<QueueStats>[] = [
  ['queue_paused', '1 while the queue is paused.', (queue) => Number(queue.isPaused)],
  ['queue_workers', 'Workers that are alive.', (queue) => queue.workers],
]

const counts = (name: string, help: string, samples: [Labels, number][]) => families([[name, help, Number]], samples)

/** A sample for each of the figures, with its name as a further label. */
function labelled(labels: Labels, label: string, figures: Record<string, number>): [Labels, number][] {
  return Object.entries(figures).map(([value, figure]) => [{ ...labels, [label]: value }, figure])
}

export function jobMetrics(tally: Tally, stats: readonly [string, QueueStats][]): string {
  const own = [...tally.jobs].flatMap(([queue, kinds]) =>
    [...kinds].map(([name, kind]): [Labels, JobTally] => [{ queue, name }, kind]),
  )
  const handled = own.filter(([, kind]) => kind.isHandled)
  const kinds = stats.flatMap(([queue, { kinds }]) =>
    kinds.map((kind) => ({ labels: { queue, name: kind.name }, ...kind })),
  )
  return [
    families(ADD_COUNTERS, own),
    counts(
      'job_attempts_total',
      'Attempts, by how they ended.',
      handled.flatMap(([labels, { outcomes }]) => labelled(labels, 'outcome', outcomes)),
    ),
    durations('job_duration_seconds', handled),
    counts(
      'jobs',
      'Jobs in each state.',
      kinds.flatMap(({ labels, counts }) => labelled(labels, 'state', counts)),
    ),
    counts(
      'job_dead_letters',
      'Jobs whose onFailure or undo ran out of retries.',
      kinds.map(({ labels, deadLetters }) => [labels, deadLetters]),
    ),
    families(
      QUEUE_GAUGES,
      stats.map(([queue, found]) => [{ queue }, found]),
    ),
  ].join('')
}
