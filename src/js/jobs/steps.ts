import { platform } from '#platform'
import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import { classOf, judgeable, wellFormed } from '../core/json.js'
import type { Variable } from '../core/observing.js'
import { type NewJob, newJob, newJobs } from './adder.js'
import { makeCall, outcomesOf } from './children.js'
import { judge } from './definition.js'
import { Journal, never, type StepHost, type StoredStep, stepName } from './journal.js'
import { traceStep } from './tracing.js'
import type { JobDefinition, JobShape, Step, StepContext, StepOptions } from './types.js'
import { UndoSearch } from './undos.js'
import { fromText, MAX_OUTPUT, splitAt, toText } from './values.js'

export type { StepHost }

type Undo = NonNullable<StepOptions<unknown>['undo']>

const MAX_NAME = 512

/** The attempt whose step or undo is running in this asynchronous context. */
let inStep: Variable<StepHost> | undefined

/** One pass of a handler through its steps. */
export class Steps {
  readonly api: Step
  readonly #host: StepHost
  readonly #journal: Journal
  /** How often each key has come in this pass. */
  readonly #counts = new Map<string, number>()
  readonly #childErrors = new WeakSet<object>()
  /** Set in the pass of a cleanup. */
  readonly #search: UndoSearch<Undo> | undefined

  constructor(host: StepHost, journal = new Journal(host), search?: UndoSearch<Undo>) {
    this.#host = host
    this.#journal = journal
    this.#search = search
    this.api = {
      run: this.#run.bind(this),
      sleep: this.#sleep.bind(this),
      waitFor: this.#waitFor.bind(this),
      call: this.#call.bind(this),
      callMany: this.#callMany.bind(this),
    } as Step
  }

  load(): Promise<void> {
    return this.#journal.load()
  }

  close(): Promise<void> | undefined {
    return this.#journal.close()
  }

  noteUncaught(thrown: unknown): void {
    this.#journal.noteUncaught(thrown)
  }

  /** A child's failure is stored, so another attempt would only meet it again. */
  isFinal(thrown: unknown): boolean {
    return this.#childErrors.has(thrown as object)
  }

  /** The steps that are yet to be undone, last first. `undo` is missing where the handler did not reach the step. */
  async findUndos(
    handler: (step: Step) => Promise<unknown>,
  ): Promise<{ name: string; undo?: () => Promise<unknown> }[]> {
    const journal = this.#journal
    const steps = [...journal.stored].filter(([, { state, hasUndo }]) => state === 'completed' && hasUndo)
    const [wanted, found] = [new Set(steps.map(([key]) => key)), new Map<string, Undo | undefined>()]
    for (const skips of [false, true]) {
      const search = new UndoSearch(wanted, found, skips)
      await search.through(() => handler(new Steps(this.#host, journal, search).api))
    }
    steps.sort(([, a], [, b]) => (b.order ?? 0) - (a.order ?? 0))
    return steps.flatMap(([key, step]) => {
      const [name, undo] = [splitAt(key, ':')[1], found.get(key)]
      if (undo === undefined) return found.has(key) ? [] : { name }
      const work = async () => {
        this.#host.signal.throwIfAborted()
        await this.#inside(() => traceStep(key, () => undo(fromText(step.value), this.#contextOf(key, 'undo')), 'undo'))
        return journal.request(key, { kind: 'undo' })
      }
      return { name, undo: () => journal.busy(work) }
    })
  }

  async #run(
    name: string,
    work: (context: StepContext) => unknown,
    options?: StepOptions<unknown>,
    ...extra: unknown[]
  ) {
    const key = this.#enter('run', name, () => {
      refuseExtra('step.run(name, work, { undo })', extra)
      const { undo = () => {}, ...others } = options ?? {}
      const areOptions = classOf(options ?? {}) === 'Object' && typeof undo === 'function' && isEmpty(others)
      if (typeof work !== 'function' || !areOptions) {
        throw new FeedwireError('invalid_option', 'The call is step.run(name, work, { undo }), with two functions.')
      }
    })
    const step = await this.#recall(key, options?.undo)
    if (step?.state === 'failed') throw this.#journal.revive(key, step)
    if (step) return fromText(step.value)

    const { value } = await this.#journal.busy(async () => {
      const began = performance.now()
      let result: unknown
      try {
        result = await this.#inside(() => traceStep(key, () => work(this.#contextOf(key, 'run'))))
      } catch (thrown) {
        // Work that was aborted has not failed.
        if (!this.#host.signal.aborted) this.#journal.noteThrown(key, thrown)
        throw thrown
      }
      const value = this.#checked(key, () => toText(result, 'Its result', MAX_OUTPUT))
      const request = { kind: 'run', hasUndo: options?.undo !== undefined, took: Math.floor(performance.now() - began) }
      return value !== undefined && (await this.#journal.request(key, request, value)) ? { value } : undefined
    })
    // As a later pass will see it.
    return fromText(value)
  }

