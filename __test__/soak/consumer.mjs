// One of the soak's processes. It has a consumer for each workload, and a worker for jobs.
import { createClient } from 'feedwire'
import { startWorker } from './jobs.mjs'
import { Record } from './record.mjs'
import { WORKLOADS } from './workloads/index.mjs'

/** What the faults and the failing handlers are meant to cause. Any other line in the log fails the soak. */
const EXPECTED =
  /^feedwire (connection|consumer|worker|dead_letter|job_failed|retention)\b(?!.*(bug in feedwire|user_script))/

const { url, name, dir } = JSON.parse(process.argv[2])
const complain = (line) => EXPECTED.test(line) || console.error(line)
const client = createClient({ url, logger: { warn: complain, error: complain } })
process.on('SIGTERM', () => client.close())

await Promise.all([
  startWorker(client, dir),
  ...Object.entries(WORKLOADS).map(async ([group, { stream, options, handling, boot }]) => {
    await boot?.(client)
    const consumer = client.createConsumer({ group, name, claimAfter: '1s', waitForServer: true, ...options })
    await consumer.listen({ name: stream, ...handling(new Record(dir, group)) })
  }),
]).catch((error) => error.code === 'client_closed' || Promise.reject(error))
