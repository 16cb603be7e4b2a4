// `feedwire/otel`, a bundle of its own. It knows the rest of the package only through the tracing channels.
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { type TracerProvider, trace } from '@opentelemetry/api'
import type { Around, Wrappable } from '../../core/observing.js'
import { aroundJobAdd, aroundJobAttempt, aroundStep } from './job-spans.js'
import { aroundAdd, aroundAttempt } from './stream-spans.js'

export interface InstrumentOptions {
  /** Default: the one that the SDK registers, before this call or after it. */
  tracerProvider?: TracerProvider | undefined
}

let stopLast: (() => void) | undefined

/**
 * Makes a span for each `add`, each attempt and each step, of every client in this process. Gives a function that stops it.
 * A second call takes the place of the first.
 */
export function instrument(options?: InstrumentOptions): () => void {
  const tracer = (options?.tracerProvider ?? trace.getTracerProvider()).getTracer('feedwire')
  stopLast?.()
  const stops = [
    wrap('feedwire:add', aroundAdd.bind(null, tracer)),
    wrap('feedwire:handle', aroundAttempt.bind(null, tracer)),
    wrap('feedwire:add-job', aroundJobAdd.bind(null, tracer)),
    wrap('feedwire:handle-job', aroundJobAttempt.bind(null, tracer)),
    wrap('feedwire:step', aroundStep.bind(null, tracer)),
  ]
  stopLast = () => {
    for (const stop of stops) stop()
  }
  return stopLast
}

/** Goes outside whatever another subscriber has put around the work. */
function wrap<Call>(channel: string, aroundFor: (call: Call) => Around): () => void {
  const start = `tracing:${channel}:start`
  const onStart = (message: unknown): void => {
    const call = message as Call & Wrappable
    const [inner, outer] = [call.around, aroundFor(call)]
    call.around = inner ? (work, signal) => outer(() => inner(work, signal), signal) : outer
  }
  subscribe(start, onStart)
  return () => unsubscribe(start, onStart)
}
