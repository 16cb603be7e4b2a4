import { FeedwireError } from '../core/errors.js'
import type { StreamStats } from '../groups/index.js'
import type { QueueStats } from '../jobs/types.js'
import { jobMetrics } from './jobs.js'
import { streamMetrics } from './streams.js'
import type { Tally } from './tally.js'

export interface MetricsOptions {
  /** Adds the gauges of these streams and all their groups, even if this client does not consume them. */
  streams?: string | readonly string[] | undefined
  /** Adds the gauges of these queues, even if this client has no worker for them. */
  queues?: string | readonly string[] | undefined
}

interface StatsReader {
  streamStats(stream: string): Promise<StreamStats>
  queue(name: string): { stats(): Promise<QueueStats> }
}

/** A client's counts in Prometheus's text format, with the server's view of what it works on or asks for. */
export async function renderMetrics(
  tally: Tally,
  options: MetricsOptions | undefined,
  client: StatsReader,
): Promise<string> {
  const { streams, queues } = readOptions(options)
  const consumed = [...tally.groups.values()].map(({ stream }) => stream)
  const served = [...tally.jobs].flatMap(([queue, kinds]) =>
    [...kinds.values()].some((kind) => kind.isHandled) ? queue : [],
  )
  const [streamStats, queueStats] = await Promise.all([
    readStats([...streams, ...consumed], (stream) => client.streamStats(stream)),
    readStats([...queues, ...served], (queue) => client.queue(queue).stats()),
  ])
  return streamMetrics(tally, streamStats, streams) + jobMetrics(tally, queueStats)
}

function readOptions(options: MetricsOptions | undefined): { streams: string[]; queues: string[] } {
  const { streams = [], queues = [], ...unknown } = options ?? {}
  const asked = { streams: [streams].flat(), queues: [queues].flat() }
  const areNames = [...asked.streams, ...asked.queues].every((name) => typeof name === 'string' && name !== '')
  if (typeof (options ?? {}) === 'object' && areNames && Object.keys(unknown).length === 0) return asked
  throw new FeedwireError('invalid_option', 'metrics takes only streams and queues, each a list of names.')
}

/** What cannot be reached loses its gauges, and the counters are still worth a scrape. */
async function readStats<Stats>(
  names: readonly string[],
  statsOf: (name: string) => Promise<Stats>,
): Promise<[string, Stats][]> {
  const read = async (name: string): Promise<[string, Stats]> => [name, await statsOf(name)]
  const replies = await Promise.allSettled([...new Set(names)].map(read))
  return replies.flatMap((reply) => (reply.status === 'fulfilled' ? [reply.value] : []))
}
