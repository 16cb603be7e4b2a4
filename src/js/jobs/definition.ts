import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { classOf, type Json, judgeable } from '../core/json.js'
import { isSchema } from '../stream/schema.js'
import type { Defined } from '../wire/job.js'
import type { JobDefinition, JobOptions, JobSchema, JobShape, JobTypes } from './types.js'

export type TypeIn<Types, Name extends string, Otherwise = unknown> = Name extends keyof Types ? Types[Name] : Otherwise

/**
 * Describes a kind of job, for the processes that add it and those that run it. It opens no connection. Its types come
 * from its schemas, or are given: `defineJob<{ input: Order; output: Receipt }>({ name })`. To type `progress` or
 * `signals` beside schemas, give both: `defineJob<{ input: Order; progress: number }>({ name, input: orderSchema })`.
 */
export function defineJob<
  Types extends JobTypes = never,
  Input = unknown,
  Parsed = Input,
  Returned = unknown,
  Output = Returned,
>(
  options: JobOptions & {
    input?: JobSchema<Input, [Types] extends [never] ? Parsed : TypeIn<NoInfer<Types>, 'input'>> | undefined
    output?: JobSchema<Returned, [Types] extends [never] ? Output : TypeIn<NoInfer<Types>, 'output'>> | undefined
  },
): JobDefinition<
  [Types] extends [never]
    ? {
        input: Input
        parsedInput: Parsed
        returned: Returned
        output: Output
        progress: unknown
        signals: Record<string, unknown>
      }
    : {
        input: TypeIn<Types, 'input'>
        parsedInput: TypeIn<Types, 'input'>
        returned: TypeIn<Types, 'output'>
        output: TypeIn<Types, 'output'>
        progress: TypeIn<Types, 'progress'>
        signals: TypeIn<Types, 'signals', Record<string, unknown>> & object
      }
>
export function defineJob(options: JobDefinition<JobShape>, ...extra: unknown[]): JobDefinition<JobShape> {
  refuseExtra('defineJob({ name }), and the handler goes to worker.handle', extra)
  checkDefinition(options)
  return Object.freeze({ ...options })
}

/** What can be judged with no client. The core judges the rest when a client first meets the definition. */
function checkDefinition(given: JobDefinition<JobShape>): void {
  if (classOf(given) !== 'Object' || typeof given.name !== 'string' || given.name === '') {
    throw new FeedwireError('invalid_option', "A job is defined by an object with a name: defineJob({ name: 'mail' }).")
  }
  for (const name of ['input', 'output'] as const) {
    if (given[name] !== undefined && (given[name] === null || !isSchema(given[name]))) {
      const message = `A job's ${name} must be a Standard Schema, as those of zod, valibot and ArkType are.`
      throw new FeedwireError('invalid_option', message)
    }
  }
  if (classOf(given.retryTime) === 'AsyncFunction') {
    throw new FeedwireError('invalid_option', 'retryTime cannot be an async function. It must return a duration.')
  }
}

/** A definition that the core has accepted. */
export interface Judged extends Defined {
  readonly definition: JobDefinition<JobShape>
  /** The definition without its functions. */
  readonly data: Record<string, Json>
}

const judged = new WeakMap<object, Judged>()

export function judge(gateway: Gateway, definition: JobDefinition<JobShape>): Judged {
  let known = judged.get(definition)
  if (known === undefined) {
    checkDefinition(definition)
    const retryTime = typeof definition.retryTime === 'function' ? undefined : definition.retryTime
    const data = judgeable({ ...definition, input: undefined, output: undefined, retryTime }) as Record<string, Json>
    known = { ...gateway.ask('job.define', data), definition, data }
    judged.set(definition, known)
  }
  return known
}
