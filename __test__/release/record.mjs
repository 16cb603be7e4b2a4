// node __test__/release/record.mjs <commit> <folder of that release's package>
// Stores the samples with that package on new servers, and writes what they then hold to fixtures/<commit>/.
import { mkdirSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { Failure, main } from '../../scripts/lib/run.mjs'
import { tool } from '../../scripts/lib/tools.mjs'
import { startCassandra } from '../support/cassandra-server.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { storeBasics, storeFeeds } from './samples/basic/store.mjs'
import { KEY_PREFIX } from './samples/basic/values.mjs'
import { NAMES_OPTIONS, storeNames } from './samples/names.mjs'
import { SOCIAL_OPTIONS, storeSocial } from './samples/social.mjs'
import { storeWork } from './samples/work.mjs'
import { cassandraFixturePath, createKeyspace, describeTables, dumpRows } from './support/cassandra-fixture.mjs'
import { dumpLines, redisFixturePath } from './support/redis-fixture.mjs'

function write(path, lines) {
  mkdirSync(new URL('.', path), { recursive: true })
  writeFileSync(path, `${lines.join('\n')}\n`)
  console.log(`Wrote ${lines.length} lines to ${path.pathname}`)
}

async function fill(opening, storeSample) {
  const store = await opening
  await storeSample(store)
  await store.close()
}

async function storeOnRedis(release, options) {
  const { feedwire } = release
  const connect = () => feedwire.createClient({ ...options, keyPrefix: KEY_PREFIX })
  const client = connect()
  await fill(feedwire.openFeedStore(client, NAMES_OPTIONS), storeNames)
  await fill(feedwire.openFeedStore(client, SOCIAL_OPTIONS), storeSocial)
  await storeWork(feedwire, client, connect)
  await storeBasics(release, client, { connect, isCluster: 'cluster' in options })
  await client.close()
}

async function recordRedis(commit, release) {
  // The oldest server that is supported, so that every other can load what it held.
  const oldest = tool('redis-server-7.0')

  const server = await startRedis({ binary: oldest })
  await storeOnRedis(release, { url: server.url })
  write(redisFixturePath(commit, 'server'), await dumpLines([server]))
  await server.stop()

  const cluster = await startCluster({ binary: oldest })
  await storeOnRedis(release, { cluster: cluster.urls })
  write(redisFixturePath(commit, 'cluster'), await dumpLines(cluster.masters))
  await cluster.stop()
}

async function recordCassandra(commit, { feedwire }) {
  const server = await startCassandra()
  const { session, url } = await createKeyspace(server)
  const open = (options) => feedwire.openFeedStore(url, { ...options, cassandra: { requestTimeout: '1m' } })
  await fill(open(), storeFeeds)
  await fill(open(NAMES_OPTIONS), storeNames)
  const tables = await describeTables(session)
  write(cassandraFixturePath(commit), [...tables.map(({ create }) => create), ...(await dumpRows(session, tables))])
  await session.shutdown()
  await server.stop()
}

await main(async () => {
  const [commit, folder] = process.argv.slice(2)
  if (!folder) throw new Failure("Give the release's commit and its package, such as node_modules/feedwire.")
  const require = createRequire(resolve(folder, 'package.json'))
  const release = { feedwire: require('feedwire'), om: require('feedwire/om') }
  await recordRedis(commit, release)
  await recordCassandra(commit, release)
})
