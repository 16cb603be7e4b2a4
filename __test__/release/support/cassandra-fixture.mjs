// The Cassandra fixture is the CQL that makes its tables and rows again, a statement on a line.
import { randomUUID } from 'node:crypto'

export const cassandraFixturePath = (commit) => new URL(`../fixtures/${commit}/cassandra.cql`, import.meta.url)

/** Makes an empty keyspace. Gives a `url` for a store and a `session` of the driver, which the caller shuts down. */
export async function createKeyspace(server) {
  const name = `release_${randomUUID().replaceAll('-', '')}`
  const session = await server.connect({ socketOptions: { readTimeout: 60_000 } })
  await session.execute(
    `CREATE KEYSPACE ${name} WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}`,
  )
  await session.execute(`USE ${name}`)
  return { session, url: server.url.replace(/[^/]*$/, name) }
}

/** Each table's `name`, its `columns`, and the statement to `create` it, without the server's default options. */
export async function describeTables(session) {
  const { keyspace } = session
  const { rows: columns } = await session.execute('SELECT * FROM system_schema.columns WHERE keyspace_name = ?', [
    keyspace,
  ])
  const { rows } = await session.execute(`DESCRIBE KEYSPACE ${keyspace}`)
  return rows
    .filter(({ type }) => type === 'table')
    .map(({ name, create_statement: statement }) => ({
      name,
      columns: columns.filter((column) => column.table_name === name),
      create: statement
        .replace(`${keyspace}.`, '')
        .replace(/\s+(WITH|AND) additional_write_policy.*/s, ';')
        .replace(/\s+/g, ' '),
    }))
}

/** The statements that insert the tables' rows, each at the time of its last write: the store orders its writes by that. */
export async function dumpRows(session, tables) {
  const statements = []
  for (const { name, columns } of tables) {
    const names = columns.map((column) => column.column_name)
    const times = names.filter((_, place) => columns[place].kind === 'regular').map((column) => `writetime(${column})`)
    // Both give the rows in the table's order. A row that is all key has no time to ask for.
    const { rows } = await session.execute(`SELECT JSON ${names} FROM ${name}`)
    const written = times.length > 0 && (await session.execute(`SELECT ${times} FROM ${name}`)).rows
    const using = (place) => (written ? ` USING TIMESTAMP ${Math.max(...written[place].values().map(Number))}` : '')
    statements.push(...rows.map((row, place) => `INSERT INTO ${name} JSON $$${row['[json]']}$$${using(place)};`).sort())
  }
  return statements
}
