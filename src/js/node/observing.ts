import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks'
import { tracingChannel } from 'node:diagnostics_channel'
import type { Observing, TracePoint, Wrappable } from '../core/observing.js'

function tracePoint(name: string): TracePoint {
  const channel = tracingChannel(name)
  const { start, end, asyncStart, asyncEnd, error } = channel
  return {
    get isWatched() {
      return (
        start.hasSubscribers ||
        end.hasSubscribers ||
        asyncStart.hasSubscribers ||
        asyncEnd.hasSubscribers ||
        error.hasSubscribers
      )
    },
    trace<T>(context: Wrappable, work: () => Promise<T>, attempt?: { readonly signal: AbortSignal }) {
      const wrapped = () => (context.around ? context.around(work, attempt?.signal) : work())
      return channel.tracePromise(wrapped, context) as unknown as Promise<T>
    },
  }
}

const copyContext = (): AsyncResource => new AsyncResource('feedwire.callback')

export const observing: Observing = {
  add: tracePoint('feedwire:add'),
  handle: tracePoint('feedwire:handle'),
  addJob: tracePoint('feedwire:add-job'),
  handleJob: tracePoint('feedwire:handle-job'),
  step: tracePoint('feedwire:step'),
  createVariable: () => new AsyncLocalStorage(),
  capture() {
    const captured = new AsyncResource('feedwire.caller')
    return (work, arg) => captured.runInAsyncScope(copyContext).runInAsyncScope(work, undefined, arg)
  },
}
