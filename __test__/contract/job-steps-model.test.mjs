// Random jobs, under failures, crashes, cancels and deploys that change their steps, against a plain model.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient, defineJob, UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { keepWorker } from '../support/crashing-worker.mjs'
import { startWorker } from '../support/jobs.mjs'
import { createRandom } from '../support/random.mjs'
import { until } from '../support/wait.mjs'

const SEEDS = 12 * Number(process.env.FEEDWIRE_SEEDS ?? 1)
const flow = defineJob({ name: 'flow', retries: 1, retryTime: 1 })
const child = defineJob({ name: 'child', queue: 'children' })

/** A `run` may meet trouble the first time: it throws, throws for good, or its worker dies. A `gate` waits for the test. */
function randomStep(random, name) {
  const kind = random.pick(['run', 'run', 'run', 'sleep', 'call', 'gate', 'gate'])
  const trouble = random.pick(['none', 'none', 'none', 'none', 'throw', 'throw', 'crash', 'fatal'])
  return { name, kind, trouble, hasUndo: kind === 'run' && random.int(2) === 0 }
}

/** Adds a step, removes one and moves one. */
function changed(random, program, name) {
  const next = [...program]
  const take = () => next.splice(random.int(next.length), 1)[0]
  next.splice(random.int(next.length + 1), 0, randomStep(random, name))
  take()
  next.splice(random.int(next.length), 0, take())
  return next
}

class Model {
  log = []
  finished = []
  signals = new Set()
  troubled = new Set()

  /** Goes as far as it can. Gives the gate at which it waits, or else the job's last state. */
  advance(program) {
    for (const step of program.filter((step) => !this.finished.includes(step))) {
      const { name, kind, trouble } = step
      if (kind === 'gate' && !this.signals.delete(name)) return { gate: name }
      if (kind === 'run' && trouble !== 'none' && !this.troubled.has(name)) {
        this.troubled.add(name)
        this.log.push(`run ${name}`)
        if (trouble === 'fatal') return this.end(program, 'failed')
      }
      if (kind === 'run' || kind === 'call') this.log.push(`${kind} ${name}`)
      this.finished.push(step)
    }
    return { state: 'completed' }
  }

  end(program, state) {
    const undoable = this.finished.filter(({ hasUndo }) => hasUndo).reverse()
    const undone = undoable.filter((step) => program.includes(step))
    this.log.push(...undone.map(({ name }) => `undo ${name}`), `onFailure ${state}`)
    this.finished = this.finished.filter((step) => !undone.includes(step))
    return { state, isDeadLetter: undone.length < undoable.length }
  }
}

function rowsFor(program, log, troubled, crash) {
  function work({ name, trouble }) {
    log.push(`run ${name}`)
    if (trouble === 'none' || troubled.has(name)) return name
    troubled.add(name)
    if (trouble === 'crash') return crash()
    throw trouble === 'fatal' ? new UnrecoverableError() : new Error('boom')
  }
  const undo = (name) => log.push(`undo ${name}`)
  async function handler(_, { step }) {
    const results = []
    for (const one of program) {
      const { name, kind } = one
      if (kind === 'run') results.push(await step.run(name, () => work(one), { undo: one.hasUndo ? undo : undefined }))
      if (kind === 'call') results.push(await step.call(name, child, name))
      if (kind === 'gate') results.push((await step.waitFor(name, { timeout: '1h' }))?.data)
      if (kind === 'sleep') results.push((await step.sleep(name, 2)) ?? name)
    }
    return results
  }
  return [[flow, handler, { onFailure: (_input, _error, { state }) => log.push(`onFailure ${state}`) }]]
}

async function compare(t, options, seed) {
  const random = createRandom(seed)
  const [model, log, troubled] = [new Model(), [], new Set()]
  let program = Array.from({ length: 7 }, (_, at) => randomStep(random, `s${at}`))
  const client = createClient(options)
  t.after(() => client.disconnect())
  await startWorker(client, [[child, (name) => log.push(`call ${name}`) && name]])
  const workers = await keepWorker(t, options, (crash) => rowsFor(program, log, troubled, crash))
  const job = await client.jobs(flow).add()

  let stop = model.advance(program)
  for (let round = 0; stop.gate !== undefined; round++) {
    await until(async () => {
      const { state, steps } = await job.status()
      const isAtGate =
        state === 'sleeping' && steps.some(({ name, state }) => name === stop.gate && state === 'waiting')
      return isAtGate && steps.filter(({ state }) => state === 'completed').length === model.finished.length
    })
    assert.deepEqual(log, model.log)
    if (random.int(2) === 0) {
      program = changed(random, program, `new${round}`)
      await workers.redeploy()
    }
    if (random.int(4) === 0) {
      await job.cancel()
      stop = model.end(program, 'cancelled')
    } else {
      await job.send(stop.gate, stop.gate)
      model.signals.add(stop.gate)
      stop = model.advance(program)
    }
  }

  await until(async () => (await job.status()).state === stop.state && log.length >= model.log.length)
  assert.deepEqual(log, model.log)
  if (stop.state === 'completed')
    assert.deepEqual(
      await job.result(),
      program.map(({ name }) => name),
    )
  if (stop.isDeadLetter) await until(async () => (await client.queue('default').deadLetters()).length === 1)
}

forEachBackend((backend) => {
  describe('random jobs', { concurrency: 4 }, () => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      it(`do as the model does, from seed ${seed}`, (t) => compare(t, backend.options(), `${backend.name} ${seed}`))
    }
  })
})
