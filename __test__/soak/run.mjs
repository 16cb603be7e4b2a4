// npm run soak [-- --entries 1000000 --seed 1]
//
// Sends the workloads, and jobs, through three consumer processes, while it kills and pauses them, cuts their link, crashes the
// server and trims the streams. It fails if any workload finds a fault, such as an entry that was lost.
// The seed fixes the faults and the points at which they come. The processes' own timing still varies.
import { randomInt } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { createClient } from 'feedwire'
import { drained } from '../support/consuming.mjs'
import { startProxy } from '../support/proxy.mjs'
import { createRandom } from '../support/random.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'
import { Fleet } from './fleet.mjs'
import { beginJobs } from './jobs.mjs'
import { Record } from './record.mjs'
import { WORKLOADS } from './workloads/index.mjs'

const DISTANCE = { roundTrip: 40, bytesPerSecond: 20e6 }
const ADDS_IN_FLIGHT = 256
const ENTRIES_PER_FAULT = 20_000
const PATIENCE = { timeout: 120_000 }

const { values } = parseArgs({
  options: { entries: { type: 'string', default: '1000000' }, seed: { type: 'string', default: `${randomInt(1e9)}` } },
})
const entries = Number(values.entries.replace(/[,_]/g, ''))
if (!Number.isInteger(entries) || entries < 1000 || entries > 10_000_000) {
  console.error(`--entries must be a whole number from 1000 to 10000000, not "${values.entries}".`)
  process.exit(2)
}
console.log(`seed: ${values.seed}`)

const random = createRandom(values.seed)
const server = await startRedis({ args: ['--appendonly', 'yes', '--appendfsync', 'always'] })
const proxy = await startProxy(server, DISTANCE)
const [client, distant] = [server, proxy].map(({ url }) => createClient({ url, logger: false }))
const producer = client.createProducer()
/** The numbers of the main stream's entries whose `add` has resolved. */
const added = []

const workloads = Object.entries(WORKLOADS).map(([group, { stream, begin }]) => ({
  group,
  stream,
  record: new Record(server.dir, group),
  ...begin({ client, distant, added, patience: PATIENCE }),
}))
const jobs = beginJobs({ client, distant, server, patience: PATIENCE })
const [main] = workloads
const streams = [...new Set(workloads.map(({ stream }) => stream))]
// A trim spares nothing for a group that is not there yet.
for (const { stream, group } of workloads) await client.xGroupCreate(stream, group, '0', { MKSTREAM: true })
const fleet = new Fleet(server, proxy)

const FAULTS = {
  'consumers killed': () => fleet.replace(random.int(fleet.size), 'SIGKILL'),
  'server crashes': async () => {
    await server.kill()
    await sleep(random.int(500))
    await server.restart()
  },
  'consumers paused': () => fleet.pause(random.int(fleet.size), random.int(500, 2000)),
  'consumers closed': () => fleet.replace(random.int(fleet.size), 'SIGTERM'),
  'links cut': () => proxy.cutConnections(),
}
/** Every kind comes at least once. After that they are drawn from here, so kills are the most common. */
const MIX = [...Object.keys(FAULTS), 'consumers killed', 'consumers killed']

const tally = { added: 0, 'adds of unknown outcome': 0, trimmed: 0 }
let nextNumber = 0

/** Adds entries until `target` adds have resolved. */
async function addUpTo(target) {
  let unclaimed = target - tally.added
  async function worker() {
    while (unclaimed-- > 0) while (!(await addOne())) await sleep(20)
  }
  await Promise.all(Array.from({ length: ADDS_IN_FLIGHT }, worker))
}

async function addOne() {
  const n = nextNumber++
  try {
    await producer.add(main.stream, WORKLOADS.entries.messageOf(n))
  } catch (error) {
    if (error.code === 'outcome_unknown') tally['adds of unknown outcome']++
    else if (!error.retryable) throw error
    return false
  }
  tally.added++
  added.push(n)
  for (const workload of [...workloads, jobs]) await workload.addBeside?.(n)
  return true
}

async function trim() {
  const ignoreOutage = (error) => (error.retryable ? 0 : Promise.reject(error))
  for (const stream of streams) tally.trimmed += await client.trimAcknowledged(stream).catch(ignoreOutage)
}

/** Each fault strikes at a random point of its own share of the entries, while those are added and handled. */
async function runFaults() {
  const count = Math.max(MIX.length, Math.round(entries / ENTRIES_PER_FAULT))
  for (let round = 0; round < count; round++) {
    const [from, to] = [tally.added, Math.round((entries * (round + 1)) / count)]
    const [fault, strikesAt] = [MIX[round] ?? random.pick(MIX), main.record.count + random.int((to - from) >> 1) + 1]
    const strike = async () => {
      await until(() => main.record.count >= strikesAt, { ...PATIENCE, interval: 1 })
      await FAULTS[fault]()
      tally[fault] = (tally[fault] ?? 0) + 1
      await trim()
    }
    await Promise.all([addUpTo(to), strike()])
  }
}

async function deadLetters({ stream, group }) {
  const [dead, letters] = [client.deadLetters(stream, group), []]
  for (;;) {
    const page = await dead.list({ limit: 1000, after: letters.at(-1)?.id })
    if (page.length === 0) return letters
    letters.push(...page)
  }
}

const startedAt = performance.now()
await runFaults()
for (const workload of [...workloads, jobs]) await workload.end?.()
for (const stream of streams) await drained(client, stream, PATIENCE)
await fleet.stop()

const report = { ...tally, seconds: Math.round((performance.now() - startedAt) / 1000) }
const faultCounts = {}

function noteFaults(name, faults) {
  for (const [fault, numbers] of Object.entries(faults)) {
    faultCounts[fault] = (faultCounts[fault] ?? 0) + numbers.length
    if (numbers.length === 0) continue
    console.error(`The first of ${name} that are ${fault}: ${numbers.slice(0, 20).join(', ')}`)
    process.exitCode = 1
  }
}

for (const workload of workloads) {
  const [rows, letters] = [workload.record.read(), await deadLetters(workload)]
  const handled = new Set(rows.map(({ time, sequence }) => `${time}-${sequence}`)).size
  const stalled = letters.filter(({ error }) => error === 'stalled').length
  report[workload.group] =
    `${handled} handled, ${rows.length - handled} duplicates, ${letters.length} dead letters (${stalled} stalled)`
  noteFaults(workload.group, workload.judge({ rows, letters }))
}
const { summary, faults } = jobs.judge()
report.jobs = summary
noteFaults('jobs', faults)
for (const [label, figure] of Object.entries({ ...report, ...faultCounts })) console.log(`${label}: ${figure}`)

await Promise.all([client.close(), distant.close()])
await proxy.stop()
await server.stop()
