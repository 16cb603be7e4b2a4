// npm run bench [-- [--quick] [--rounds N] [scenario[:number]]...]
// npm run bench -- [--quick] --publish
import { parseArgs } from 'node:util'
import { hasDebugAddon } from '../scripts/lib/addon.mjs'
import { Failure, main } from '../scripts/lib/run.mjs'
import { describeRun } from './lib/machine.mjs'
import { publish } from './lib/publish.mjs'
import { figure, printResult, provenance } from './lib/report.mjs'
import { resultsFile, saveResult } from './lib/results.mjs'
import { runScenario, USUAL_ROUNDS } from './lib/rounds.mjs'
import { loadScenarios, scenarioNames } from './lib/scenario.mjs'

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean', default: false }, rounds: { type: 'string' }, publish: { type: 'boolean' } },
  allowPositionals: true,
})

/** `feed` is every scenario of that file, and `feed:2` its second. */
async function scenariosFor(choice) {
  const [name] = choice.split(':')
  if (!scenarioNames().includes(name)) {
    throw new Failure(`There is no scenario "${name}". The scenarios are: ${scenarioNames().join(', ')}.`)
  }
  const all = await loadScenarios(name)
  const chosen = all.filter(({ id }) => choice === name || choice === id)
  if (chosen.length > 0) return chosen
  throw new Failure(`There is no scenario "${choice}". There are: ${all.map(({ id }) => id).join(', ')}.`)
}

function chosenRounds() {
  const rounds = Number(values.rounds ?? (values.quick ? 1 : USUAL_ROUNDS))
  if (Number.isInteger(rounds) && rounds >= 1) return rounds
  throw new Failure('--rounds must be a whole number from 1.')
}

/** A scenario that fails costs no other its turn, and keeps its earlier result. */
async function measure(scenarios, settings) {
  if (hasDebugAddon() && !settings.quick) throw new Failure('The addon is a debug build. Run `npm run build` first.')
  const run = describeRun()
  console.log(`Measuring ${provenance(run)}. The load is ${figure(run.load)}.`)
  if (settings.quick) console.log('A quick run checks that the scenarios work. Its figures mean nothing.')
  const failed = []
  for (const scenario of scenarios) {
    try {
      const result = await runScenario(scenario, settings)
      printResult(result)
      saveResult({ ...result, run }, settings)
    } catch (error) {
      console.error(`\n${scenario.id} failed:`, error instanceof Failure ? error.message : error)
      failed.push(scenario.id)
    }
  }
  console.log(`\nEvery sample is in ${resultsFile(settings)}`)
  if (failed.length > 0) throw new Failure(`These failed: ${failed.join(' ')}`)
}

await main(async () => {
  if (values.publish && (positionals.length > 0 || values.rounds)) {
    throw new Failure('--publish measures nothing. Run the scenarios first, and then --publish by itself.')
  }
  const choices = positionals.length > 0 ? positionals.map((choice) => choice.toLowerCase()) : scenarioNames()
  const scenarios = (await Promise.all(choices.map(scenariosFor))).flat()
  const settings = { quick: values.quick, rounds: chosenRounds() }
  await (values.publish ? publish(scenarios, settings) : measure(scenarios, settings))
})
