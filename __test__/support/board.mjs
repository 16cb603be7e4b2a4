// bull-board on a free port, to be asked through its HTTP API or opened in a browser.
import { once } from 'node:events'
import { createBullBoard } from '@bull-board/api'
import { ExpressAdapter } from '@bull-board/express'
import express from 'express'

/** `view` and `press` act on the adapter's queue. A reply has its status code as `http`. */
export async function startBoard(t, adapter) {
  const serverAdapter = new ExpressAdapter()
  createBullBoard({ serverAdapter, queues: [adapter], options: { validateResponses: true } })
  const server = express().use(serverAdapter.getRouter()).listen(0, '127.0.0.1')
  await once(server, 'listening')
  t.after(() => server.close().closeAllConnections())
  const [origin, queue] = [`http://127.0.0.1:${server.address().port}`, encodeURIComponent(adapter.getName())]

  async function call(method, path, body = method === 'GET' ? undefined : {}) {
    const headers = { connection: 'close', 'content-type': 'application/json' }
    const response = await fetch(`${origin}/api/${path}`, { method, headers, body: JSON.stringify(body) })
    return { ...JSON.parse((await response.text()) || '{}'), http: response.status }
  }
  const ask = (status, page = 1) =>
    call('GET', `queues?activeQueue=${queue}&status=${status}&page=${page}&jobsPerPage=10`)
  return {
    adapter,
    pageUrl: `${origin}/queue/${queue}`,
    call,
    ask,
    view: async (status, page) => (await ask(status, page)).queues[0],
    press: (path, method = 'PUT', body = {}) => call(method, `queues/${queue}/${path}`, body),
  }
}

/** A page that asks no host but the board's, which wants fonts from another. `errors` gathers what its scripts throw. */
export async function openPage(browser, url) {
  const [page, errors] = [await browser.newPage({ locale: 'en-US' }), []]
  await page.route(
    ({ origin }) => origin !== new URL(url).origin,
    (route) => route.abort(),
  )
  page.on('pageerror', (error) => errors.push(error))
  await page.goto(url)
  return { page, errors }
}
