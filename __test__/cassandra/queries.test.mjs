// The engine in memory runs the same steps in src/backend/cassandra/memory/tests.rs.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { sharedCassandra } from '../support/cassandra-server.mjs'

const { table, steps } = JSON.parse(readFileSync(new URL('../support/cassandra-queries.json', import.meta.url)))
const INVALID_QUERY = 0x2200

test('a server answers and refuses queries as the engine in memory does', async (t) => {
  const server = await sharedCassandra()
  const client = await server.connect()
  t.after(() => client.shutdown().then(() => server.stop()))
  const keyspace = `queries_${process.pid}`
  const execute = (cql, values) => client.execute(cql.replace('@', `${keyspace}.`), values, { prepare: !!values })
  await execute(`CREATE KEYSPACE ${keyspace} WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}`)
  await execute(table)

  for (const [cql, values, expected] of steps) {
    const answer = await execute(cql, values).then(
      (result) => (cql.startsWith('SELECT') ? result.rows.map((row) => row.v) : result.wasApplied()),
      (error) => (error.code === INVALID_QUERY ? 'refused' : error),
    )
    assert.deepEqual(answer, expected, cql)
  }
})
