import { parseArgs } from 'node:util'
import type { Command, Context } from './context.js'
import { GROUP_COMMANDS } from './group-commands.js'
import { JOB_COMMANDS } from './job-commands.js'
import { LETTER_COMMANDS } from './letter-commands.js'
import { QUEUE_COMMANDS } from './queue-commands.js'
import { STREAM_COMMANDS } from './stream-commands.js'
import { readCount, UsageError } from './values.js'

const COMMANDS = new Map([
  ...STREAM_COMMANDS,
  ...GROUP_COMMANDS,
  ...LETTER_COMMANDS,
  ...QUEUE_COMMANDS,
  ...JOB_COMMANDS,
])

const OPTIONS = {
  url: { type: 'string' },
  cluster: { type: 'boolean' },
  prefix: { type: 'string' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  group: { type: 'string' },
  queue: { type: 'string' },
  name: { type: 'string' },
  state: { type: 'string' },
  watch: { type: 'boolean' },
  from: { type: 'string' },
  after: { type: 'string' },
  offset: { type: 'string' },
  limit: { type: 'string' },
  yes: { type: 'boolean', short: 'y' },
} as const

const WITH_PASSWORD = /:\/\/.*@|password=/i

const COMMON_FLAGS = ['url', 'cluster', 'prefix', 'json']

export interface Invocation extends Omit<Context, 'client'> {
  command: Command
  url: string | undefined
}

/** Everything is checked here, before any connection is made. */
export function readInvocation(argv: string[], env: NodeJS.ProcessEnv): Invocation | 'help' {
  // Any other argument may be repeated in the output.
  if (argv.some((word, at) => WITH_PASSWORD.test(word) && argv[at - 1] !== '--url' && !word.startsWith('--url='))) {
    throw new UsageError("An argument looks like a server's URL. Give that with --url, or in REDIS_URL.")
  }
  const { values: flags, positionals, tokens } = parse(argv)
  if (flags.help || positionals[0] === 'help') return 'help'
  checkWords(tokens)
  const wordsInName = /^(dead|job)$/i.test(positionals[0] ?? '') ? 2 : 1
  const name = positionals.slice(0, wordsInName).join(' ').toLowerCase()

  const command = COMMANDS.get(name)
  if (!command) {
    const problem = name === '' ? 'Give a command' : `There is no command "${name}"`
    throw new UsageError(`${problem}. The commands are: ${[...COMMANDS.keys(), 'feed'].join(', ')}.`)
  }
  const { stream, ids } = readArguments(name, command, positionals.slice(wordsInName))
  const stray = Object.keys(flags).find((flag) => ![...COMMON_FLAGS, ...command.flags].includes(flag))
  if (stray) throw new UsageError(`${name} does not take --${stray}.`)
  command.check?.(ids, flags)
  const harm = command.harm?.(ids)
  if (harm && !flags.yes) throw new UsageError(harm)
  // A script that always passed it would remove everything on the day that its id is missing.
  if (!harm && flags.yes) throw new UsageError(`${name} takes ids or --yes, which means all, and not both.`)

  const url = flags.url ?? (env.REDIS_URL?.trim() || undefined)
  if (url?.trim().toLowerCase().startsWith('memory:')) {
    throw new UsageError("A memory:// engine lives inside its own program. Give a server's URL.")
  }
  return { command, url, stream, ids, limit: readCount('limit', flags.limit, 1), flags }
}

/** An empty word is what a shell makes of a variable that is not set. Only a prefix can really be empty. */
export function checkWords(tokens: readonly { kind: string; name?: string; value?: string | undefined }[]): void {
  const seen = new Set<string>()
  for (const { kind, name, value } of tokens) {
    if (kind === 'positional' && value === '') throw new UsageError('An argument is empty.')
    if (name === undefined) continue
    if (value?.trim() === '' && !name.endsWith('prefix')) throw new UsageError(`--${name} is empty.`)
    if (seen.has(name)) throw new UsageError(`--${name} is given twice.`)
    seen.add(name)
  }
}

function readArguments(name: string, { takes }: Command, words: string[]): Pick<Context, 'stream' | 'ids'> {
  if (typeof takes === 'object' && 'operands' in takes) {
    const required = takes.operands.filter((operand) => operand.startsWith('<'))
    if (words.length >= required.length && words.length <= takes.operands.length) return { stream: '', ids: words }
    throw new UsageError(`${name} takes ${takes.operands.join(' ')}.`)
  }
  const [stream = '', ...ids] = words
  if (takes === 'nothing') {
    if (stream) throw new UsageError(`${name} takes no arguments.`)
  } else if (!stream) {
    throw new UsageError(`${name} needs the name of a stream.`)
  } else if (typeof takes === 'object') {
    if (ids.length !== 1) throw new UsageError(`${name} takes a stream, and then ${takes.one}.`)
  } else if (ids.length > 0 && takes !== 'ids') {
    throw new UsageError(`${name} takes one stream, and got more.`)
  }
  return { stream, ids }
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true, tokens: true })
  } catch (error) {
    throw new UsageError((error as Error).message)
  }
}
