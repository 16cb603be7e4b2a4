// npm test [-- [--slow] [--verbose] [--debug [--wasm]] [part of a test file's path]...]
import { parseArgs } from 'node:util'
import { shareCassandra } from '../__test__/support/cassandra-server.mjs'
import { build, debugByDefault } from './lib/build.mjs'
import { cassandraInstall, missingCassandra } from './lib/cassandra-install.mjs'
import { listFiles } from './lib/project.mjs'
import { fetchOtherServers, missingRedis, redisBinary } from './lib/redis-binary.mjs'
import { Failure, main, run } from './lib/run.mjs'
import { runTests } from './lib/test-runner.mjs'

const flag = { type: 'boolean' }
const { values, positionals: filters } = parseArgs({
  options: { debug: { ...flag, default: debugByDefault }, wasm: flag, slow: flag, verbose: flag },
  allowPositionals: true,
})
const { debug, wasm = !debug, slow = false, verbose } = values

/** These have a command of their own: `test:install`. */
const RUN_APART = /^__test__\/packaging\//

/** These work a browser or Cassandra hard, or put a server under load. They are left to `test:slow`. */
const SLOW = /browser|cassandra\/(faults|restart|tombstones)|faults\/load|soak\//

/** These take longest, so they start first, and the run does not end with one of them alone. */
const STARTED_FIRST = /faults\/|topology\/|contract\/(stream|feed-model)|project\/readme/

/** The suites import 'feedwire', and this export condition makes that the WebAssembly build. */
const ON_WASM = {
  NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --conditions=feedwire-wasm`,
  FEEDWIRE_BACKENDS: 'memory',
  FEEDWIRE_FEED_STORES: listFiles('__test__/support/feed-stores', '.mjs')
    .flatMap((file) => file.match(/[^/]*memory[^/]*(?=\.mjs$)/) ?? [])
    .join(),
}

function chosenFiles() {
  const files = listFiles('__test__', '.test.mjs').filter((file) => !RUN_APART.test(file))
  const unmatched = filters.find((filter) => !files.some((file) => file.includes(filter)))
  if (unmatched) throw new Failure(`No test file has "${unmatched}" in its path.`)
  if (filters.length === 0) return files.filter((file) => SLOW.test(file) === slow)
  return files.filter((file) => filters.some((filter) => file.includes(filter)))
}

function jobsOf(files) {
  const first = files.filter((file) => STARTED_FIRST.test(file))
  const inOrder = [...new Set([...first, ...files])]
  const contract = wasm ? inOrder.filter((file) => file.startsWith('__test__/contract/')) : []
  return [
    ...inOrder.map((file) => ({ file })),
    ...contract.map((file) => ({ file, label: 'on WebAssembly', settings: ON_WASM })),
  ]
}

await main(async () => {
  const files = chosenFiles().filter((file) => wasm || !file.startsWith('__test__/wasm/'))
  const hasRedis = redisBinary() !== undefined
  const needsCassandra = files.some((file) => /cassandra|contract\/feed/.test(file))
  const lacksCassandra = needsCassandra && !cassandraInstall()
  const isWholeSuite = filters.length === 0 && !slow
  if (isWholeSuite && hasRedis) fetchOtherServers()
  await build({ debug, wasm })
  if (needsCassandra && !lacksCassandra) await shareCassandra()
  if (isWholeSuite) run('cargo', ['test', '--quiet'])

  try {
    await runTests(jobsOf(files), { verbose })
  } finally {
    if (!wasm) console.error('\nThe WebAssembly build was not tested. Add --wasm for that.')
    if (!hasRedis) console.error(`\nWARNING: THE TESTS THAT NEED REDIS WERE SKIPPED.\n${missingRedis}`)
    if (lacksCassandra) console.error(`\nWARNING: THE TESTS THAT NEED CASSANDRA WERE SKIPPED.\n${missingCassandra}`)
  }
})
