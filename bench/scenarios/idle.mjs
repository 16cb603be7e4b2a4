import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { openFeedwire, openIoredis } from '../lib/clients.mjs'
import { assertAllDone, bullWorker, feedwireConsumer, STREAM } from '../lib/consumers.mjs'
import { quantile } from '../lib/statistics.mjs'
import { smallMessage } from '../lib/work.mjs'

/** A feedwire consumer counts as idle after two quiet seconds. */
const QUIET_MS = 2600

const IDLERS = { feedwire: feedwireConsumer, BullMQ: bullWorker }

/** Lets all contenders idle at once, each in a database of its own, and stores how many commands each has sent. */
async function countCommands({ server, workload }) {
  const [names, counts] = [Object.keys(IDLERS), {}]
  const consumers = await Promise.all(names.map((name, database) => IDLERS[name](`${server.url}/${database}`)))
  const stops = await Promise.all(consumers.map(({ start }) => start(() => assert.fail('There is nothing to handle.'))))
  await sleep(1000)
  const client = await openIoredis(server.url, {})
  const monitor = await client.monitor()
  monitor.on('monitor', (_time, _args, source, database) => {
    if (source !== 'lua') counts[names[database]] = (counts[names[database]] ?? 0) + 1
  })
  await sleep(workload.count * 1000)
  monitor.disconnect()
  await client.set('counts', JSON.stringify(counts))
  await Promise.all(stops.map((stop) => stop()))
  await Promise.all([client.quit(), ...consumers.map(({ close }) => close())])
}

function counted(name) {
  return async ({ url }) => {
    const client = await openIoredis(url, {})
    const run = async () => ({ commands: JSON.parse(await client.get('counts'))[name] ?? 0 })
    return { run, close: () => client.quit() }
  }
}

/** Each consumer has a server database of its own, so that all of them can turn idle at once. */
function waking(openConsumer, openProducer) {
  return async ({ url }) => {
    async function run({ count }) {
      const pairs = []
      for (let database = 0; database < count; database++) {
        const own = `${url}/${database}`
        const pair = { consumer: await openConsumer(own), producer: await openProducer(own) }
        pair.stop = await pair.consumer.start(async () => pair.onHandled(performance.now()))
        pair.wake = async () => {
          const [handled, addedAt] = [new Promise((resolve) => (pair.onHandled = resolve)), performance.now()]
          await pair.producer.add(smallMessage(0))
          return (await handled) - addedAt
        }
        await pair.wake()
        pairs.push(pair)
      }
      await sleep(QUIET_MS)
      const delays = []
      for (const pair of pairs) {
        delays.push(await pair.wake())
        await sleep(10)
      }
      await Promise.all(pairs.map(({ stop }) => stop()))
      await Promise.all(pairs.flatMap(({ consumer, producer }) => [consumer.close(), producer.close()]))
      return { handled: delays.length, median: quantile(delays, 0.5) }
    }
    return { run, close() {} }
  }
}

async function feedwireProducer(url) {
  const client = await openFeedwire(url)
  const producer = client.createProducer()
  return { add: (message) => producer.add(STREAM, message), close: () => client.close() }
}

async function bullProducer(url) {
  const { Queue } = await import('bullmq')
  const connection = await openIoredis(url, {})
  const queue = new Queue(STREAM, { connection })
  return { add: (message) => queue.add('event', message), close: () => queue.close().then(() => connection.quit()) }
}

const common = { baseline: 'BullMQ', target: 1, warmUp: 0 }

/** @type {import('../lib/scenario.mjs').Scenario[]} */
export default [
  {
    ...common,
    title: 'commands that an idle consumer sends in 30 s',
    unit: 'second',
    rounds: 1,
    workload: ({ quick }) => ({ count: quick ? 1 : 30 }),
    metric: { label: 'commands', better: 'lower', of: ({ outcome }) => outcome.commands },
    prepare: countCommands,
    contenders: { feedwire: counted('feedwire'), BullMQ: counted('BullMQ') },
    verify: ({ server, contender }) => assertAllDone(server, contender),
  },
  {
    ...common,
    title: 'delay from add to the handler of an idle consumer, median',
    unit: 'entry',
    rounds: 2,
    workload: ({ quick }) => ({ count: quick ? 2 : 15 }),
    metric: { label: 'ms', better: 'lower', of: ({ outcome }) => outcome.median },
    contenders: { feedwire: waking(feedwireConsumer, feedwireProducer), BullMQ: waking(bullWorker, bullProducer) },
    reset: ({ server }) => server.cli('FLUSHALL'),
    async verify({ server, contender, outcome }) {
      await assertAllDone(server, contender)
      return outcome.handled
    },
  },
]
