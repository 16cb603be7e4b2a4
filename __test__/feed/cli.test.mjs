import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { after, before, describe, it } from 'node:test'
import { fileURLToPath } from 'node:url'
import { openFeedStore } from 'feedwire'
import { sharedCassandra } from '../support/cassandra-server.mjs'
import { collect, followRow, postRow, sampleRows, userRow } from '../support/feed-rows.mjs'
import { isChosen, numbered } from '../support/feed-stores.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'

const CLI = fileURLToPath(new URL('../../dist/cli.mjs', import.meta.url))

const linesOf = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')
const rowsOf = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))

describe('feedwire feed', { concurrency: 3 }, () => {
  let server
  let folder
  before(async () => {
    server = await startRedis()
    folder = await mkdtemp(join(tmpdir(), 'feedwire-'))
  })
  after(() => Promise.all([server.stop(), rm(folder, { recursive: true })]))

  /** `input` is text, bytes or an iterable of them. */
  const run = (args, input = '', nodeArgs = []) =>
    new Promise((resolve) => {
      const options = { env: { REDIS_URL: server.url }, cwd: folder }
      const child = execFile(process.execPath, [...nodeArgs, CLI, 'feed', ...args], options, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      )
      // The command may stop reading.
      Readable.from(input).pipe(child.stdin.on('error', () => {}))
    })

  async function succeed(args, input) {
    const { code, stdout, stderr } = await run(args, input)
    assert.equal(code, 0, stderr)
    return stdout
  }

  /** An empty store, as the flags that name it and a way to read it. */
  function newStore() {
    const prefix = `${randomUUID()}:`
    async function stored() {
      const store = await openFeedStore(server.url, { prefix })
      return collect(store.export()).finally(() => store.close())
    }
    return { prefix, flags: ['--store-prefix', prefix], stored }
  }

  it('imports and exports a file, which holds JSON and nothing that a terminal would obey', async () => {
    const [{ flags }, rows] = [newStore(), sampleRows()]
    await writeFile(join(folder, 'in.jsonl'), linesOf(rows))
    const summary = await succeed(['import', 'in.jsonl', ...flags])
    assert.match(summary, /^Imported 131 rows in [\d.]+ s: 131 added, 0 existing, 0 skipped\.\n$/)
    assert.match(
      await succeed(['EXPORT', 'out.jsonl', ...flags]),
      /^Exported 131 rows .*: user 21, follow 68, post 42\./,
    )
    const text = await readFile(join(folder, 'out.jsonl'), 'utf8')
    assert.deepEqual(rowsOf(text), rows)
    assert.doesNotMatch(text.replaceAll('\n', ''), /[\p{Cc}\u202e\u2028]/u)

    const piped = await run(['export', '--json', ...flags])
    assert.deepEqual([piped.stdout, JSON.parse(piped.stderr).rows], [text, 131])
    const own = rowsOf(await succeed(['export', '--user', '😀', ...flags]))
    assert.deepEqual(
      own,
      rows.filter((row) => (row.authorId ?? row.followerId ?? row.id) === '😀'),
    )

    assert.equal((await run(['export', 'out.jsonl', '--user', 'ghost', ...flags])).code, 1)
    await symlink('out.jsonl', join(folder, 'latest'))
    for (const file of ['out.jsonl', 'latest']) assert.equal((await run(['export', file, ...newStore().flags])).code, 1)
    assert.equal(await readFile(join(folder, 'out.jsonl'), 'utf8'), text)
    assert.deepEqual(
      (await readdir(folder)).filter((name) => name.startsWith('out')),
      ['out.jsonl'],
    )
  })

  it('reads a file as people save it', async () => {
    const { flags, stored } = newStore()
    const lines = [
      '\ufeff{"type":"user","id":7,"handle":"José","createdAt":"2020-01-31"}',
      '',
      '  { "type": "User", "id": 1234567890123456789, "handle": null, "createdAt": "5", "data": "1234567890123456789" } ',
      '\t',
      '{"type":"follow","followerId":1234567890123456789,"followeeId":"7"}',
    ]
    // A byte at a time, so that pieces end inside characters and line ends.
    await succeed(
      ['import', ...flags],
      [...Buffer.from(lines.join('\r\n'))].map((byte) => Buffer.of(byte)),
    )
    const big = '1234567890123456789'
    assert.deepEqual(await stored(), [
      userRow(big, { handle: '', createdAt: 5, data: big }),
      userRow('7', { handle: 'José', createdAt: Date.UTC(2020, 0, 31) }),
      followRow(big, '7'),
    ])
  })

  it('names a bad line, keeps what came before it, and finishes on a second run', async () => {
    const { flags, stored } = newStore()
    const rows = [
      userRow('ada'),
      ...numbered('p', 2100)
        .sort()
        .map((id) => postRow(id, 'ada')),
    ]
    const [start, end] = [linesOf(rows.slice(0, 2050)).replace('\n', '\n\n\n'), linesOf(rows.slice(2050))]
    const { code, stdout, stderr } = await run(
      ['import', '-', ...flags],
      start + linesOf([postRow('p', 'ghost')]) + end,
    )
    assert.equal(code, 1)
    assert.match(stderr, /^feedwire: Line 2053: No user has the id "ghost"/)
    assert.match(stdout, /^Stopped after 2,050 rows/)
    const counts = JSON.parse(await succeed(['import', '--json', ...flags], start + end))
    assert.deepEqual([counts, await stored()], [{ added: 51, existing: 2050, skipped: 0 }, rows])
  })

  function* endlessLine() {
    for (;;) yield 'x'.repeat(65_536)
  }

  for (const [name, bad, message, ...more] of [
    ['is cut short', ['{"type":"user","id":"\u001b[2J'], /not JSON/],
    ['is not UTF-8', [Buffer.from(linesOf([userRow('José')]), 'latin1')], /UTF-8/],
    ['never ends', endlessLine(), /1 MiB/],
    ['would be rounded', ['{"type":"user","id":1,"data":{"a":[1234567890123456789]}}'], /1234567890123456789.*quotes/],
    ['has a date in seconds', [linesOf([userRow('bob', { createdAt: 1_700_000_000 })])], /seconds.*--allow-any-date/],
    ['comes before its parent', [linesOf([postRow('r', 'ada', { replyTo: 'p' }), postRow('p', 'ada')])], /"p"/],
    ['is no row', ['[1]\n'], /must be an object/],
    ['is not strict', [linesOf([userRow('a b')])], /An id must be/, '--strict'],
  ]) {
    it(`refuses a line that ${name}`, async () => {
      const { flags, stored } = newStore()
      function* input() {
        yield `${linesOf([userRow('ada')])}\n`
        yield* bad
      }
      const { code, stderr } = await run(['import', ...flags, ...more], input())
      assert.deepEqual([code, await stored()], [1, [userRow('ada')]])
      assert.match(stderr, /^feedwire: Line 3: [^\p{Cc}]*\n$/u)
      assert.match(stderr, message)
    })
  }

  it('draws a bar on a terminal, and names each skipped line', async () => {
    const asTerminal = `
      import { WriteStream } from 'node:tty'
      Object.assign(process.stderr, { isTTY: true, clearLine: WriteStream.prototype.clearLine })`
    await writeFile(join(folder, 'old.jsonl'), `\n${linesOf([userRow('ada'), postRow('p', 'ada', { expiresAt: 1 })])}`)
    const preload = ['--import', `data:text/javascript,${encodeURIComponent(asTerminal)}`]
    const { stderr } = await run(['import', 'old.jsonl', ...newStore().flags], '', preload)
    assert.match(stderr, /\[\.{24}\] 0% {2}0 rows\r/)
    assert.match(stderr, /Line 3: skipped post "p"\. It has expired\./)
  })

  it('keeps the digits of 64-bit ids wherever a row names one', async () => {
    const [{ flags, stored }, big] = [newStore(), '1234567890123456789']
    const rows = [userRow('0'), postRow('0', '0'), postRow('r', '0', { replyTo: '0', mentions: ['0'], data: 1e20 })]
    await succeed(['import', ...flags], linesOf(rows).replaceAll('"0"', big))
    assert.deepEqual(await stored(), rowsOf(linesOf(rows).replaceAll('"0"', `"${big}"`)))
  })

  it('copies only from a store that has users, and into one that has none unless it resumes', async () => {
    const [from, to] = [newStore(), newStore()]
    const copy = ['copy', server.url, server.url, '--from-store-prefix', from.prefix, '--to-store-prefix', to.prefix]
    assert.equal((await run(copy)).code, 1)
    const rows = [userRow('ada', { createdAt: 1_700_000_000 }), userRow('bob')]
    await succeed(['import', '--allow-any-date', ...from.flags], linesOf(rows.slice(0, 1)))
    await succeed(copy)
    await succeed(['import', ...from.flags], linesOf(rows.slice(1)))
    const { code, stderr } = await run(copy)
    assert.deepEqual([code, await to.stored()], [1, rows.slice(0, 1)])
    assert.match(stderr, /--resume/)
    await succeed([...copy, '--resume'])
    assert.deepEqual(await to.stored(), rows)
  })

  it('names the mistake in a wrong call', async () => {
    for (const [args, message] of [
      [['dump'], /feed export, feed import, feed copy/],
      [['copy', server.url], /two URLs/],
      [['copy', server.url, 'memory://'], /inside its own program/],
      [['export', 'redis://:secret@127.0.0.1'], /given by --url\.\n/],
      [['import', '--user', 'ada'], /does not take --user/],
    ]) {
      const { code, stdout, stderr } = await run(args)
      assert.deepEqual([code, stdout], [2, ''], args.join(' '))
      assert.match(stderr, message)
    }
    assert.match((await run(['export', ...newStore().flags])).stderr, /no users.*prefix/)
  })

  /** Copies the sample from Redis through each of the servers and back, and compares the export at each stop. */
  async function copyThrough(urls) {
    const stops = [server.url, ...urls, server.url].map((url) => ({ url, ...newStore() }))
    await succeed(['import', ...stops[0].flags], linesOf(sampleRows()))
    const original = await succeed(['export', ...stops[0].flags])
    for (const [n, to] of stops.slice(1).entries()) {
      const prefixes = ['--from-store-prefix', stops[n].prefix, '--to-store-prefix', to.prefix]
      assert.match(await succeed(['copy', stops[n].url, to.url, ...prefixes]), / 131 added/)
      assert.equal(await succeed(['export', '--url', to.url, ...to.flags]), original)
    }
  }

  it('copies a store to a Cluster, on to Cassandra, and back', async (t) => {
    const hasCassandra = isChosen('cassandra')
    const [cluster, cassandra] = await Promise.all([startCluster(), hasCassandra ? sharedCassandra() : undefined])
    t.after(() => Promise.all([cluster.stop(), cassandra?.stop()]))
    if (!cassandra) t.diagnostic('Cassandra was left out.')
    await copyThrough([cluster.urls[0], ...(cassandra ? [cassandra.url] : [])])
  })
})
