// npm run services: Redis, Kvrocks and Cassandra on loopback for local work, until Ctrl-C. Their data goes with them.
import { once } from 'node:events'
import { startCassandra } from '../__test__/support/cassandra-server.mjs'
import { startKvrocks, startRedis } from '../__test__/support/redis-server.mjs'
import { main } from './lib/run.mjs'

const SERVICES = { REDIS_URL: startRedis, KVROCKS_URL: startKvrocks, CASSANDRA_URL: startCassandra }

await main(async () => {
  const keepAlive = setInterval(() => {}, 60_000)
  const servers = []
  try {
    for (const [variable, start] of Object.entries(SERVICES)) {
      servers.push(await start())
      console.log(`${variable}=${servers.at(-1).url}`)
    }
    console.error('Ctrl-C stops the servers and removes their data.')
    await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
  } finally {
    await Promise.all(servers.map((server) => server.stop()))
    clearInterval(keepAlive)
  }
})
