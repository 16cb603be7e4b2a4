import { FeedwireError } from '../core/errors.js'
import { Packer } from '../core/packed.js'
import type { NewJob } from './adder.js'
import { type Journal, type StepHost, type StoredStep, stepName } from './journal.js'
import { endingError, priorityOf } from './records.js'
import type { FailedJobState } from './types.js'
import { fromText, splitAt } from './values.js'

export interface Call {
  key: string
  jobs: readonly NewJob[]
  /** It is a `call`, which fails with its child, and not a `callMany`. */
  isSingle: boolean
}

/**
 * Stores a call, adds its children unless that is known to be done, and then stores that it is. A crash between any two
 * of those is safe, since the children's runs follow from the stored call. It gives what `Journal.request` does.
 */
export async function makeCall(host: StepHost, journal: Journal, call: Call): Promise<StoredStep | undefined> {
  const [{ gateway, queue, run, record }, { key, jobs, isSingle }] = [host, call]
  const kind = jobs[0]?.kind
  const request = { kind: 'call', queue: kind?.queue, count: jobs.length, isSingle }
  const step = await journal.request(key, { ...request, prefix: gateway.ask('job.newPrefix', null) })
  if (step?.state !== 'waiting' || step.areAdded) return step
  if (kind === undefined || step.count !== jobs.length) {
    const thrown = new FeedwireError('invalid_option', `${stepName(key)} must have the same inputs in each pass.`)
    host.conclude({ is: 'fail', thrown })
    return undefined
  }

  const packer = new Packer()
  for (const { input } of jobs) packer.text(input)
  const inputs = packer.take()
  const headers = JSON.parse(record.headers ?? '{}')
  const options = { tenant: record.tenant ?? null, priority: priorityOf(record), headers }
  const children = { kind, options, parent: { queue, run }, prefix: step.prefix as string }
  try {
    await journal.persist(() => gateway.callPacked('job.addChildren', children, inputs))
  } catch (error) {
    host.fail(error)
    return undefined
  }
  gateway.tally.ofJobs(kind).added += jobs.length
  return journal.request(key, { ...request, prefix: step.prefix, areAdded: true })
}

/** A finished call's value has a report for each child, between NULs: its state, a line break and its outcome. */
export function outcomesOf(key: string, value: string): PromiseSettledResult<unknown>[] {
  return (value === '' ? [] : value.split('\0')).map((report) => {
    const [state, outcome] = splitAt(report, '\n')
    if (state === 'completed') return { status: 'fulfilled', value: fromText(outcome) }
    const reason = endingError(`${stepName(key)} has a child that`, state as FailedJobState, outcome)
    return { status: 'rejected', reason }
  })
}
