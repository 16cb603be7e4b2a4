/// <reference lib="es2024.string" />
import { platform } from '#platform'
import { FeedwireError } from '../core/errors.js'
import type { GroupTally } from '../metrics/tally.js'
import type { Source } from './attempt.js'
import { isSchema } from './schema.js'
import type { AnyStreamToListen, ConsumerOptions } from './types.js'

const STREAM_OPTIONS = ['name', 'executable', 'id', 'schema', 'batch']
const CONSUMER_OPTIONS: readonly string[] = [
  'group',
  'retries',
  'retryTime',
  'retryJitter',
  'concurrency',
  'orderBy',
  'rateLimit',
  'groupConcurrency',
  'claimAfter',
  'handlerTimeout',
  'maxStalls',
  'COUNT',
  'BLOCK',
  'retention',
  'waitForServer',
] satisfies (keyof ConsumerOptions)[]

/** The streams that a consumer listens to, by their names as the core knows them. */
export class Sources {
  readonly #known = new Map<string, Source>()
  readonly #tallyOf: (stream: string) => GroupTally

  constructor(tallyOf: (stream: string) => GroupTally) {
    this.#tallyOf = tallyOf
  }

  get(name: string): Source {
    return this.#known.get(name) as Source
  }

  /** Adds all of the streams or none, and gives those that are new. */
  add(streams: readonly AnyStreamToListen[]): AnyStreamToListen[] {
    if (streams.length === 0) throw invalid('listen needs at least one stream.')
    const added = new Map<string, AnyStreamToListen>()
    for (const stream of streams) {
      check(stream)
      const name = stream.name.toWellFormed()
      const known = this.#known.get(name)?.stream ?? added.get(name)
      if (known === undefined) added.set(name, stream)
      else if (!isSameHandling(known, stream)) {
        throw invalid(
          `This consumer already has a handler for ${JSON.stringify(name)}. Use another group for a second.`,
        )
      }
    }
    const inContext = platform.observing.capture()
    for (const [name, stream] of added) this.#known.set(name, { stream, tally: this.#tallyOf(name), inContext })
    return [...added.values()]
  }

  remove(streams: readonly AnyStreamToListen[]): void {
    for (const { name } of streams) this.#known.delete(name.toWellFormed())
  }
}

function check(stream: AnyStreamToListen): void {
  if (typeof stream?.name !== 'string' || typeof stream.executable !== 'function') {
    throw invalid('A stream to listen to needs a name and an executable function.')
  }
  if (stream.schema !== undefined && stream.schema !== null && !isSchema(stream.schema)) {
    throw invalid('schema must follow Standard Schema, as those of zod from 3.24 and valibot from 1.0 do.')
  }
  for (const [name, value] of Object.entries(stream)) {
    if (value === undefined || value === null || STREAM_OPTIONS.includes(name)) continue
    if (CONSUMER_OPTIONS.includes(name))
      throw invalid(`${name} is not an option for listen. Give it to createConsumer.`)
    // The other fields of a class's instance are its own state, which its `executable` reads through `this`.
    if (isPlain(stream)) {
      const given = JSON.stringify(name.slice(0, 80))
      throw invalid(`${given} is not an option for a stream to listen to. It takes ${STREAM_OPTIONS.join(', ')}.`)
    }
  }
}

/** Also true of a literal from another realm, as under Jest. */
function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value)
  return prototype === null || Object.getPrototypeOf(prototype) === null
}

function isSameHandling(a: AnyStreamToListen, b: AnyStreamToListen): boolean {
  const isSameBatch = a.batch?.size === b.batch?.size && a.batch?.wait === b.batch?.wait
  return a.executable === b.executable && a.id === b.id && a.schema === b.schema && isSameBatch
}

function invalid(message: string): FeedwireError {
  return new FeedwireError('invalid_option', message)
}
