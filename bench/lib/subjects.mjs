/** The tables of docs/performance.md, and the files in bench/scenarios/ that fill each, in order. */
const SUBJECTS = {
  Jobs: ['jobs', 'job-tenants', 'steps'],
  Adding: ['add', 'add-keyed', 'commands'],
  Consuming: ['consume', 'consume-cost', 'delay', 'idle', 'consume-far', 'waiting-retries', 'backlog-memory'],
  'Order and timers': ['ordered', 'limits', 'timers'],
  Feeds: ['feed', 'cassandra-feed', 'long-reads', 'publish', 'scale', 'import', 'live-delay', 'subscribers'],
  'The viewer': ['feed-writes', 'home', 'viewer-reads', 'viewer-large', 'inbox'],
  Sizing: ['sizing', 'home-kvrocks'],
  'Entities and the rest': ['entity-selective', 'entity-sorted', 'entity-heavy-search', 'load-related', 'large-value'],
}

/** Gives `{ subject, rows }` for each table, with a row for each comparison. A file that is not listed goes last. */
export function bySubject(results) {
  const listed = Object.values(SUBJECTS).flat()
  const unlisted = new Set(results.map(({ name }) => name).filter((name) => !listed.includes(name)))
  const rowsOf = (name) =>
    results
      .filter((result) => result.name === name)
      .flatMap(({ comparisons, ...result }) => comparisons.map((comparison) => ({ ...result, ...comparison })))
  return Object.entries(SUBJECTS)
    .map(([subject, names], at, all) => ({
      subject,
      rows: [...names, ...(at === all.length - 1 ? unlisted : [])].flatMap(rowsOf),
    }))
    .filter(({ rows }) => rows.length > 0)
}
