// Reads the parts of a request. The store checks ids, handles and bodies itself, so they are passed on as they came.
import type { NextFunction, Request, Response } from 'express'
import type { Cursor, Page } from 'feedwire'
import { HttpError } from './errors.js'

type Names = readonly string[]

/** Refuses whatever else a request has. A field such as `isPrivate` must never be dropped without a word. */
export function takes({ query = [], body = [] }: { query?: Names; body?: Names } = {}) {
  return <Path>(request: Request<Path>, _response: Response, next: NextFunction): void => {
    refuseOthers(request.query, query, 'parameter')
    // A body that is not JSON is left unread.
    if (request.body || Number(request.get('content-length')) > 0) refuseOthers(bodyOf(request), body, 'field')
    next()
  }
}

function refuseOthers(given: object, names: Names, kind: string): void {
  const other = Object.keys(given).find((name) => !names.includes(name))
  if (other === undefined) return
  const known = names.join(', ') || 'none'
  throw new HttpError('invalid_request', `${JSON.stringify(other)} is not a ${kind} of this route, which has ${known}.`)
}

export function bodyOf<Fields>(request: Pick<Request, 'body'>): Fields {
  const body: unknown = request.body
  if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body as Fields
  throw new HttpError('invalid_request', 'Send a JSON object, with the header "Content-Type: application/json".')
}

export function parameterOf(request: Request, name: string): string | undefined {
  const value = request.query[name]
  if (value === undefined || typeof value === 'string') return value?.trim() || undefined
  throw new HttpError('invalid_request', `Give "${name}" only once.`)
}

export function flagOf(request: Request, name: string): boolean {
  const flag = parameterOf(request, name)?.toLowerCase() ?? 'false'
  if (flag === 'true' || flag === 'false') return flag === 'true'
  throw new HttpError('invalid_request', `"${name}" must be true or false.`)
}

export function limitOf(request: Request): number | undefined {
  const limit = parameterOf(request, 'limit')
  if (limit === undefined) return undefined
  if (/^0*[1-9]\d{0,8}$/.test(limit)) return Number(limit)
  throw new HttpError('invalid_request', '"limit" must be a whole number from 1, such as 20.')
}

export function pageOf(request: Request): Page {
  return { limit: limitOf(request), before: cursorOf(request, 'before'), after: cursorOf(request, 'after') }
}

export function formatCursor({ createdAt, id }: Cursor): string {
  return `${createdAt}:${id}`
}

function cursorOf(request: Request, name: string): Cursor | undefined {
  const text = parameterOf(request, name)
  if (text === undefined) return undefined
  const [, createdAt, id] = /^(\d+):(.+)$/.exec(text) ?? []
  if (createdAt && id) return { createdAt: Number(createdAt), id }
  throw new HttpError('invalid_request', `"${name}" must be a cursor from an earlier page: <createdAt>:<id>.`)
}
