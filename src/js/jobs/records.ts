// What the scripts store of a job, and how its users see that. `lua/lib/views.lua` is the other end.

import { FeedwireError } from '../core/errors.js'
import type { Unpacker } from '../core/packed.js'
import { storeError } from '../stream/stored-error.js'
import type { FailedJobState, JobError, JobPriority, JobState, JobStatus, StepStatus } from './types.js'
import { fromText, splitAt } from './values.js'

const PRIORITIES: readonly JobPriority[] = ['critical', 'high', 'normal', 'low']

export interface JobRecord {
  name: string
  /** Only if the user gave one. */
  id?: string
  state: JobState | 'blocked'
  level: number
  tenant?: string
  /** As JSON. */
  headers?: string
  /** A rate limit waits to hear of its start. */
  hasPermit?: boolean
  dueAt?: number
  startedAt?: number
  endedAt?: number
  attempts?: number
  /** Since the last new step. */
  failures?: number
  /** The lease's. */
  token?: string
  /** How many are stored. */
  steps?: number
  hasUndo?: boolean
  /** How often `retry` has been called. */
  round?: number
  /** Set on a cleanup: the run that it cleans up after, and how that ended. */
  of?: string
  ending?: { id: string; state: FailedJobState; error: string }
}

export interface StepRecord extends Omit<StepStatus, 'name'> {
  /** Rises with each step that finishes. */
  order?: number
  round: number
  hasUndo?: boolean
  /** How often it has been undone. */
  undos?: number
  /** For a call: what its children's runs start with, how many they are, and whether all have been added. */
  prefix?: string
  count?: number
  areAdded?: boolean
}

/** A whole view also has the input, the progress, the reason, and each step's key and record. */
export type View = [run: string, record: string, outcome: string, ...whole: string[]]

export function unpackLists(packed: Unpacker): string[][] {
  const lists: string[][] = []
  while (!packed.isEmpty) lists.push(Array.from({ length: packed.word() }, () => packed.text()))
  return lists
}

export function pairsOf(texts: readonly string[]): [string, string][] {
  return Array.from({ length: texts.length / 2 }, (_, at) => texts.slice(2 * at, 2 * at + 2) as [string, string])
}

export function idOf(run: string, record: JobRecord): string {
  return record.ending?.id ?? record.id ?? run
}

export function priorityOf(record: JobRecord): JobPriority {
  return PRIORITIES[record.level - 1] as JobPriority
}

export function statusOf([run, stored, outcome, input = '', progress, reason, ...steps]: View): JobStatus {
  const record: JobRecord & { addedAt: number } = JSON.parse(stored)
  const { name, state, tenant, addedAt, dueAt, startedAt, endedAt } = record
  const optional = {
    tenant,
    startedAt,
    endedAt,
    dueAt,
    progress: fromText(progress ?? ''),
    steps: steps.length > 0 ? stepsOf(steps) : undefined,
    reason: reason || undefined,
    error: state !== 'completed' && outcome !== '' ? JSON.parse(outcome) : undefined,
  }
  return {
    id: idOf(run, record),
    name,
    state: state === 'blocked' ? 'waiting' : state,
    input: fromText(input),
    priority: priorityOf(record),
    attempts: record.attempts ?? 0,
    addedAt,
    ...withoutUndefined(optional),
    ...(state === 'completed' && { output: fromText(outcome) }),
  } as JobStatus
}

/** Finished steps come in the order in which they finished, and then those that wait. */
function stepsOf(texts: readonly string[]): StepStatus[] {
  const steps = pairsOf(texts).map(([key, stored]): StepRecord & { name: string } => ({
    name: splitAt(key, ':')[1],
    ...JSON.parse(stored),
  }))
  const last = Number.MAX_SAFE_INTEGER
  steps.sort((a, b) => (a.order ?? last) - (b.order ?? last) || a.startedAt - b.startedAt || (a.name < b.name ? -1 : 1))
  return steps.map(({ name, kind, state, startedAt, endedAt, dueAt, signals }) => ({
    name,
    kind,
    state,
    startedAt,
    ...withoutUndefined({ endedAt, dueAt, signals }),
  }))
}

function withoutUndefined(members: object): object {
  return Object.fromEntries(Object.entries(members).filter(([, value]) => value !== undefined))
}

export function errorText(thrown: unknown): string {
  const stored: JobError = JSON.parse(storeError(thrown))
  try {
    const { code } = thrown as { code?: unknown }
    if (typeof code === 'string') stored.code = code.slice(0, 100)
  } catch {
    // What was thrown has no members, or will not give them.
  }
  return JSON.stringify(stored)
}

/** What `result` rejects with, and a parent's `step.call`. */
export function endingError(subject: string, state: FailedJobState, outcome: string): FeedwireError {
  if (state === 'cancelled') return new FeedwireError('job_cancelled', `${subject} was cancelled.`)
  if (state === 'expired') return new FeedwireError('job_expired', `${subject} did not start within its expiresIn.`)
  const cause: JobError = JSON.parse(outcome)
  return new FeedwireError('job_failed', `${subject} has failed: ${cause.message}`, { cause })
}

/** The error that a job ended with, as near as can be to what was thrown. */
export function revivedError(state: FailedJobState, outcome: string): Error {
  if (state !== 'failed') return endingError('The job', state, outcome)
  return Object.assign(new Error(), JSON.parse(outcome))
}
