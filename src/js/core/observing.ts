/** Must call `work` at once, and settle as it does. A handler's comes with the attempt's signal. */
export type Around = <T>(work: () => Promise<T>, signal?: AbortSignal) => Promise<T>

/** A tracer may set this in the context as the call starts, to have the work run in a context of its own. */
export interface Wrappable {
  around?: Around
}

/** A point at which a tracer can watch. */
export interface TracePoint {
  readonly isWatched: boolean
  trace<T>(context: object, work: () => Promise<T>, attempt?: { readonly signal: AbortSignal }): Promise<T>
}

/** Runs `work` in a fresh copy of a captured context, so that nothing it enters reaches the next. */
export type InContext = <Result, Arg = undefined>(work: (arg: Arg) => Result, arg?: Arg) => Result

/** A value that is seen by all that `run`'s work does. */
export interface Variable<Value> {
  run<Result>(value: Value, work: () => Result): Result
  getStore(): Value | undefined
}

/** What a platform offers to tracers and to `AsyncLocalStorage`. */
export interface Observing {
  readonly add: TracePoint
  readonly handle: TracePoint
  readonly addJob: TracePoint
  readonly handleJob: TracePoint
  readonly step: TracePoint
  /** Keeps the present asynchronous context, for a function that is given now and called later. */
  capture(): InContext
  createVariable<Value>(): Variable<Value>
}

const UNWATCHED: TracePoint = { isWatched: false, trace: (_context, work) => work() }

/** For platforms that have neither. */
export const unobserved: Observing = {
  add: UNWATCHED,
  handle: UNWATCHED,
  addJob: UNWATCHED,
  handleJob: UNWATCHED,
  step: UNWATCHED,
  capture: () => (work, arg) => work(arg as never),
  createVariable: synchronousVariable,
}

/** It is seen only until the work first waits. */
function synchronousVariable<Value>(): Variable<Value> {
  let current: Value | undefined
  return {
    getStore: () => current,
    run(value, work) {
      const outer = current
      current = value
      try {
        return work()
      } finally {
        current = outer
      }
    },
  }
}
