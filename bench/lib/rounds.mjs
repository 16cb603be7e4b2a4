import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { Failure } from '../../scripts/lib/run.mjs'
import { tool } from '../../scripts/lib/tools.mjs'
import { bestOf, summarise } from './statistics.mjs'

export const USUAL_ROUNDS = 5
const WARM_UP_SHARE = 0.2
/** A contender that hangs fails its scenario, and the run goes on. */
const LONGEST_STEP_MS = 180_000

/** Measures every contender once per round, on one server. A scenario with fewer rounds than usual keeps its share. */
export async function runScenario(scenario, { quick, rounds: asked }) {
  const startedAt = performance.now()
  const rounds = Math.ceil((asked * (scenario.rounds ?? USUAL_ROUNDS)) / USUAL_ROUNDS)
  const workload = scenario.workload({ quick })
  const names = Object.keys(scenario.contenders)
  const samples = []
  const server = await scenario.startServer()
  try {
    await scenario.prepare?.({ server, workload })
    let firstWork
    for (let round = 0; round < rounds; round++) {
      // Each round starts with the next contender, so that none always runs first or last.
      for (const contender of names.map((_, turn) => names[(round + turn) % names.length])) {
        const context = { server, workload, contender }
        const { outcome, ...measured } = await measure(scenario, context)
        const work = await scenario.verify({ ...context, outcome })
        firstWork ??= work
        assert.deepEqual(work, firstWork, `${contender} did not do the same work as ${names[0]}`)
        samples.push({ contender, round, outcome, ...measured })
      }
    }
  } finally {
    await server.stop()
  }
  return {
    id: scenario.id,
    name: scenario.name,
    unit: scenario.unit,
    rounds,
    workload,
    comparisons: scenario.comparisons.map((comparison) => compare(comparison, samples, workload)),
    samples: samples.map(({ outcome, ...measured }) => measured),
    seconds: (performance.now() - startedAt) / 1000,
  }
}

function compare({ title, metric: { label, better, of }, among, baseline: candidates, target, limit }, all, { count }) {
  const samples = among
    .flatMap((name) => all.filter(({ contender }) => contender === name))
    .map((sample) => ({ ...sample, value: of({ seconds: sample.seconds, count, outcome: sample.outcome }) }))
  const baseline = bestOf(samples, [candidates ?? among[0]].flat(), better)
  const contenders = summarise(samples, { baseline, better })
  if (!candidates) contenders.sort((a, b) => a.ratio - b.ratio)
  return { title, metric: { label, better }, target, limit, baseline: candidates && baseline, contenders }
}

async function measure(scenario, context) {
  const { server, workload, contender } = context
  const child = startContender(contender, scenario.node ? tool(scenario.node) : process.execPath)
  const run = async (work) => {
    await scenario.reset?.({ ...context, workload: work })
    return child.ask('run', { workload: work })
  }
  try {
    await child.ask('open', { source: scenario.source, name: contender, url: server.url, workload })
    const count = Math.ceil(workload.count * (scenario.warmUp ?? WARM_UP_SHARE))
    if (count > 0) await run({ ...workload, count })
    const sample = await run(workload)
    await child.ask('close')
    return sample
  } finally {
    await child.stop()
  }
}

function startContender(name, execPath) {
  const child = fork(new URL('contender-process.mjs', import.meta.url), { execPath, serialization: 'advanced' })
  const exited = once(child, 'exit')
  return {
    async ask(step, input) {
      child.send({ step, ...input })
      const overdue = setTimeout(() => child.kill('SIGKILL'), LONGEST_STEP_MS)
      const answer = await Promise.race([once(child, 'message'), exited.then(() => undefined)])
      clearTimeout(overdue)
      if (!answer) throw new Failure(`${name} ${child.killed ? 'hung' : 'ended'} during its step "${step}".`)
      return answer[0].reply
    },
    stop() {
      if (child.connected) child.disconnect()
      return exited
    },
  }
}
