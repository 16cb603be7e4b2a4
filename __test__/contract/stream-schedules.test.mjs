import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'
import { consume } from '../support/consuming.mjs'
import { until } from '../support/wait.mjs'

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000]
const message = { job: 'report', n: 1 }

forEachBackend((backend) => {
  function open(t) {
    const client = backend.connect(t)
    return { client, schedules: client.schedules('jobs') }
  }

  /** Starts a consumer, and gives the times of the ticks that it gets. */
  async function listen(client) {
    const ticks = []
    await consume(client, 'jobs', { handler: (_data, _stream, { dueAt }) => ticks.push(dueAt) })
    return ticks
  }

  it('adds one entry for each tick, however many run', async (t) => {
    const { client, schedules } = open(t)
    const others = [client.duplicate(), client.duplicate()]
    t.after(() => Promise.all(others.map((other) => other.close())))
    for (const other of others) other.runTimers('jobs')
    const ticks = await listen(client)
    await schedules.set('often', { every: 50, message, missed: 'all' })
    await until(() => ticks.length >= 15)
    assert.deepEqual(
      ticks,
      ticks.map((_, n) => ticks[0] + 50 * n),
    )
    assert.deepEqual([await schedules.remove('often'), await schedules.remove('often')], [true, false])
  })

  it('keeps its next tick when it is set again, unless its timing has changed, and leaves no key', async (t) => {
    const { client, schedules } = open(t)
    await schedules.set('{b} *', { every: '5m', message })
    await schedules.set('a', { cron: ' 0  3 * JAN,dec Mon-sun ', timeZone: 'asia/tokyo', message, missed: 'SKIP' })
    const [a, b] = await schedules.list()
    assert.deepEqual(a, {
      name: 'a',
      cron: '0 3 * JAN,dec Mon-sun',
      timeZone: 'asia/tokyo',
      missed: 'skip',
      message,
      nextAt: a.nextAt,
    })
    assert.equal(a.nextAt % DAY, 18 * HOUR)
    assert.deepEqual(b, { name: '{b} *', every: 5 * MINUTE, message, nextAt: b.nextAt })

    await backend.pass(client, 30)
    await schedules.set('{b} *', { every: 300_000, message: { n: 2 } })
    assert.deepEqual(await schedules.list(), [a, { ...b, message: { n: 2 } }])
    await schedules.set('{b} *', { every: '1h', message })
    assert.ok((await schedules.list())[1].nextAt > b.nextAt + 50 * MINUTE)

    await Promise.all([schedules.remove('a'), schedules.remove('{b} *')])
    if (backend.name !== 'acl') assert.deepEqual(await client.keys('*'), [])
  })

  it('ticks by a pattern with seconds', async (t) => {
    const { client, schedules } = open(t)
    const { messages, seen } = await consume(client, 'jobs')
    await schedules.set('each second', { cron: '* * * * * *', message })
    assert.deepEqual((await messages(1))[0], message)
    assert.equal(seen[0].attempt, 1)
  })

  it('makes one entry of missed ticks, or none, or each', async (t) => {
    const { client } = open(t)
    const firstTicks = {}
    for (const missed of ['once', 'skip', 'all']) {
      await client.schedules(missed).set('s', { every: 100, message, missed })
      firstTicks[missed] = (await client.schedules(missed).list())[0].nextAt
    }
    await backend.pass(client, 800)
    const ticks = { once: [], skip: [], all: [] }
    const handler = (_data, stream, { dueAt }) => ticks[stream].push((dueAt - firstTicks[stream]) / 100)
    await consume(client, Object.keys(ticks), { handler })
    await until(() => Object.values(ticks).every((some) => some.at(-1) >= 10))
    assert.deepEqual(ticks.all.slice(0, 8), [0, 1, 2, 3, 4, 5, 6, 7])
    assert.ok(ticks.once[0] >= 5 && ticks.skip[0] >= 6, JSON.stringify(ticks))
  })

  it('refuses a wrong schedule with its cause, and stores nothing', async (t) => {
    const { schedules } = open(t)
    for (const [schedule, cause, code = 'invalid_option'] of [
      [{}, /cron or every/],
      [{ cron: '* * * * *', every: '1m' }, /not both/],
      [{ cron: '0 0 30 2 *' }, /never matches/],
      [{ cron: '61 * * * *' }, /cron cannot be/],
      [{ cron: '*/90 * * * *' }, /step of 90 .* use every/],
      [{ cron: '0 1,0-23/48 * * *' }, /step of 48 .* use every/],
      [{ cron: '*/90 * * * * *' }, /60 seconds/],
      [{ cron: '0 0 */45 * *' }, /31 days/],
      [{ cron: '0 24-2 * * *' }, /cron cannot be/],
      [{ cron: '0 0 * * Mondays' }, /cron cannot be/],
      [{ cron: '* * *' }, /fields/],
      [{ cron: '0 0 0 1 1 * 2030' }, /fields/],
      [{ cron: '@daily', timeZone: 'Europe/Atlantis' }, /timeZone cannot be/],
      [{ every: '1m', timeZone: 'UTC' }, /timeZone is for cron/],
      [{ every: 0 }, /at least/],
      [{ every: '1m', missed: 'some' }, /missed must be/],
      [{ pattern: '* * * * *' }, /Use cron/],
      [{ every: '1m', mised: 'all' }, /Did you mean missed/],
      [{ every: '1m', message: undefined }, /message/, 'invalid_message'],
      [{ every: '1m', message: { text: 'x'.repeat(300_000) } }, /256 KiB/, 'too_large'],
    ]) {
      await assert.rejects(schedules.set('s', { message, ...schedule }), { code, message: cause })
    }
    await assert.rejects(schedules.set('', { every: '1m', message }), { message: /name/ })
    assert.deepEqual(await schedules.list(), [])
  })

  if (!backend.isMemory) return

  async function advanceTo(client, time) {
    const [seconds] = await client.call('TIME')
    await client.advanceTime(`${Date.parse(time) - seconds * 1000}ms`)
  }

  it('after a long outage, adds exactly what missed says', async (t) => {
    for (const [missed, count] of [
      ['once', 1],
      ['skip', 0],
      ['all', 1000],
    ]) {
      const { client, schedules } = open(t)
      await advanceTo(client, '2096-01-01T00:00:30Z')
      await schedules.set('s', { cron: '* * * * *', message, missed })
      await client.advanceTime('700d')
      const ticks = await listen(client)
      await client.advanceTime(0)
      const last = Date.parse('2096-01-01T00:00:00Z') + 700 * DAY
      assert.deepEqual(
        ticks,
        Array.from({ length: count }, (_, n) => last - (count - 1 - n) * MINUTE),
      )
    }
  })

  it('runs a year of nightly jobs under advanceTime', async (t) => {
    const { client, schedules } = open(t)
    await advanceTo(client, '2096-12-31T12:00:00Z')
    const ticks = await listen(client)
    await schedules.set('nightly', { cron: '@daily', message, missed: 'skip' })
    await client.advanceTime('365d')
    assert.deepEqual(
      ticks,
      Array.from({ length: 365 }, (_, day) => Date.parse('2097-01-01T00:00:00Z') + day * DAY),
    )
  })

  // From Sunday 1 January 2096, just after midnight. Each row: the pattern, and its first ticks.
  const SPELLINGS = [
    ['0 9 * * Monday', '01-02T09 01-09T09'],
    ['0 9 * * tues-Thursday', '01-03T09 01-04T09 01-05T09 01-10T09'],
    ['0 9 * * Friday#2', '01-13T09 02-10T09'],
    ['0 9 * * Fri-Mon', '01-01T09 01-02T09 01-06T09 01-07T09 01-08T09'],
    ['0 9 * * 7-1', '01-01T09 01-02T09 01-08T09'],
    ['0 22-2 * * *', '01-01T01 01-01T02 01-01T22 01-01T23 01-02T00'],
    ['0 12,21-3/3 * * *', '01-01T03 01-01T12 01-01T21 01-02T00'],
    ['0 9 1 December-February *', '01-01T09 02-01T09 12-01T09'],
    ['*/60 */24 * * *', '01-02T00 01-03T00'],
    ['@weekdays', '01-02T00 01-03T00 01-04T00 01-05T00 01-06T00 01-09T00'],
    ['@Weekends', '01-07T00 01-08T00 01-14T00'],
  ]
  it('reads whole names, ranges that wrap round, and nicknames', async (t) => {
    for (const [cron, times] of SPELLINGS) {
      const { client, schedules } = open(t)
      await advanceTo(client, '2096-01-01T00:01:00Z')
      const ticks = await listen(client)
      await schedules.set('s', { cron, message })
      await advanceTo(client, `2096-${times.slice(-8)}:30:00Z`)
      assert.equal(ticks.map((tick) => new Date(tick).toISOString().slice(5, 13)).join(' '), times, cron)
    }
  })

  it('keeps running a stored pattern whose step it would now refuse', async (t) => {
    const { client, schedules } = open(t)
    await advanceTo(client, '2096-01-01T00:01:00Z')
    await schedules.set('s', { cron: '@daily', message })
    await client.hSet((await client.keys('*:schedules'))[0], 's', '{"cron":"*/90 * * * *","timeZone":"UTC"}')
    const ticks = await listen(client)
    await client.advanceTime('2h')
    assert.equal(ticks.length, 2)
  })

  // Far ahead, since the clock only goes forward. Each row: the first day in UTC, the pattern, and its ticks from then.
  const CHANGES = {
    'Europe/Berlin': [
      ['2096-03-24T00', '30 2 * * *', '24T01:30 25T01:00 26T00:30'],
      ['2096-03-24T23', '0,30 1-3 * * *', '25T00:00 25T00:30 25T01:00 25T01:30 25T23:00'],
      ['2096-03-24T23', '15 * * * *', '24T23:15 25T00:15 25T01:15 25T02:15'],
      ['2096-03-24T22', '0 */2 * * *', '24T23:00 25T01:00 25T02:00 25T04:00'],
      ['2096-10-27T21', '0 */2 * * *', '27T22:00 28T00:00 28T03:00 28T05:00'],
      ['2096-10-27T00', '30 2 * * *', '27T00:30 28T00:30 29T01:30'],
      ['2096-10-27T23', '*/30 2 * * *', '28T00:00 28T00:30 29T01:00'],
      ['2096-10-27T23', '15 * * * *', '27T23:15 28T00:15 28T01:15 28T02:15'],
    ],
    'America/New_York': [
      ['2096-03-10T00', '30 2 * * *', '10T07:30 11T07:00 12T06:30'],
      ['2096-11-03T00', '30 1 * * *', '03T05:30 04T05:30 05T06:30'],
      ['2096-11-04T04', '@hourly', '04T05:00 04T06:00 04T07:00 04T08:00'],
    ],
  }
  for (const [timeZone, rows] of Object.entries(CHANGES)) {
    it(`crosses both changes of daylight saving in ${timeZone}`, async (t) => {
      for (const [start, cron, times] of rows) {
        const { client, schedules } = open(t)
        await advanceTo(client, `${start}:01:00Z`)
        const ticks = await listen(client)
        await schedules.set('s', { cron, timeZone, message })
        await advanceTo(client, `${start.slice(0, 8)}${times.slice(-8)}:30Z`)
        assert.equal(ticks.map((tick) => new Date(tick).toISOString().slice(8, 16)).join(' '), times, cron)
      }
    })
  }
})
