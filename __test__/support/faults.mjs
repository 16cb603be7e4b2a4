import { describe } from 'node:test'
import { fileURLToPath } from 'node:url'
import { createClient } from 'feedwire'
import { drained, numbered } from './consuming.mjs'
import { startProcess } from './processes.mjs'
import { startProxy } from './proxy.mjs'
import { startRedis } from './redis-server.mjs'
import { until } from './wait.mjs'

export const CONSUMER_PROGRAM = fileURLToPath(new URL('consumer-program.mjs', import.meta.url))
export const DURABLE = ['--appendonly', 'yes', '--appendfsync', 'always']

/** These tests mostly wait for leases and time-outs, and each has its own server, so they run side by side. */
export function describeFaults(name, defineTests) {
  describe(name, { concurrency: 4 }, defineTests)
}

/** A server for the test `t`, with the means to fill and consume its stream `jobs`. All of it ends with the test. */
export async function setStage(t, serverArgs) {
  const server = await startRedis({ args: serverArgs })
  const cleanUps = [() => server.stop()]
  t.after(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp()
  })

  function connect(options) {
    const client = createClient({ url: server.url, ...options })
    cleanUps.push(() => client.disconnect())
    return client
  }
  const client = connect()

  return {
    server,
    client,
    connect,
    dead: client.deadLetters('jobs', 'workers'),
    add: (count, from) => client.createProducer().addMany('jobs', numbered(count, from)),
    stats: async () => (await client.streamStats('jobs')).groups[0],
    drained: () => drained(client, 'jobs', { timeout: 40_000 }),

    async proxy(distance) {
      const proxy = await startProxy(server, distance)
      cleanUps.push(() => proxy.stop())
      return proxy
    },

    /** Starts consumer-program.mjs, which describes the options. */
    spawn(options, program = [CONSUMER_PROGRAM]) {
      const worker = startProcess(process.execPath, [...program, JSON.stringify({ url: server.url, ...options })])
      cleanUps.push(() => worker.end('SIGKILL'))
      return withEvents(worker)
    },
  }
}

function withEvents(worker) {
  const events = (name) => {
    const lines = worker.stdout.split('\n').slice(0, -1)
    return lines.map((line) => JSON.parse(line)).filter(({ event }) => event === name)
  }
  return Object.assign(worker, {
    events,
    /** The `n` of each message that it has started, in order. */
    started: () => events('start').map(({ n }) => n),
    /** Waits until it has printed the event `count` times, and gives them all. */
    async heard(name, count = 1) {
      await until(() => events(name).length >= count).catch(() => {
        throw new Error(`Expected ${count} of "${name}" from:\n${worker.stdout.slice(-2000)}${worker.stderr}`)
      })
      return events(name)
    },
  })
}

/** `[0, 1, ...]` */
export const range = (count, from) => numbered(count, from).map(({ n }) => n)

export const ascending = (numbers) => numbers.toSorted((a, b) => a - b)
