// How a command finds the queue, or the job, that it was given.
import type { Job, JobQueue } from 'feedwire'
import type { AnyStatus } from '../job-words.js'
import { type Context, prefixHint } from './context.js'

export interface FoundJob {
  queue: JobQueue
  job: Job
  status: AnyStatus
}

/** The queue that `--queue` names, or else all. */
async function queuesOf(context: Context): Promise<JobQueue[]> {
  const { client, flags } = context
  const named = flags.queue === undefined ? undefined : client.queue(flags.queue)
  // This spares the scan of all keys.
  if (named && (await named.stats()).kinds.length > 0) return [named]
  const names = await client.queues()
  if (names.length === 0) throw new Error(`There are no queues at ${client.address}.${prefixHint(context)}`)
  if (named && !names.includes(named.name)) throw new Error(`Give --queue, as one of: ${names.join(', ')}.`)
  return named ? [named] : names.map((name) => client.queue(name))
}

export async function findQueue(context: Context): Promise<JobQueue> {
  const queues = await queuesOf(context)
  if (queues.length === 1) return queues[0] as JobQueue
  throw new Error(`Give --queue, as one of: ${queues.map(({ name }) => name).join(', ')}.`)
}

/** An id is unique only within its kind of job, so one that several have is refused. */
export async function findJob(context: Context): Promise<FoundJob> {
  const [id, found] = [context.ids[0] as string, [] as FoundJob[]]
  for (const queue of await queuesOf(context)) {
    const names = context.flags.name ?? (await queue.stats()).kinds.map(({ name }) => name)
    for (const name of [names].flat()) {
      const job = queue.job(name, id)
      const status = await job.status()
      if (status) found.push({ queue, job, status })
    }
  }
  if (found.length === 1) return found[0] as FoundJob
  if (found.length === 0) throw new Error(`There is no job "${id}". A job is gone once its keep has passed.`)
  const choices = found.map(({ queue, status }) => `--queue ${queue.name} --name ${status.name}`)
  throw new Error(`Several jobs have this id. Add one of: ${choices.join('; ')}.`)
}
