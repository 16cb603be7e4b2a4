#!/usr/bin/env node
import { createClient, FeedwireError } from 'feedwire'
import { printable } from '../../core/printable.js'
import { readInvocation } from './arguments.js'
import { isFeedCommand, readFeedInvocation } from './feed/arguments.js'
import { runFeedCommand } from './feed/commands.js'
import { USAGE } from './usage.js'
import { UsageError } from './values.js'

const FAILED = 1
const MISUSED = 2

async function run(argv: string[]): Promise<void> {
  const invocation = (isFeedCommand(argv) ? readFeedInvocation : readInvocation)(argv, process.env)
  if (invocation === 'help') {
    console.log(USAGE)
    return
  }
  if (!('command' in invocation)) return runFeedCommand(invocation)
  const { url = 'redis://localhost:6379', flags } = invocation
  const client = createClient({ ...(flags.cluster ? { cluster: [url] } : { url }), keyPrefix: flags.prefix })
  try {
    await invocation.command.run({ ...invocation, client })
  } finally {
    client.disconnect()
  }
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : FAILED))

run(process.argv.slice(2)).catch((error: Error) => {
  const isMisuse = error instanceof UsageError || (error instanceof FeedwireError && error.code === 'invalid_option')
  console.error(`feedwire: ${printable(error.message)}${isMisuse ? '\nSee feedwire --help.' : ''}`)
  process.exitCode = isMisuse ? MISUSED : FAILED
})
