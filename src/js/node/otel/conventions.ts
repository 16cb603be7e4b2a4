// Names and attributes follow OpenTelemetry's semantic conventions for messaging spans.
import { type Attributes, type Span, SpanStatusCode } from '@opentelemetry/api'
import { type FeedwireError, isRetryLater } from '../../core/errors.js'
import { type StoredError, storeError } from '../../stream/stored-error.js'

export function noteFailure(span: Span, thrown: unknown, about?: Attributes): void {
  if (isRetryLater(thrown)) {
    span.setAttribute('messaging.feedwire.retry_later', true)
    return
  }
  // The stored form is bounded, and safe to make from whatever was thrown.
  const error: StoredError = JSON.parse(storeError(thrown))
  span.addEvent('exception', {
    'exception.type': error.name,
    'exception.message': error.message,
    'exception.stacktrace': error.stack,
    ...about,
  })
  span.setAttribute('error.type', error.name === 'FeedwireError' ? (thrown as FeedwireError).code : error.name)
  span.setStatus({ code: SpanStatusCode.ERROR, message: error.message })
}

export function operation(name: 'send' | 'process', destination: string): Attributes {
  return {
    'messaging.system': 'feedwire',
    'messaging.operation.name': name,
    'messaging.operation.type': name,
    'messaging.destination.name': destination,
  }
}

/** Ends the span when the work does, and as a failure if that throws. */
export async function endWith<Result>(span: Span, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (thrown) {
    noteFailure(span, thrown)
    throw thrown
  } finally {
    span.end()
  }
}
