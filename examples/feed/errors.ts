import type { ErrorRequestHandler } from 'express'
import { FeedwireError } from 'feedwire'

const STATUS_OF_CODE: Record<string, number> = {
  invalid_request: 400,
  invalid_id: 400,
  invalid_handle: 400,
  invalid_body: 400,
  invalid_message: 400,
  invalid_option: 400,
  invalid_cursor: 400,
  self_follow: 400,
  forbidden: 403,
  user_not_found: 404,
  post_not_found: 404,
  space_not_found: 404,
  route_not_found: 404,
  events_off: 404,
  unsupported: 404,
  user_exists: 409,
  handle_taken: 409,
  post_exists: 409,
  space_exists: 409,
  cursor_expired: 410,
  too_large: 413,
  connection_failed: 503,
  client_closed: 503,
  queue_full: 503,
  timeout: 503,
  outcome_unknown: 504,
}

/** A refusal by the app itself, in the same shape as feedwire's. */
export class HttpError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message)
  }
}

export const sendError: ErrorRequestHandler = (error, _request, response, _next) => {
  const { code, message } = explain(error)
  const status = STATUS_OF_CODE[code] ?? 500
  if (status < 500) {
    response.status(status).json({ error: { code, message } })
    return
  }
  // The cause of a fault names servers, so it goes to the log and not to the caller.
  console.error(error)
  response.status(status).json({ error: { code, message: 'The request failed on the server. Its log says why.' } })
}

function explain(error: Error & { status?: number }): { code: string; message: string } {
  if (error instanceof FeedwireError || error instanceof HttpError) return error
  // Express marks what it refuses, such as malformed JSON, with a status.
  if (error.status === 413) return { code: 'too_large', message: error.message }
  if (error.status !== undefined && error.status < 500) return { code: 'invalid_request', message: error.message }
  return { code: 'internal_error', message: error.message }
}
