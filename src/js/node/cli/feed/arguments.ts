import { parseArgs } from 'node:util'
import { checkWords } from '../arguments.js'
import { UsageError } from '../values.js'
import type { Place } from './place.js'

const OPTIONS = {
  url: { type: 'string' },
  cluster: { type: 'boolean' },
  prefix: { type: 'string' },
  'store-prefix': { type: 'string' },
  'from-prefix': { type: 'string' },
  'from-store-prefix': { type: 'string' },
  'to-prefix': { type: 'string' },
  'to-store-prefix': { type: 'string' },
  user: { type: 'string' },
  strict: { type: 'boolean' },
  'skip-unsupported': { type: 'boolean' },
  'allow-any-date': { type: 'boolean' },
  resume: { type: 'boolean' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const

export type Flags = ReturnType<typeof parse>['values']

const ONE_PLACE = ['url', 'cluster', 'prefix', 'store-prefix'] as const

const FLAGS_OF: Record<string, readonly (keyof Flags)[]> = {
  export: [...ONE_PLACE, 'user', 'json'],
  import: [...ONE_PLACE, 'strict', 'skip-unsupported', 'allow-any-date', 'json'],
  copy: ['from-prefix', 'from-store-prefix', 'to-prefix', 'to-store-prefix', 'skip-unsupported', 'resume', 'json'],
}

/** With no `file`, it is standard input or output. */
export type Invocation =
  | { name: 'export' | 'import'; place: Place; file: string | undefined; flags: Flags }
  | { name: 'copy'; from: Place; to: Place; flags: Flags }

/** `feed` may also be the value of another command's flag, as in `--group feed dead list`. */
export function isFeedCommand(argv: string[]): boolean {
  const [first, second = ''] = parseArgs({ args: argv, options: OPTIONS, strict: false }).positionals
  return first?.toLowerCase() === 'feed' && (first === argv[0] || Object.hasOwn(FLAGS_OF, second.toLowerCase()))
}

/** Everything is checked here, before any connection is made. */
export function readFeedInvocation(argv: string[], env: NodeJS.ProcessEnv): Invocation | 'help' {
  const { values: flags, positionals, tokens } = parse(argv)
  if (flags.help) return 'help'
  checkWords(tokens)
  const [, word = '', ...operands] = positionals
  const name = word.toLowerCase()
  if (name !== 'export' && name !== 'import' && name !== 'copy') {
    throw new UsageError('The feed commands are: feed export, feed import, feed copy.')
  }
  const stray = Object.keys(flags).find((flag) => !FLAGS_OF[name]?.includes(flag as keyof Flags))
  if (stray) throw new UsageError(`feed ${name} does not take --${stray}.`)
  if (name === 'copy') return { name, ...readEnds(operands, flags), flags }

  const [file] = operands
  if (operands.length > 1 || file?.includes('://')) {
    throw new UsageError(`feed ${name} takes one file at most. The server is given by --url.`)
  }
  const url = serverUrl(flags.url ?? (env.REDIS_URL?.trim() || 'redis://localhost:6379'))
  const place = { url, isCluster: flags.cluster, keyPrefix: flags.prefix, prefix: flags['store-prefix'] }
  return { name, place, file: file === '-' ? undefined : file, flags }
}

function readEnds(urls: string[], flags: Flags): { from: Place; to: Place } {
  if (urls.length !== 2) throw new UsageError('feed copy needs two URLs: where from, and where to.')
  const end = (side: 'from' | 'to', url = ''): Place => ({
    url: serverUrl(url),
    keyPrefix: flags[`${side}-prefix`],
    prefix: flags[`${side}-store-prefix`],
  })
  return { from: end('from', urls[0]), to: end('to', urls[1]) }
}

function serverUrl(url: string): string {
  if (!/^\s*memory[:+]/i.test(url)) return url
  throw new UsageError("A memory:// engine lives inside its own program. Give a server's URL.")
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true, tokens: true })
  } catch (error) {
    throw new UsageError((error as Error).message)
  }
}
