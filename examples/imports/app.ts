import { randomUUID } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import express, { type ErrorRequestHandler, type Express, type Response } from 'express'
import { FeedwireError, type RedisClient } from 'feedwire'
import { z } from 'zod'
import { BOARD_PATH, createBoard } from './board.js'
import { addressesKey, importAddresses, importsKey, TENANTS, uploadKey } from './job.js'

/** Seen from the bundle, which is in dist/. */
const PAGE = fileURLToPath(new URL('../public', import.meta.url))
const LISTED_IMPORTS = 20
const UPLOAD_SECONDS = 24 * 60 * 60

// A real app takes the tenant from its login.
const Tenant = z.enum(TENANTS)
const Upload = z.strictObject({ fileName: z.string().trim().min(1).max(255), text: z.string() })

export function createApp(client: RedisClient): Express {
  const imports = client.jobs(importAddresses)
  const app = express()
  app.use(BOARD_PATH, createBoard(client))
  // JSON only: a page on another site cannot send that type without asking first.
  app.use(express.static(PAGE), express.json({ limit: '1mb' }))

  // The file, its job and its place in the tenant's list are stored together, or not at all.
  app.post('/tenants/:tenant/imports', async (request, response) => {
    const [tenant, { fileName, text }] = [Tenant.parse(request.params.tenant), Upload.parse(request.body)]
    const id = randomUUID()
    await client
      .multi()
      .setEx(uploadKey(id), UPLOAD_SECONDS, text)
      .lPush(importsKey(tenant), id)
      .lTrim(importsKey(tenant), 0, LISTED_IMPORTS - 1)
      .addJob(importAddresses, { fileName }, { id, tenant })
      .exec()
    response.status(202).json({ id })
  })

  app.delete('/tenants/:tenant/imports/:id', async (request, response) => {
    const [tenant, job] = [Tenant.parse(request.params.tenant), imports.get(request.params.id)]
    if ((await job.status())?.tenant !== tenant) refuse(response, 404, 'There is no such import.')
    else if (await job.cancel()) response.status(204).end()
    else refuse(response, 409, 'The import has already ended.')
  })

  // Server-sent events: the status of each of the tenant's latest imports, now and whenever it changes.
  app.get('/tenants/:tenant/imports', async (request, response) => {
    const tenant = Tenant.parse(request.params.tenant)
    const left = new AbortController()
    response.on('close', () => left.abort())
    const ids = await client.lRange(importsKey(tenant), 0, -1)
    response.type('text/event-stream').flushHeaders()

    async function relay(id: string): Promise<void> {
      const job = imports.get(id)
      // A job is gone once its `keep` has passed.
      if (!(await job.status())) return
      for await (const status of job.watch({ signal: left.signal })) {
        const addresses = await client.sCard(addressesKey(tenant))
        // An error's stack is for the operator.
        const error = 'error' in status ? status.error?.message : undefined
        response.write(`data: ${JSON.stringify({ status: { ...status, error }, addresses })}\n\n`)
      }
    }
    // After a failure, the browser connects again by itself.
    await Promise.all(ids.map(relay)).catch(() => response.end())
  })

  return app.use(answerError)
}

function refuse(response: Response, status: number, message: string): void {
  response.status(status).json({ message })
}

const answerError: ErrorRequestHandler = (error, _request, response, next) => {
  if (error instanceof z.ZodError) refuse(response, 400, z.prettifyError(error))
  else if (error instanceof FeedwireError && error.retryable) refuse(response, 503, error.message)
  else if (error.type === 'entity.too.large') refuse(response, 413, 'The file is over 1 MB.')
  else if (error.expose) refuse(response, error.status, error.message)
  else next(error)
}
