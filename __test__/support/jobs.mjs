// What the suites of jobs and steps share.
import { deferred, until } from './wait.mjs'

/** A running worker, from rows of `[definition, handler, options?]`. It closes with its client. */
export async function startWorker(client, rows, options) {
  const worker = client.createWorker(options)
  for (const row of rows) worker.handle(...row)
  await worker.start()
  return worker
}

/** Resolves with the job's status once it is in this state. */
export function inState(job, state) {
  return until(async () => {
    const status = await job.status()
    return status?.state === state && status
  })
}

/** A handler that notes each start, and ends only when the test lets it. */
export function gatedHandler() {
  const starts = []
  let isOpen = false
  const handler = (input, context) => {
    const gate = deferred()
    starts.push({ input, context, ...gate })
    return isOpen ? undefined : gate.promise
  }
  return {
    handler,
    starts,
    inputs: () => starts.map(({ input }) => input),
    started: (count) => until(() => starts.length >= count, { interval: 2 }),
    /** Ends those that run, and all later ones at once. */
    open() {
      isOpen = true
      for (const { resolve } of starts) resolve()
    },
  }
}

/** A Standard Schema. `parse` gives the parsed value, or throws the issue. */
export function schemaOf(parse, { isAsync = false } = {}) {
  const check = (value) => {
    try {
      return { value: parse(value) }
    } catch ({ message }) {
      return { issues: [{ message }] }
    }
  }
  return { '~standard': { version: 1, vendor: 'test', validate: isAsync ? async (value) => check(value) : check } }
}

/** All of a client's keys but the stream of events, which lasts while it waits and a few seconds more. */
export async function keysOf(client) {
  const keys = []
  for await (const page of client.scanIterator({ COUNT: 1000 })) keys.push(...page)
  return keys.filter((key) => !key.endsWith(':jobs:events')).sort()
}

/** The keys that hold something of a job, and are not a running worker's own. */
export async function jobKeysOf(client) {
  return (await keysOf(client)).filter((key) => /:jobs:(?!workers$|handlers$)/.test(key.replace('feedwire:jobs:', '')))
}
