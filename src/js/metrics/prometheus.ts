import { FeedwireError } from '../core/errors.js'
import type { StreamStats } from '../groups/index.js'
import { streamMetrics } from './streams.js'
import type { Tally } from './tally.js'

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
  const asked = askedStreams(options)
  const consumed = [...tally.groups.values()].map(({ stream }) => stream)
  return streamMetrics(tally, await readStats([...asked, ...consumed], statsOf), asked)
}

function askedStreams(options: MetricsOptions | undefined): string[] {
  const { streams = [], ...unknown } = options ?? {}
  const asked = [streams].flat()
  if (Object.keys(unknown).length === 0 && asked.every((name) => typeof name === 'string' && name !== '')) return asked
  throw new FeedwireError('invalid_option', "metrics takes only streams, a list of streams' names.")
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
