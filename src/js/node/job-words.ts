// A job's steps in words, for the command line and the board.
import type { JobError, JobStatus, StepStatus, WaitReason } from 'feedwire'

/** A status on which the fields of every state can be read. */
export type AnyStatus = JobStatus & { output?: unknown; reason?: WaitReason; error?: JobError }

const iso = (epochMs: number): string => new Date(epochMs).toISOString()

export function describeSteps({ steps = [], endedAt }: JobStatus): string[] {
  return steps.map((step) => `${step.name}: ${describeStep(step, endedAt !== undefined)}`)
}

function describeStep(step: StepStatus, hasJobEnded: boolean): string {
  const { state, startedAt, endedAt } = step
  if (state === 'waiting') return hasJobEnded ? 'was still waiting when the job ended' : awaitedBy(step)
  const when = endedAt === undefined ? '' : ` at ${iso(endedAt)}, after ${endedAt - startedAt} ms`
  // The times are the step's own, and not its undo's.
  return state === 'undone' ? `completed${when}, and was undone` : `${state}${when}`
}

function awaitedBy({ kind, signals = [], dueAt }: StepStatus): string {
  const until = dueAt === undefined ? '' : ` until ${iso(dueAt)}`
  if (kind === 'sleep') return `sleeps${until}`
  return kind === 'waitFor' ? `waits for the signal ${signals.join(' or ')}${until}` : 'waits for its children'
}
