// The imports example in headless Chromium, with two replicas on a real Redis.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { openPage } from '../support/board.mjs'
import { launchBrowser } from '../support/browser.mjs'
import { startProcess } from '../support/processes.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const MARKUP = '<img id=markup src=x>.txt'

it('two tenants import side by side, and one cancels', async (t) => {
  const [redis, browser] = await Promise.all([startRedis(), launchBrowser()])
  const env = { ...process.env, PORT: '0', REDIS_URL: redis.url }
  const replicas = [0, 1].map(() =>
    startProcess(process.execPath, [fromRoot('examples/imports/dist/server.mjs')], { env }),
  )
  t.after(async () => {
    await browser.close()
    await Promise.all(replicas.map((replica) => replica.end()))
    await redis.stop()
  })
  const [[, origin]] = await Promise.all(replicas.map((replica) => replica.waitFor(/Listening on (\S+)\n/)))
  const { page, errors } = await openPage(browser, origin)
  const [north, south] = ['North', 'South'].map((name) => page.getByRole('region', { name }))
  const rowOf = (name) => page.getByRole('listitem').filter({ hasText: name })
  async function upload(tenant, name, text) {
    await tenant.locator('input').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })
    await rowOf(name).waitFor()
  }
  const progressOf = (name) =>
    rowOf(name)
      .getByRole('progressbar')
      .evaluate(({ value }) => value)

  const long = Array.from({ length: 10_000 }, (_, n) => `reader-${n}@example.com`).join('\n')
  for (const name of ['first.txt', 'second.txt', 'third.txt']) await upload(north, name, long)
  await rowOf('third.txt').getByText("Waiting for one of this tenant's imports").waitFor()
  const before = await until(() => progressOf('first.txt'))
  await until(async () => (await progressOf('first.txt')) > before)

  await upload(south, MARKUP, '\uFEFFOne@example.com\r\n\r\n one@example.com \r\ntwo@example.com\r\nnobody\r\n')
  await south.getByText('Imported 3 addresses, and skipped 1 other line').waitFor()
  await south.getByText('2 addresses', { exact: true }).waitFor()
  assert.equal(await page.locator('#markup').count(), 0)
  await upload(south, 'notes.txt', 'Nothing here')
  await south.getByText('Failed: No line of the file is an email address.').waitFor()

  const [firstId] = await redis.cli('LRANGE', 'tenant:north:imports', -1, -1)
  assert.equal((await fetch(`${origin}/tenants/south/imports/${firstId}`, { method: 'DELETE' })).status, 404)
  await rowOf('first.txt').getByRole('button', { name: 'Cancel' }).click()
  await rowOf('first.txt').getByText('Cancelled').waitFor()
  // Its slot is free only once its handler has stopped.
  await until(() => progressOf('third.txt'))

  await page.reload()
  await rowOf('first.txt').getByText('Cancelled').waitFor()
  assert.equal(await rowOf('first.txt').getByRole('button').count(), 0)
  assert.deepEqual(errors, [])
})
