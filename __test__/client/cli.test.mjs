import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { after, before, describe, it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient, UnrecoverableError } from 'feedwire'
import { CLI, runCli } from '../support/cli.mjs'
import { consume, numbered } from '../support/consuming.mjs'
import { startProcess } from '../support/processes.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const HOSTILE = '\u001b[2J\u009b\u202e\n'
const ESCAPED = /\\u001b\[2J\\u009b\\u202e\\(n|u000a)/

describe('the command line', { concurrency: 3 }, () => {
  let server
  let client
  before(async () => {
    server = await startRedis()
    client = createClient(server.url)
  })
  after(async () => {
    await client.close()
    await server.stop()
  })

  const run = (args, env = { REDIS_URL: server.url }) => runCli(args, env)

  async function json(...args) {
    const { code, stdout, stderr } = await run([...args, '--json'])
    assert.equal(code, 0, stderr)
    return JSON.parse(stdout)
  }

  /** Adds the messages, and lets the group `workers` fail on each. Gives their ids. */
  async function bury(stream, messages, error = 'down') {
    const ids = await client.createProducer().addMany(stream, messages)
    const { consumer, events } = await consume(client, stream, { retries: 0, handler: () => assert.fail(error) })
    await until(() => events['retry-failed'].length === messages.length)
    await consumer.close()
    return ids
  }

  it('prints help, and names the mistake in a wrong call', async () => {
    const help = await run(['--help'])
    assert.deepEqual([help.code, /dead replay/.test(help.stdout)], [0, true])
    for (const [args, message] of [
      [[], /Give a command/],
      [['stat', 'a'], /no command "stat"/],
      [['dead'], /dead list, dead replay/],
      [['stats'], /name of a stream/],
      [['stats', 'a', 'b'], /one stream/],
      [['stats', 'a', '--jsn'], /--jsn/],
      [['trim', 'a', '--group', 'g'], /does not take --group/],
      [['tail', 'a', '--limit', 'few'], /--limit/],
      [['tail', 'a', '--limit', '1.000'], /digits alone/],
      [['tail', 'a', '--from', '100'], /ambiguous/],
      [['dead', 'purge', 'a', '5'], /ambiguous/],
      [['seek', 'a', '1767225600', '--yes'], /ambiguous/],
      [['seek', 'a', '2026-01', '--yes'], /not an entry's id/],
      [['seek', 'a', '2026-02-30', '--yes'], /no such time/],
      [['seek', 'a', '2026-02-03 10:00', '--yes'], /a zone/],
      [['stats', 'a', '--url', 'memory://'], /inside its own program/],
    ]) {
      const { code, stdout, stderr } = await run(args)
      assert.deepEqual([code, stdout], [2, ''], args.join(' '))
      assert.match(stderr, message)
    }
  })

  it('sees an operator through a night on call', async (t) => {
    const app = createClient({ url: server.url, keyPrefix: 'night:', logger: false })
    t.after(() => app.close())
    const at = (...args) => [...args, '--prefix', 'night:']
    const [, second] = await app
      .createProducer()
      .addMany('orders', [{ n: 0, account: 7 }, { n: 1, account: 7 }, { n: 2 }])
    await app.createProducer().add('orders', { n: 3 }, { key: 'remind', delay: '1h' })
    await app.schedules('orders').set('nightly', { cron: '0 3 * * *', timeZone: 'Europe/Berlin', message: { n: 4 } })
    let isDown = true
    function chargeCard({ message }) {
      if (isDown && message.n === 0) throw new Error(`fetch failed ${HOSTILE}`, { cause: 'ECONNREFUSED' })
      if (isDown && message.n === 2) throw new UnrecoverableError('no such card')
    }
    const { consumer, seen } = await consume(app, 'orders', {
      orderBy: { key: 'account' },
      retryTime: '1h',
      handler: chargeCard,
    })
    const figures = async () => {
      const [{ retrying, held, dead, isPaused }] = (await json(...at('stats', 'orders'))).groups
      return `${retrying} ${held} ${dead} ${isPaused}`
    }

    assert.deepEqual(await json(...at('streams')), ['orders'])
    await until(async () => (await figures()) === '1 1 1 false')
    const listed = await json(...at('list', 'orders'))
    assert.deepEqual(
      listed.map(({ state }) => state),
      ['retrying', 'held', 'dead'],
    )
    assert.match((await run(at('list', 'orders', '--state', 'Held'))).stdout, /held \(order\)/)
    const { stdout: account } = await run(at('explain', 'orders', second))
    assert.match(
      account,
      new RegExp(`is held: an earlier entry.*${listed[0].id} is retrying.*ECONNREFUSED.*at .*chargeCard`, 's'),
    )
    assert.match(account, ESCAPED)
    assert.match((await run(at('timers', 'orders'))).stdout, /remind/)
    assert.match((await run(at('schedules', 'orders'))).stdout, /0 3 \* \* \* in Europe\/Berlin/)

    await json(...at('pause', 'orders'))
    await sleep(1000)
    isDown = false
    assert.deepEqual(await json(...at('retry', 'orders')), { retried: 1 })
    assert.equal((await json(...at('explain', 'orders', listed[0].id))).reason, 'paused')
    await json(...at('resume', 'orders'))
    await json(...at('dead', 'replay', 'orders'))
    await until(() => seen.length === 5)
    assert.deepEqual(
      seen.map(({ message }) => message.n).filter((n) => n < 2),
      [0, 0, 1],
    )

    assert.deepEqual([(await run(at('seek', 'orders', '$'))).code, (await run(at('destroy', 'orders'))).code], [2, 2])
    await json(...at('seek', 'orders', new Date().toISOString(), '--yes'))
    assert.match((await run(at('destroy', 'orders', '--yes'))).stderr, /is alive/)
    await consumer.close()
    assert.deepEqual(await json(...at('destroy', 'orders', '--yes')), { group: 'workers', destroyed: true })
    assert.deepEqual(await server.cli('KEYS', 'night:*workers*'), [])
    await Promise.all([app.createProducer().cancel('orders', 'remind'), app.schedules('orders').remove('nightly')])
    assert.deepEqual(await server.cli('KEYS', 'night:*'), ['night:orders'])
  })

  it('shows the statistics again each second with --watch', async () => {
    await client.createProducer().add('watched', { n: 1 })
    const watching = startProcess(process.execPath, [CLI, 'stats', 'watched', '--watch', '--url', server.url])
    await watching.waitFor(/1 entry/)
    await client.createProducer().add('watched', { n: 2 })
    await watching.waitFor(/2 entries/)
    assert.equal((await watching.end('SIGINT')).code, 0)
  })

  it('fails on a missing stream, and on a wrong password without showing it', async () => {
    const missing = await run(['STATS', 'missing', '--url', server.url], {})
    assert.deepEqual([missing.code, /no stream "missing"/.test(missing.stderr)], [1, true])
    const refused = await run(['stats', 'a', '--url', `redis://nobody:hunter2@127.0.0.1:${server.port}`])
    assert.deepEqual([refused.code, /password/.test(refused.stderr), /hunter2/.test(refused.stderr)], [1, true, false])
  })

  it('shows stats as a table and as JSON, and trims', async () => {
    await bury('app:counted', numbered(2))
    await client.createProducer().add('app:counted', { n: 2 })
    assert.equal(
      (await run(['stats', 'counted', '--prefix', 'app:'])).stdout.replace(/[\d.]+m?s\n$/, 'AGE\n'),
      [
        'counted: 3 entries, 1 group\n',
        'GROUP    LAG  PENDING  RETRYING  DEAD  CONSUMERS  HELD  OLDEST',
        'workers    1        0         0     2          0     0  AGE\n',
      ].join('\n'),
    )
    const ageless = (stats) => ({ ...stats, groups: stats.groups.map((group) => ({ ...group, oldestAge: 0 })) })
    assert.deepEqual(ageless(await json('stats', 'app:counted')), ageless(await client.streamStats('app:counted')))
    assert.equal((await run(['trim', 'app:counted'])).stdout, '2 entries removed.\n')
    assert.deepEqual(await json('trim', 'app:counted'), { removed: 0 })
  })

  it('tails from an id, with types, and with nothing that commands a terminal', async () => {
    const ids = await client
      .createProducer()
      .addMany('tailed', [{ n: 1, bytes: Buffer.from([255]) }, { text: HOSTILE }])
    const { stdout } = await run(['tail', 'tailed', '--from', '0', '--limit', '2', '--json'])
    assert.deepEqual(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
      [
        { id: ids[0], message: { n: 1, bytes: { base64: '/w==' } } },
        { id: ids[1], message: { text: HOSTILE } },
      ],
    )
    assert.match((await run(['tail', 'tailed', '--from', ids[0], '--limit', '1'])).stdout, ESCAPED)
  })

  it('tails new entries until it is interrupted', async () => {
    await client.createProducer().add('live', { age: 'old' })
    const child = spawn(process.execPath, [CLI, 'tail', 'live', '--url', server.url])
    let printed = ''
    child.stdout.on('data', (chunk) => {
      printed += chunk
    })
    await until(async () => (await client.createProducer().add('live', { age: 'new' })) && printed, { interval: 50 })
    child.kill('SIGINT')
    assert.deepEqual(await once(child, 'exit'), [0, null])
    assert.match(printed, /^\d+-\d+ {2}\{"age":"new"\}\n/)
  })

  it('lists dead letters, all of them unless told otherwise', async () => {
    const ids = await bury('listed', numbered(230), HOSTILE)
    assert.deepEqual(
      (await json('dead', 'list', 'listed')).map(({ id }) => id),
      ids,
    )
    const [letter, ...more] = await json('dead', 'list', 'listed', '--after', ids[4], '--limit', '1')
    assert.deepEqual([letter.id, letter.message, letter.error, more], [ids[5], { n: 5 }, HOSTILE, []])
    const [head, row] = (await run(['dead', 'list', 'listed', '--limit', '1'])).stdout.split('\n')
    assert.match(head, /^ID +FAILED AT +ATTEMPTS +ERROR +MESSAGE$/)
    assert.match(row, ESCAPED)
  })

  it('lists everything as JSON, and says where a list is cut', async () => {
    const ids = await bury('long', numbered(200))
    await client.createProducer().addMany('long', numbered(101), { delay: '1h' })
    assert.deepEqual([(await json('list', 'long')).length, (await json('timers', 'long')).length], [200, 101])
    assert.deepEqual(await json('list', 'long', '--state', 'held'), [])
    for (const [limit, stderr] of [
      [100, `There are more. To go on, add --state dead --after ${ids[99]}\n`],
      [200, ''],
    ]) {
      const listed = await run(['list', 'long', '--json', '--limit', `${limit}`])
      assert.deepEqual([JSON.parse(listed.stdout).length, listed.stderr], [limit, stderr])
    }
    assert.match((await run(['timers', 'long'])).stderr, /There are more/)
  })

  it('replays and purges, and purges everything only with --yes', async () => {
    const ids = await bury('cleared', numbered(5))
    const dead = client.deadLetters('cleared', 'workers')
    assert.equal((await run(['dead', 'replay', 'cleared', ids[0]])).stdout, '1 dead letter replayed.\n')
    assert.deepEqual(await json('dead', 'purge', 'cleared', ids[1]), { purged: 1 })
    assert.equal((await run(['dead', 'purge', 'cleared', ids[1]])).code, 1)
    for (const [words, problem] of [
      [['purge', 'cleared'], /Add --yes/],
      [['purge', 'cleared', '', '--yes'], /is empty/],
      [['replay', 'cleared', ''], /is empty/],
      [['purge', 'cleared', ids[2], '--yes'], /not both/],
      [['purge', 'cleared', '--yes', '--group', ''], /--group is empty/],
      [['purge', 'cleared', '--yes', '--group', 'others', '--group', 'workers'], /--group is given twice/],
    ]) {
      const { code, stderr } = await run(['dead', ...words])
      assert.equal(code, 2)
      assert.match(stderr, problem)
    }

    await server.cli('XGROUP', 'CREATE', 'cleared', 'others', '$')
    assert.match((await run(['dead', 'purge', 'cleared', '--yes'])).stderr, /--group, as one of: others, workers/)
    assert.equal(await dead.count(), 3)
    assert.deepEqual(await json('dead', 'purge', 'cleared', '--yes', '--group', 'workers'), { purged: 3 })
    assert.deepEqual(await (await consume(client, 'cleared')).messages(1), [{ n: 0 }])
  })
})
