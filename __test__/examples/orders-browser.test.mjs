// The orders example's board in headless Chromium, with the data in a real Redis.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient } from 'feedwire'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { openPage } from '../support/board.mjs'
import { launchBrowser, skipWithoutBrowser } from '../support/browser.mjs'
import { startProcess } from '../support/processes.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const PAYMENTS = '{shop}:payments'
const MARKUP = '<img id="markup" src="x">'

it("an operator reads a dead letter's stack, retries it, and pauses the group", {
  skip: skipWithoutBrowser(),
}, async (t) => {
  const [redis, browser] = await Promise.all([startRedis(), launchBrowser()])
  const env = { ...process.env, PORT: '0', REDIS_URL: redis.url }
  const program = startProcess(process.execPath, [fromRoot('examples/orders/dist/server.mjs')], { env })
  const client = createClient({ url: redis.url })
  t.after(async () => {
    await browser.close()
    await Promise.all([client.close(), program.end()])
    await redis.stop()
  })
  const [, origin] = await program.waitFor(/Listening on (\S+)\n/)
  const body = JSON.stringify({ id: '7', account: `declined ${MARKUP}`, cents: 1900 })
  await fetch(`${origin}/orders`, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
  await until(() => client.deadLetters(PAYMENTS, 'billing').count())

  const { page, errors } = await openPage(browser, `${origin}/board`)
  const confirm = () => page.getByRole('button', { name: 'Confirm' }).click()

  await page
    .getByRole('navigation')
    .getByRole('link', { name: `${PAYMENTS} (billing)` })
    .click()
  await page.getByRole('link', { name: /^failed/i }).click()
  await page.getByRole('button', { name: 'Retry all' }).waitFor()
  await page.getByRole('tabpanel', { name: 'Error' }).getByText('Caused by').waitFor()
  assert.match(
    await page.getByRole('tabpanel', { name: 'Error' }).textContent(),
    /UnrecoverableError: The card was declined\s+at .*executable[\s\S]*Caused by: The card was declined/,
  )
  await page.getByRole('tab', { name: 'Data' }).click()
  await page.getByText('<img id=').waitFor()
  assert.equal(await page.locator('#markup').count(), 0)

  // The board's icons have no names. Retry is the first on a card, and the queue's menu the first on the page.
  const buttons = page.getByRole('main').getByRole('button')
  await buttons.nth(3).click()
  await confirm()
  await program.waitFor(/billing: charge "7"/)

  await buttons.first().click()
  await page.getByRole('menuitem', { name: 'Pause' }).click()
  await confirm()
  await page.getByRole('navigation').getByText('Paused').waitFor()
  const { groups } = await client.streamStats(PAYMENTS)
  assert.deepEqual(
    groups.map(({ name, isPaused, dead }) => [name, isPaused, dead]),
    [
      ['billing', true, 0],
      ['journal', false, 0],
    ],
  )
  assert.deepEqual(errors, [])
})
