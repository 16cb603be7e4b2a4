// The commands about one job, which they find by its id.
import { printable } from '../../core/printable.js'
import { type AnyStatus, describeSteps } from '../job-words.js'
import type { Command, Context } from './context.js'
import { type FoundJob, findJob } from './job-lookup.js'
import { account, print, timeOf, toJson } from './output.js'
import { readJson } from './values.js'

const REASONS: Record<NonNullable<AnyStatus['reason']>, string> = {
  paused: 'its queue is paused. Run feedwire job resume',
  no_worker: 'no worker is alive to run it',
  no_handler: 'no live worker handles this kind of job',
  concurrency: 'every handler that may run is running',
  tenant_concurrency: 'its tenant runs as many jobs as it may',
  rate_limit: 'its rate limit is used up',
}

const ONE_JOB = { flags: ['queue', 'name'], takes: { operands: ['<id>'] } } as const

export const JOB_COMMANDS: [string, Command][] = [
  ['job show', { ...ONE_JOB, run: show }],
  ['job cancel', { ...ONE_JOB, run: acting('cancelled', 'It has already ended.', ({ job }) => job.cancel()) }],
  ['job retry', { ...ONE_JOB, run: acting('retried', 'It has not failed, and waits for no time.', retry) }],
  ['job replay', { ...ONE_JOB, run: acting('replayed', 'It has no dead letter.', replay) }],
  [
    'job send',
    {
      ...ONE_JOB,
      takes: { operands: ['<id>', '<signal>', '[json]'] },
      check: ([, , data]) => readJson(data),
      run: acting('signalled', 'It has already ended.', send),
    },
  ],
]

async function show(context: Context): Promise<void> {
  const { queue, status } = await findJob(context)
  if (context.flags.json) return print(toJson({ queue: queue.name, ...status }))
  const { id, name, state, reason, tenant, priority, attempts, error } = status
  const json = (value: unknown) => (value === undefined ? undefined : toJson(value))
  const facts = {
    name,
    queue: queue.name,
    tenant,
    priority,
    attempts,
    added: timeOf(status.addedAt),
    due: status.endedAt === undefined ? timeOf(status.dueAt) : undefined,
    started: timeOf(status.startedAt),
    ended: timeOf(status.endedAt),
    input: json(status.input),
    progress: json(status.progress),
    output: json(status.output),
  }
  const lines = [account(`${id} is ${state}${reason ? `: ${REASONS[reason]}` : ''}.`, facts, error)]
  const steps = describeSteps(status)
  if (steps.length > 0) lines.push('\nSteps:', ...steps.map((step) => printable(`  ${step}`)))
  await print(lines.join('\n'))
}

function retry({ job, status: { state } }: FoundJob): Promise<boolean> {
  return state === 'delayed' || state === 'retrying' ? job.promote() : job.retry()
}

function replay({ queue, status: { name, id } }: FoundJob): Promise<boolean> {
  return queue.retryDeadLetter(name, id)
}

function send({ job }: FoundJob, { ids: [, signal, data] }: Context): Promise<boolean> {
  return job.send(signal as string, readJson(data))
}

/** A command that fails, and says `whyNot`, unless `act` gives true. */
function acting(done: string, whyNot: string, act: (found: FoundJob, context: Context) => Promise<boolean>) {
  return async (context: Context): Promise<void> => {
    const found = await findJob(context)
    const { id, name, state } = found.status
    if (!(await act(found, context))) throw new Error(`${id} is ${state}, and was not ${done}. ${whyNot}`)
    const outcome = { queue: found.queue.name, name, id, [done]: true }
    await print(context.flags.json ? toJson(outcome) : printable(`The job ${id} (${name}) was ${done}.`))
  }
}
