import { FeedwireError, toError } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import { classOf, type Json } from '../core/json.js'
import { Packer } from '../core/packed.js'
import { addOptions, keyOf } from '../stream/add-options.js'
import { SchemaError, type SchemaResult } from '../stream/schema.js'
import type { Kind } from '../wire/job.js'
import type { Judged } from './definition.js'
import { Gatherer } from './gatherer.js'
import type { AddJobOptions } from './types.js'
import { MAX_INPUT, toText } from './values.js'

/** A job that is ready to be sent, once its `check` has passed. */
export interface NewJob {
  kind: Kind
  options: Record<string, Json> | null
  input: string
  /** Only if the input's schema is asynchronous. */
  check: Promise<void> | undefined
}

/** Throws what can be found at once to be wrong with it. The input is stored as it was given, and parsed for each attempt. */
export function newJob({ kind, definition }: Judged, input: unknown, options?: AddJobOptions): NewJob {
  const job = { kind, options: optionsOf(options), input: toText(input, 'The input', MAX_INPUT), check: undefined }
  const result = definition.input?.['~standard'].validate(input)
  if (result === undefined) return job
  if (!('then' in result)) {
    refuseIssues(result)
    return job
  }
  const check = result.then(refuseIssues)
  // A batch awaits it later, or never if another job's mistake ends the batch first.
  check.catch(() => {})
  return { ...job, check }
}

/** All of the jobs, checked, or the first one's error with its index. */
export function newJobs<Item>(items: readonly Item[], make: (item: Item) => NewJob): NewJob[] {
  const failAt = (index: number, error: unknown): never => {
    if (error instanceof FeedwireError) error.message = `At index ${index}: ${error.message}`
    throw error
  }
  return Array.from(items, (item, index) => {
    try {
      const job = make(item)
      job.check?.catch((error) => failAt(index, error)).catch(() => {})
      return job
    } catch (error) {
      return failAt(index, error)
    }
  })
}

function refuseIssues(result: SchemaResult<unknown>): void {
  if (result.issues) throw new SchemaError(result.issues, 'The input')
}

function optionsOf(options: AddJobOptions | undefined): NewJob['options'] {
  if (options === undefined || options === null) return null
  if (classOf(options) !== 'Object') {
    const message = `A job's options must be an object, such as { delay: '5m' }, not ${classOf(options)}.`
    throw new FeedwireError('invalid_option', message)
  }
  const judged = addOptions(options) as Record<string, Json>
  if (options.id !== undefined) judged.id = keyOf(options.id, 'id')
  if (options.tenant !== undefined) judged.tenant = keyOf(options.tenant, 'tenant')
  return judged
}

/** A target is the place of a kind, and the options of `add`. Jobs share one where they can, so the core judges it once. */
function targetsOf(jobs: readonly NewJob[]): { kinds: Kind[]; targets: [number, Json][]; places: number[] } {
  const kinds = new Map<Kind, { place: number; byOptions: Map<string, number> }>()
  const targets: [number, Json][] = []
  const places = jobs.map(({ kind, options }) => {
    const known = kinds.get(kind) ?? { place: kinds.size, byOptions: new Map<string, number>() }
    const text = JSON.stringify(options)
    const place = known.byOptions.get(text) ?? targets.push([known.place, options]) - 1
    kinds.set(kind, known)
    known.byOptions.set(text, place)
    return place
  })
  return { kinds: [...kinds.keys()], targets, places }
}

/** Takes a client's new jobs across the boundary. Each reply is `+` and a new run, or `=` and the run that has the id. */
export class Adder {
  readonly #gateway: Gateway
  readonly #gatherer: Gatherer<NewJob, string>
  readonly #packer = new Packer()

  constructor(gateway: Gateway) {
    this.#gateway = gateway
    this.#gatherer = new Gatherer<NewJob, string>(gateway, (jobs) => this.#send(jobs, false))
  }

  add(job: NewJob): Promise<string> {
    return job.check ? job.check.then(() => this.#gatherer.call(job)) : this.#gatherer.call(job)
  }

  async addMany(jobs: readonly NewJob[]): Promise<string[]> {
    if (jobs.some(({ check }) => check)) await Promise.all(jobs.map(({ check }) => check))
    const replies = await this.#send(jobs, true)
    const failure = replies.find((reply) => typeof reply !== 'string')
    if (failure === undefined) return replies as string[]
    // If part of the batch is stored, repeating the call would store that part twice.
    const retryable = failure.retryable && replies.every((reply) => typeof reply !== 'string')
    throw new FeedwireError(failure.code, failure.message, { retryable })
  }

  async #send(jobs: readonly NewJob[], whole: boolean): Promise<(string | FeedwireError)[]> {
    const { kinds, targets, places } = targetsOf(jobs)
    // This sends what was gathered before, which must not find the packer half written.
    this.#gatherer.flush()
    for (const [at, { input }] of jobs.entries()) {
      this.#packer.word(places[at] as number)
      this.#packer.text(input)
    }
    const [replies] = await this.#gateway.callPacked('job.add', { kinds, targets, whole }, this.#packer.take())
    return replies.map((reply) => (typeof reply === 'string' ? reply : toError(reply)))
  }
}
