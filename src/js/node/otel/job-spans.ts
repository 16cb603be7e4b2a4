import { type Attributes, context, SpanKind, type Tracer, trace } from '@opentelemetry/api'
import type { Around } from '../../core/observing.js'
import { endWith, operation } from './conventions.js'
import { contextIn, type Headers, linksIn, withContext } from './headers.js'

interface Kind {
  queue: string
  name: string
}

interface AddCall extends Kind {
  jobs: readonly { headers: Headers | undefined }[]
}

interface AttemptCall extends Kind {
  id: string
  tenant: string | undefined
  attempt: number
  headers: Headers
  isCleanup: boolean
}

interface StepCall {
  name: string
  kind: string
}

function describe(action: 'send' | 'process', { queue, name }: Kind): Attributes {
  return { ...operation(action, queue), 'messaging.feedwire.job': name }
}

export function aroundJobAdd(tracer: Tracer, call: AddCall): Around {
  return (add) => {
    const { jobs, name } = call
    // Headers that already name a span keep it, as the conventions ask.
    const links = jobs.map(({ headers }) => linksIn(headers))
    const span = tracer.startSpan(`send ${name}`, {
      kind: SpanKind.PRODUCER,
      attributes: {
        ...describe('send', call),
        ...(jobs.length !== 1 && { 'messaging.batch.message_count': jobs.length }),
      },
      links: links.flat(),
    })
    return endWith(span, async () => {
      const carried = trace.setSpan(context.active(), span)
      for (const [at, job] of jobs.entries())
        if (links[at]?.length === 0) job.headers = withContext(job.headers, carried)
      const result = await add()
      const [handle] = [result].flat() as { id: string; isNew: boolean }[]
      if (handle && jobs.length === 1) {
        span.setAttributes({ 'messaging.message.id': handle.id, 'messaging.feedwire.is_new': handle.isNew })
      }
      return result
    })
  }
}

export function aroundJobAttempt(tracer: Tracer, call: AttemptCall): Around {
  return (handle) => {
    const { name, id, tenant, attempt, headers, isCleanup } = call
    const parent = contextIn(headers)
    const attributes = {
      ...describe('process', call),
      'messaging.message.id': id,
      'messaging.feedwire.attempt': attempt,
      'messaging.feedwire.tenant': tenant,
    }
    const options = { kind: SpanKind.CONSUMER, attributes, links: linksIn(headers) }
    const span = tracer.startSpan(`${isCleanup ? 'clean up' : 'process'} ${name}`, options, parent)
    return endWith(span, async () => {
      const outcome = await context.with(trace.setSpan(parent, span), handle)
      span.setAttribute('messaging.feedwire.outcome', String(outcome))
      return outcome
    })
  }
}

export function aroundStep(tracer: Tracer, { name, kind }: StepCall): Around {
  return (work) => {
    const span = tracer.startSpan(`${kind} ${name}`, { attributes: { 'messaging.feedwire.step': name } })
    return endWith(span, () => context.with(trace.setSpan(context.active(), span), work))
  }
}
