import type { QueueAdapterOptions } from '@bull-board/api/typings/app'
import { FeedwireError } from 'feedwire'

export type FeedwireAdapterOptions = Partial<Omit<QueueAdapterOptions, 'jobDataSchema' | 'allowCompletedRetries'>>

const OPTIONS = ['readOnlyMode', 'allowRetries', 'prefix', 'delimiter', 'description', 'externalJobUrl']

/** bull-board passes over what it does not know, so a misspelt `readOnlyMode` would leave every button working. */
export function checked<Options extends FeedwireAdapterOptions>(
  owner: string,
  options: Options,
  ownName: string,
): Options {
  const refuseOption = (problem: string): never => {
    throw new FeedwireError('invalid_option', problem)
  }
  if (typeof options !== 'object' || Array.isArray(options)) refuseOption(`The options of ${owner} must be an object.`)
  const known = [ownName, ...OPTIONS]
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue
    if (!known.includes(name)) refuseOption(`${name} is not an option of ${owner}. It takes ${known.join(', ')}.`)
    const isSwitch = name === 'readOnlyMode' || name === 'allowRetries'
    if (isSwitch && typeof value !== 'boolean') refuseOption(`${name} must be true or false.`)
  }
  return options
}
