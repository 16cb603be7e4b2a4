import { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import express, { type Express, type Response } from 'express'
import type { RedisClient } from 'feedwire'
import { cached } from './cache.js'

const MAX_ROWS = 1_000_000
const ROWS_PER_QUERY = 5000
const QUERY_MS = 20

export function createApp(client: RedisClient, maxAgeSeconds: number): Express {
  const app = express()
  app.param('rows', (_request, response, next, rows: string) => {
    if (/^\d+$/.test(rows) && Number(rows) <= MAX_ROWS) return next()
    refuse(response, `The number of rows must be from 0 to ${MAX_ROWS}.`)
  })
  // The cache's key is made from the path alone, so a parameter would get the page of a request without it.
  app.use('/reports', (request, response, next) => {
    const [name] = Object.keys(request.query)
    if (name === undefined) return next()
    refuse(response, `${JSON.stringify(name)} is not a parameter of a report, which has none.`)
  })
  app.get(
    '/reports/:rows',
    cached(client, maxAgeSeconds, (request) => {
      const rows = Number(request.params.rows)
      return { key: `cache:report:${rows}`, type: 'text/csv', render: () => Readable.from(report(rows)) }
    }),
  )
  return app
}

function refuse(response: Response, message: string): void {
  response.status(400).json({ error: { code: 'invalid_request', message } })
}

/** Stands for something slow, such as an export from a database. */
async function* report(rows: number): AsyncGenerator<string> {
  const renderedAt = new Date().toISOString()
  yield 'number,square,rendered_at\n'
  for (let first = 1; first <= rows; first += ROWS_PER_QUERY) {
    await sleep(QUERY_MS)
    const numbers = Array.from({ length: Math.min(ROWS_PER_QUERY, rows - first + 1) }, (_, at) => first + at)
    yield numbers.map((number) => `${number},${number ** 2},${renderedAt}\n`).join('')
  }
}