  async #sleep(name: string, time: unknown, ...extra: unknown[]): Promise<void> {
    const { gateway } = this.#host
    let until: object = {}
    const key = this.#enter('sleep', name, () => {
      refuseExtra('step.sleep(name, time)', extra)
      until =
        classOf(time) === 'Date'
          ? { at: gateway.ask('job.stepTime', ['Its time', judgeable(Number(time))]) }
          : { wait: gateway.ask('job.stepWait', ['Its time', judgeable(time)]) }
    })
    await this.#outcome(key, () => this.#journal.request(key, { kind: 'sleep', ...until }))
  }

  async #waitFor(names: string | readonly string[], options: { timeout: unknown }, ...extra: unknown[]) {
    const { gateway } = this.#host
    const signals = [names].flat().sort()
    let wait = 0
    const key = this.#enter('waitFor', signals.join(', ').slice(0, MAX_NAME), () => {
      refuseExtra('step.waitFor(name, { timeout })', extra)
      for (const signal of signals) gateway.ask('job.checkText', ["A signal's name", judgeable(signal)])
      const { timeout, ...others } = options ?? {}
      if (timeout === undefined || !isEmpty(others)) {
        throw new FeedwireError('invalid_option', "It needs a timeout and nothing else, as in { timeout: '2d' }.")
      }
      wait = gateway.ask('job.stepWait', ['timeout', judgeable(timeout)])
    })
    const { value } = await this.#outcome(key, () => this.#journal.request(key, { kind: 'waitFor', signals, wait }))
    if (value === '') return null
    const [name, data] = splitAt(value, '\0')
    return { name: JSON.parse(name), data: fromText(data) }
  }

  async #call(
    name: string,
    definition: JobDefinition<JobShape>,
    input: unknown,
    ...extra: unknown[]
  ): Promise<unknown> {
    const key = this.#enter('call', name, () => refuseExtra('step.call(name, definition, input)', extra))
    const [outcome] = await this.#children(key, true, () => [newJob(judge(this.#host.gateway, definition), input)])
    if (outcome?.status === 'rejected') throw outcome.reason
    return outcome?.value
  }

  async #callMany(name: string, definition: JobDefinition<JobShape>, inputs: readonly unknown[], ...extra: unknown[]) {
    const usage = 'step.callMany(name, definition, inputs)'
    const key = this.#enter('call', name, () => {
      refuseExtra(usage, extra)
      if (!Array.isArray(inputs)) throw new FeedwireError('invalid_option', `The call is ${usage}, with an array.`)
    })
    return this.#children(key, false, () => {
      const judged = judge(this.#host.gateway, definition)
      return newJobs(inputs, (input) => newJob(judged, input))
    })
  }

  async #children(key: string, isSingle: boolean, prepare: () => NewJob[]): Promise<PromiseSettledResult<unknown>[]> {
    let jobs: NewJob[] | undefined
    const { value } = await this.#outcome(key, async () => {
      try {
        jobs ??= prepare()
        await Promise.all(jobs.map(({ check }) => check))
      } catch (thrown) {
        return this.#refuse(key, thrown)
      }
      return makeCall(this.#host, this.#journal, { key, jobs, isSingle })
    })
    const outcomes = outcomesOf(key, value)
    for (const outcome of outcomes) if (outcome.status === 'rejected') this.#childErrors.add(outcome.reason)
    return outcomes
  }

  /** The stored step if it has finished. Otherwise it asks until the step has, which is usually in a later pass. */
  async #outcome(key: string, ask: () => Promise<StoredStep | undefined>): Promise<StoredStep> {
    let step = await this.#recall(key)
    while (step === undefined || step.state === 'waiting') {
      if (step) await this.#journal.wait(step)
      step = await this.#journal.busy(() => traceStep(key, ask))
    }
    return step
  }

  /** The step's stored result, or undefined if it is to be done now. */
  async #recall(key: string, undo?: Undo): Promise<StoredStep | undefined> {
    if (this.#journal.isClosed) return never()
    const stored = this.#journal.stored.get(key)
    const step = this.#search ? await this.#search.reach(key, stored, undo) : stored
    if (step && (step.state === 'completed' || this.#search || this.#journal.hasFailed(step))) {
      await this.#journal.replay(step)
      return step
    }
    this.#host.signal.throwIfAborted()
    return undefined
  }

  /** Gives the step's key, in which a name that comes again is counted. A call that has failed the job gets no further than `#recall`. */
  #enter(kind: string, name: unknown, check: () => void): string {
    const first = `${kind}:${typeof name === 'string' ? JSON.parse(wellFormed(JSON.stringify(name))) : ''}`
    const counted = this.#checked(first, () => {
      if (typeof name !== 'string' || name === '' || name.length > MAX_NAME) {
        throw new FeedwireError('invalid_option', `A step's name must be text of 1 to ${MAX_NAME} characters.`)
      }
      if (inStep?.getStore() === this.#host) {
        throw new FeedwireError('invalid_option', 'A step cannot be inside another step.')
      }
      check()
      let key = first
      while (this.#counts.has(key)) {
        const count = (this.#counts.get(first) as number) + 1
        this.#counts.set(first, count)
        key = `${first}#${count}`
      }
      this.#counts.set(key, 1)
      return key
    })
    return counted ?? first
  }

  #inside(work: () => unknown): unknown {
    inStep ??= platform.observing.createVariable()
    return inStep.run(this.#host, work)
  }

  #checked<Result>(key: string, work: () => Result): Result | undefined {
    try {
      return work()
    } catch (thrown) {
      return this.#refuse(key, thrown)
    }
  }

  /** A mistake in the use of a step would come again in each attempt, so it fails the job, and cannot be caught. */
  #refuse(key: string, cause: unknown): undefined {
    const { code = 'invalid_option', message } = cause as FeedwireError
    const thrown = new FeedwireError(code, `${stepName(key)} cannot go on. ${message}`)
    // From inside a step's own work it must throw, since the attempt waits for that work to end.
    const isInStep = inStep?.getStore() === this.#host
    if (this.#search === undefined) this.#host.conclude({ is: 'fail', thrown })
    if (isInStep || this.#search) throw thrown
    return undefined
  }

  /** A step that runs again after it was undone has a new key, since what the old key did is no longer so. */
  #contextOf(key: string, purpose: 'run' | 'undo'): StepContext {
    const { run, record, signal } = this.#host
    const undos = this.#journal.stored.get(key)?.undos ?? 0
    return { key: `${record.of ?? run}.${purpose}${undos}.${splitAt(key, ':')[1]}`, signal }
  }
}

function isEmpty(options: object): boolean {
  return Object.values(options).every((value) => value === undefined)
}
