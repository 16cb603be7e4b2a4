import { scanKeys } from './keys.mjs'
import { until } from './wait.mjs'

const EVENTS = ['process-error', 'retry', 'retry-failed', 'entry-lost', 'group-recreated']

/**
 * Starts a consumer that records what it is given and what it emits.
 * `handler` runs after the record is made, and all other options go to `createConsumer`.
 */
export async function consume(client, streams, { handler, id, ...options } = {}) {
  const consumer = client.createConsumer({ group: 'workers', ...options })
  const seen = []
  const events = Object.fromEntries(EVENTS.map((event) => [event, []]))
  for (const event of EVENTS) consumer.on(event, (...args) => events[event].push(args))
  const executable = (data, stream, context) => {
    seen.push({ ...data, stream, attempt: context.attempt })
    return handler?.(data, stream, context)
  }
  await consumer.listen([streams].flat().map((name) => ({ name, id, executable })))
  return {
    consumer,
    seen,
    events,
    /** Waits until `count` deliveries have started, and gives all the messages so far. */
    async messages(count) {
      await until(() => seen.length >= count)
      return seen.map(({ message }) => message)
    },
  }
}

/** A handler that never ends. */
export const hang = () => new Promise(() => {})

export const fail = () => Promise.reject(new Error('down'))

/** Waits until every group of the stream has nothing unread, held or waiting, and gives the first one's stats. */
export function drained(client, stream, waitOptions) {
  return until(async () => {
    const { groups } = await client.streamStats(stream)
    // Only a dead letter that stops its key can keep entries held when nothing else is left.
    const isDone = ({ lag, pending, retrying, held, dead }) =>
      lag + pending + retrying === 0 && (held === 0 || dead > 0)
    return groups.every(isDone) && groups[0]
  }, waitOptions)
}

/** `[{ n: 0 }, { n: 1 }, ...]` */
export function numbered(count, from = 0) {
  return Array.from({ length: count }, (_, at) => ({ n: from + at }))
}

/** The kinds of the side keys that the client's streams have, such as `ready`. */
export async function sideKeys(client) {
  return (await scanKeys(client, '*feedwire1*')).map((key) => key.split(':').at(-1)).sort()
}
