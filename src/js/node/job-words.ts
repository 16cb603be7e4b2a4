// A job's steps in words, for the command line and the board.
import type { JobError, JobStatus, StepStatus, WaitReason } from 'feedwire'

/** A status on which the fields of every state can be read. */
export type AnyStatus = JobStatus & { output?: unknown; reason?: WaitReason; error?: JobError }

const iso = (epochMs: number): string => new Date(epochMs).toISOString()

export function describeStep(step: StepStatus): string {
  const { name, state, startedAt, endedAt } = step
  if (state === 'waiting') return `${name}: ${awaitedBy(step)}`
  return `${name}: ${state}${endedAt === undefined ? '' : ` at ${iso(endedAt)}, after ${endedAt - startedAt} ms`}`
}

function awaitedBy({ kind, signals = [], dueAt }: StepStatus): string {
  const until = dueAt === undefined ? '' : ` until ${iso(dueAt)}`
  if (kind === 'sleep') return `sleeps${until}`
  return kind === 'waitFor' ? `waits for the signal ${signals.join(' or ')}${until}` : 'waits for its children'
}
