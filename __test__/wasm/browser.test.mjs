import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, it } from 'node:test'
import * as esbuild from 'esbuild'
import * as vite from 'vite'
import { fromRoot, root } from '../../scripts/lib/project.mjs'
import { launchBrowser, skipWithoutBrowser } from '../support/browser.mjs'
import { afterOwnExit, startProcess } from '../support/processes.mjs'

const ON_LOOPBACK = { host: '127.0.0.1', port: 0 }
const WITHOUT_COLOUR = { ...process.env, NO_COLOR: '1' }

describe('the WebAssembly build in a browser', { skip: skipWithoutBrowser() }, () => {
  const folder = fromRoot('examples/playground/dist')
  let browser, server, origin

  before(async () => {
    execFileSync('npx', ['vite', 'build', 'examples/playground'], { cwd: root })
    // A page of no content, with the package as a user's bundler sees it.
    const contents = "import * as feedwire from 'feedwire'; import * as om from 'feedwire/om'; export { feedwire, om }"
    const outfile = join(folder, 'library.js')
    await esbuild.build({ stdin: { contents, resolveDir: root }, bundle: true, format: 'esm', outfile })
    writeFileSync(join(folder, 'blank.html'), '<!doctype html><link rel="icon" href="data:,">')
    server = await vite.preview({ configFile: false, build: { outDir: folder }, preview: ON_LOOPBACK })
    origin = server.resolvedUrls.local[0]
    browser = await launchBrowser()
  })

  after(async () => {
    await browser?.close()
    await server?.close()
    rmSync(folder, { recursive: true })
  })

  /** A page on which any error fails the test. */
  async function open(t, url) {
    const page = await browser.newPage()
    const errors = []
    page.on('pageerror', (error) => errors.push(error.message))
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()))
    t.after(async () => {
      await page.close()
      assert.deepEqual(errors, [])
    })
    await page.goto(url)
    return page
  }

  it('the playground, offline: a handler fails, retries, and leaves a dead letter that can be replayed', async (t) => {
    const page = await open(t, origin)
    const shown = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor()
    await shown('#status', 'Live')
    await shown('.post', 'No server here')
    await page.context().setOffline(true)

    const failing = (checked) => page.getByRole('switch', { name: 'Make the handler fail', checked })
    await page.getByRole('link', { name: 'Consumer' }).click()
    await failing(false).click()
    await failing(true).waitFor()
    await page.getByLabel('Your post').fill('Hello @carol')
    await page.getByRole('button', { name: 'Post', exact: true }).click()
    await shown('#letters', 'after 4 attempts')
    assert.match(await page.textContent('#letters'), /The failure switch is on/)
    assert.deepEqual(await page.locator('#activity span').allTextContents(), [
      'Now a dead letter',
      ...[4, 3, 2, 1].map((attempt) => `Attempt ${attempt} of 4 failed`),
    ])

    await failing(true).click()
    await page.getByRole('button', { name: 'Replay dead letters' }).click()
    await shown('#activity', 'notified carol')
    await shown('#dead', /^0$/)

    await page.getByRole('link', { name: 'Home' }).click()
    await page.locator('.post', { hasText: 'Hello @carol' }).getByRole('button', { name: 'Like, 0' }).click()
    await page.getByRole('button', { name: 'Like, 1', pressed: true }).waitFor()
    await page.getByLabel('Act as').selectOption('carol')
    await page.getByRole('link', { name: 'Notifications, 3 unread' }).click()
    await shown('.notification', /alice mentioned you.*Hello @carol/)
  })

  it('`npm run playground` serves it', async (t) => {
    // In a group of its own, since npm does not pass a signal on to all that it starts.
    const serving = startProcess('npm', ['run', 'playground'], { cwd: root, detached: true, env: WITHOUT_COLOUR })
    const cancel = afterOwnExit('kill -9 -"$1"', serving.child.pid)
    const [url] = await serving.waitFor(/http:\/\/localhost:\d+\//, { timeout: 600_000 })
    const page = await open(t, url)
    t.after(() => process.kill(-serving.child.pid) && cancel())
    await page.locator('.post', { hasText: 'No server here' }).waitFor()
  })

  it('paints and runs timers while replies come without a pause', async (t) => {
    const page = await open(t, `${origin}blank.html`)
    const outcome = await page.evaluate(async () => {
      const { feedwire } = await import('./library.js')
      const client = feedwire.createClient('memory://')
      await client.connect()
      const seen = { frames: 0, timers: 0 }
      const onFrame = () => ++seen.frames < 5 && requestAnimationFrame(onFrame)
      const onTimer = () => ++seen.timers < 5 && setTimeout(onTimer, 1)
      requestAnimationFrame(onFrame)
      setTimeout(onTimer, 1)
      const giveUpAt = performance.now() + 20_000
      while ((seen.frames < 5 || seen.timers < 5) && performance.now() < giveUpAt) await client.streamExists('jobs')
      return seen
    })
    assert.deepEqual(outcome, { frames: 5, timers: 5 })
  })

  it('serves entities, both kinds of store and typed messages, and refuses the network', async (t) => {
    const page = await open(t, `${origin}blank.html`)
    const outcome = await page.evaluate(async () => {
      const { feedwire, om } = await import('./library.js')
      const client = feedwire.createClient({ url: 'memory://', groupName: 'g' })
      const books = new om.Repository(new om.Schema('book', { title: { type: 'text' } }), client)
      await books.createIndex()
      await books.save({ title: 'Running streams' })
      const book = await books.search().where('title').matches('run').return.first()

      const store = await feedwire.openFeedStore('memory+cassandra://')
      const user = await store.createUser({ id: 'u1', handle: 'Sample' })

      await client.createProducer().add('jobs', { text: 'é😀', bytes: Uint8Array.of(255) })
      const { message } = await new Promise((executable) =>
        client.createConsumer().listen({ name: 'jobs', executable }),
      )

      const refusal = await feedwire.openFeedStore('redis://localhost').catch((error) => error)
      return [
        book.title,
        user.handle,
        message.text,
        [...message.bytes],
        refusal instanceof feedwire.StoreError,
        refusal.code,
      ]
    })
    assert.deepEqual(outcome, ['Running streams', 'sample', 'é😀', [255], true, 'unsupported'])
  })
})
