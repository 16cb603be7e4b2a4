import { ADDITION } from '../commands/codec.js'
import { type CommandRow, variadic } from '../commands/row.js'
import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { wellFormed } from '../core/json.js'
import { type NewJob, newJob } from './adder.js'
import { judge } from './definition.js'
import { Hub } from './hub.js'
import { Job } from './job.js'
import type { AddJobOptions, JobDefinition } from './types.js'

/** `addJob`, as a row of a batch, and its job, whose `check` must pass before that batch is sent. */
export function jobAddition(gateway: Gateway, args: unknown[]): { row: CommandRow; job: NewJob } {
  const [definition, input, options, ...extra] = args
  refuseExtra('addJob(definition, input, options)', extra)
  const job = newJob(judge(gateway, definition as JobDefinition), input, options as AddJobOptions | undefined)
  const toHandle = ([reply]: [string]) =>
    reply === ''
      ? new FeedwireError('too_large', 'A queue may hold 1,000 kinds of job.')
      : Job.added(Hub.of(gateway), job, reply)
  // No stream has the empty name, by which the core knows a job from an entry.
  const encode = () => ['', wellFormed(JSON.stringify([job.kind, job.options])), job.input]
  return { row: { ...variadic(encode, toHandle), flags: ADDITION }, job }
}
