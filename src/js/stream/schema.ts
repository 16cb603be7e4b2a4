import { FeedwireError } from '../core/errors.js'

/** A validator that follows Standard Schema, version 1, as those of zod, valibot and ArkType do. */
export interface MessageSchema<Output = unknown> {
  readonly '~standard': {
    readonly version: 1
    readonly validate: (value: unknown) => SchemaResult<Output> | Promise<SchemaResult<Output>>
  }
}

export type SchemaResult<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly SchemaIssue[] }

export interface SchemaIssue {
  readonly message: string
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined
}

const MAX_DESCRIBED = 20

/** A message does not fit its stream's `schema`, or a job's input or output does not fit its definition's. */
export class SchemaError extends FeedwireError {
  override name = 'SchemaError'
  /** As the schema gave them. */
  readonly issues: readonly SchemaIssue[]

  /** @internal */
  constructor(issues: readonly SchemaIssue[], subject = 'The message') {
    const described = issues.slice(0, MAX_DESCRIBED).map(describeIssue)
    if (issues.length > MAX_DESCRIBED) described.push(`and ${issues.length - MAX_DESCRIBED} more`)
    super('invalid_message', `${subject} does not fit the schema: ${described.join('; ')}`)
    this.issues = issues
  }
}

export function isSchema(given: unknown): given is MessageSchema {
  const standard = (given as Partial<MessageSchema>)['~standard']
  return standard?.version === 1 && typeof standard.validate === 'function'
}

/** Gives the schema's output, or throws a `SchemaError`. */
export async function conform<Output>(
  schema: MessageSchema<Output>,
  message: unknown,
  subject?: string,
): Promise<Output> {
  const result = await schema['~standard'].validate(message)
  if (result.issues) throw new SchemaError(result.issues, subject)
  return result.value
}

function describeIssue({ message, path }: SchemaIssue): string {
  // A library's subclass of Array may not survive `map`.
  const keys = Array.from(path ?? [], (part) => String(typeof part === 'object' ? part.key : part))
  return keys.length > 0 ? `${keys.join('.')}: ${message}` : message
}
