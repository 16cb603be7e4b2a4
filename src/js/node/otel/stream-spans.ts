import { type Attributes, context, ROOT_CONTEXT, type Span, SpanKind, type Tracer, trace } from '@opentelemetry/api'
import { isRetryLater } from '../../core/errors.js'
import type { Around } from '../../core/observing.js'
import { endWith, noteFailure, operation } from './conventions.js'
import { contextIn, type Headers, linksIn, withContext } from './headers.js'

interface AddCall {
  stream: string
  messages: readonly unknown[]
  headers?: Headers | undefined
}

interface Delivery {
  id: string
  attempt: number
  headers?: Headers
}

interface BatchCall {
  entries: readonly Delivery[]
  /** What each entry that failed by itself threw, by its id. */
  failures: ReadonlyMap<string, unknown>
}

type HandlerCall = { stream: string; group: string } & (Delivery | BatchCall)

const ENTRY_ID = /^\d+-\d+$/

export function aroundAdd(tracer: Tracer, call: AddCall): Around {
  return (add) => {
    // These are not judged yet.
    const stream = typeof call.stream === 'string' ? call.stream : ''
    const count = Array.isArray(call.messages) ? call.messages.length : 0
    // Headers that already name a span keep it, as the conventions ask.
    const links = linksIn(call.headers)
    const span = tracer.startSpan(`send ${stream}`, {
      kind: links.length > 0 ? SpanKind.CLIENT : SpanKind.PRODUCER,
      attributes: { ...operation('send', stream), ...(count !== 1 && { 'messaging.batch.message_count': count }) },
      links,
    })
    return endWith(span, async () => {
      if (links.length === 0) call.headers = withContext(call.headers, trace.setSpan(context.active(), span))
      const result = await add()
      // A timer has a key, and no id yet.
      const id = count === 1 ? String(result) : ''
      if (ENTRY_ID.test(id)) span.setAttribute('messaging.message.id', id)
      return result
    })
  }
}

export function aroundAttempt(tracer: Tracer, call: HandlerCall): Around {
  return async (handle, signal) => {
    // A span has one parent, so a batch starts a trace of its own, with a link to each entry's.
    const parent = 'entries' in call ? ROOT_CONTEXT : contextIn(call.headers)
    const deliveries = 'entries' in call ? call.entries : [call]
    const attributes = {
      ...operation('process', call.stream),
      'messaging.consumer.group.name': call.group,
      ...('entries' in call ? { 'messaging.batch.message_count': deliveries.length } : describe(call)),
    }
    const links = deliveries.flatMap((one) =>
      linksIn(one.headers).map((link) => ({ ...link, attributes: describe(one) })),
    )
    const span = tracer.startSpan(`process ${call.stream}`, { kind: SpanKind.CONSUMER, attributes, links }, parent)

    const end = (failure?: { thrown: unknown }): void => {
      if (!span.isRecording()) return
      if ('entries' in call) noteEntryFailures(span, call.failures)
      if (failure) noteFailure(span, failure.thrown)
      span.end()
    }
    // A handler that hangs would keep its span from ever being exported.
    const endIfOverdue = (): void => {
      if (signal?.reason?.code === 'handler_timeout') end({ thrown: signal.reason })
    }
    signal?.addEventListener('abort', endIfOverdue)
    try {
      const result = await context.with(trace.setSpan(parent, span), handle)
      end()
      return result
    } catch (thrown) {
      end({ thrown })
      throw thrown
    } finally {
      signal?.removeEventListener('abort', endIfOverdue)
    }
  }
}

function describe({ id, attempt }: Delivery): Attributes {
  return { 'messaging.message.id': id, 'messaging.feedwire.attempt': attempt }
}

function noteEntryFailures(span: Span, failures: BatchCall['failures']): void {
  for (const [id, thrown] of failures) noteFailure(span, thrown, { 'messaging.message.id': id })
  const count = [...failures.values()].filter((thrown) => !isRetryLater(thrown)).length
  if (count > 0) span.setAttribute('messaging.feedwire.failed_count', count)
}
