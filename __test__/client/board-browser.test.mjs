// The board's pages in headless Chromium.
import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { FeedwireAdapter } from 'feedwire/bull-board'
import { openPage, startBoard } from '../support/board.mjs'
import { launchBrowser } from '../support/browser.mjs'
import { consume, numbered } from '../support/consuming.mjs'
import { setStage } from '../support/faults.mjs'
import { until } from '../support/wait.mjs'

describe('bull-board in a browser', () => {
  let browser
  before(async () => {
    browser = await launchBrowser()
  })
  after(() => browser.close())

  async function open(t, client, query = '') {
    const { pageUrl } = await startBoard(t, new FeedwireAdapter(client, 'jobs', 'workers'))
    const { page, errors } = await openPage(browser, pageUrl + query)
    t.after(() => page.close().then(() => assert.deepEqual(errors, [])))
    return page
  }

  const cardsOn = (page) => page.getByRole('main').getByRole('link', { name: /^#?(\d+-\d+|timer:.*)$/ })

  /** Each tab's count must be the length of its list, and `ids` must be on one tab each. Gives the counts. */
  async function readTabs(t, client, ids) {
    const [page, counts, listed] = [await open(t, client), {}, []]
    for (const tab of ['active', 'waiting', 'delayed', 'failed']) {
      const link = page.getByRole('link', { name: new RegExp(`^${tab}`, 'i') })
      await Promise.all([page.waitForResponse(new RegExp(`api/queues.*status=${tab}`)), link.click()])
      counts[tab] = Number((await link.textContent()).replace(/\D/g, ''))
      await until(async () => (await cardsOn(page).count()) === counts[tab])
      // The last tab's cards may still be there, and as many.
      const idsShown = async () => (await cardsOn(page).allTextContents()).map((id) => id.replace('#', ''))
      listed.push(...(await until(() => idsShown().then((shown) => !listed.includes(shown[0]) && shown))))
    }
    assert.deepEqual(listed.toSorted(), ids.toSorted())
    return counts
  }

  it('has every entry of a paused, ordered group on one tab', async (t) => {
    const { client, stats } = await setStage(t)
    const producer = client.createProducer()
    const ids = await producer.addMany(
      'jobs',
      numbered(8).map(({ n }) => ({ n, key: n % 2 })),
    )
    await consume(client, 'jobs', {
      orderBy: { key: 'key', onDead: 'hold' },
      retryTime: '1h',
      handler: ({ message }) => Promise.reject({ message: 'down', code: message.n === 0 && 'unrecoverable' }),
    })
    await until(async () => (await stats()).held === 6 && (await stats()).pending === 0)
    await client.group('jobs', 'workers').pause()
    ids.push(...(await producer.addMany('jobs', numbered(2, 8))))
    assert.deepEqual(await readTabs(t, client, ids), { active: 0, waiting: 8, delayed: 1, failed: 1 })
  })

  it('has every entry of a limited group on one tab', async (t) => {
    const { client, add, spawn } = await setStage(t)
    const ids = await add(9)
    await spawn({ rateLimit: { max: 2, per: '1h' }, concurrency: 4, acts: { all: 'hang' } }).heard('start', 2)
    assert.deepEqual(await readTabs(t, client, ids), { active: 2, waiting: 7, delayed: 0, failed: 0 })
  })

  it('has every entry of a crashed group on one tab', async (t) => {
    const { client, add, spawn, stats } = await setStage(t)
    const ids = await add(7)
    const worker = spawn({ concurrency: 2, acts: { all: 'hang' } })
    await worker.heard('start', 2)
    await worker.end('SIGKILL')
    ids.push(...(await add(2, 7)))
    const { pending } = await stats()
    assert.ok(pending >= 2)
    assert.deepEqual(await readTabs(t, client, ids), { active: pending, waiting: 9 - pending, delayed: 0, failed: 0 })
  })

  it("shows the server's figures in memory, and a timer with % in its key", async (t) => {
    const client = createClient({ url: 'memory://', groupName: 'workers' })
    t.after(() => client.close())
    await client.createGroup('jobs')
    await client.createProducer().add('jobs', { offer: 'half price' }, { key: '50% off', delay: '1h' })
    const page = await open(t, client, '?status=delayed')
    await Promise.all([page.waitForResponse(/timer%3A[^/]*$/), cardsOn(page).click()])
    await page.getByText('half price').waitFor()
    // The board's icons have no names. That of Redis is the first in the header's list.
    await page.getByRole('banner').getByRole('list').getByRole('button').first().click()
    await page.getByText('in memory, in this process').waitFor()
  })
})
