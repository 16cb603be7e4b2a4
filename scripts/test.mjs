// npm test [-- [--optimised] [part of a test file's path]...]
// npm run test:slow
import { parseArgs } from 'node:util'
import { shareCassandra } from '../__test__/support/cassandra-server.mjs'
import { build } from './lib/build.mjs'
import { listFiles } from './lib/project.mjs'
import { Failure, main, run, runInBackground } from './lib/run.mjs'
import { installTools, tool } from './lib/tools.mjs'

const flag = { type: 'boolean' }
const { values, positionals: filters } = parseArgs({ options: { optimised: flag, slow: flag }, allowPositionals: true })

/** Most files mostly wait, so this is more than the two cores of a small machine. */
const FILES_AT_ONCE = 4
/** Far above what any file needs: it only turns a hang into a failure. */
const FILE_TIMEOUT_MS = 10 * 60_000

/** These need a browser, Cassandra, Kvrocks or the WebAssembly build, or put a server under load. */
const SLOW = /browser|cassandra|kvrocks|\/wasm\/|load|soak\//

const FILES = listFiles('__test__', '.test.mjs').filter((file) => !file.includes('/packaging/'))
const CONTRACT = FILES.filter((file) => file.includes('/contract/'))

const WITHOUT_CASSANDRA = { FEEDWIRE_FEED_STORES: 'memory-cassandra,redis-sharded' }
const ON_OTHER_SERVERS = {
  FEEDWIRE_BACKENDS: 'memory,sentinel,sharded,tls,acl,redis7,redis8,valkey,kvrocks',
  FEEDWIRE_FEED_STORES: 'cassandra',
}
/** The suites import 'feedwire', and this export condition makes that the WebAssembly build. */
const ON_WASM = {
  NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --conditions=feedwire-wasm`,
  FEEDWIRE_BACKENDS: 'memory',
  FEEDWIRE_FEED_STORES: 'memory-cassandra',
}

function runFiles(files, settings, node = process.execPath) {
  const options = [`--test-concurrency=${FILES_AT_ONCE}`, `--test-timeout=${FILE_TIMEOUT_MS}`, '--test-reporter=spec']
  return runInBackground(node, ['--test', ...options, ...files], {
    env: { ...process.env, ...settings },
    label: 'A test',
  })
}

async function runQuickTests() {
  installTools('redis-server', 'redis-server-7.0', 'redis-server-6.2', 'valkey-server', 'selene', 'postgres')
  await build({ debug: !values.optimised, wasm: false })
  run('cargo', ['test', '--quiet'])
  await runFiles(
    FILES.filter((file) => !SLOW.test(file)),
    WITHOUT_CASSANDRA,
  )
}

async function runSlowTests() {
  installTools('redis-server', 'redis-server-7.0', 'valkey-server', 'kvrocks', 'cassandra', 'node-lts')
  await build({ debug: false, wasm: true })
  await shareCassandra()
  await runFiles(FILES.filter((file) => SLOW.test(file)))
  await runFiles(CONTRACT, ON_OTHER_SERVERS, tool('node-lts'))
  await runFiles(CONTRACT, ON_WASM)
}

async function runChosenTests() {
  const unmatched = filters.find((filter) => !FILES.some((file) => file.includes(filter)))
  if (unmatched) throw new Failure(`No test file has "${unmatched}" in its path.`)
  const files = FILES.filter((file) => filters.some((filter) => file.includes(filter)))
  const needsCassandra = `${files} ${process.env.FEEDWIRE_FEED_STORES}`.includes('cassandra')
  installTools('redis-server', 'redis-server-7.0', 'redis-server-6.2', 'valkey-server')
  await build({ debug: !values.optimised, wasm: files.some((file) => file.includes('/wasm/')) })
  if (needsCassandra) await shareCassandra()
  await runFiles(files, needsCassandra ? {} : WITHOUT_CASSANDRA)
}

await main(values.slow ? runSlowTests : filters.length > 0 ? runChosenTests : runQuickTests)
