import type { NextFunction, Request, Response } from 'express'
import { HttpError } from './errors.js'

/** Refuses any query parameter but these. A search that ignored a misspelt one would find everybody. */
export function parameters(...names: string[]) {
  return <Path>(request: Request<Path>, _response: Response, next: NextFunction): void => {
    refuseOthers(request.query, names, 'a parameter of this route')
    next()
  }
}

export function bodyOf(request: Pick<Request, 'body'>): object {
  const body: unknown = request.body
  if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body
  throw new HttpError('invalid_request', 'Send a JSON object, with the header "Content-Type: application/json".')
}

export function refuseOthers(given: object, names: string[], what: string): void {
  const other = Object.keys(given).find((name) => !names.includes(name))
  if (other === undefined) return
  const known = names.join(', ') || 'none'
  throw new HttpError('invalid_request', `${JSON.stringify(other)} is not ${what}, which has ${known}.`)
}
