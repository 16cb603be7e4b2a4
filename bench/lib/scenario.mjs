/**
 * A file in bench/scenarios/ exports one scenario, or an array of them, as its default.
 *
 * @typedef {object} Scenario
 * @property {string} title The work, in words that stand alone in a row of docs/performance.md.
 * @property {string} unit What `workload.count` counts, in the singular: 'entry', 'page'.
 * @property {(settings: { quick: boolean }) => { count: number }} workload Plain data, passed to every step.
 * @property {Record<string, (context: { url: string, workload: object }) => Promise<Contender>>} contenders
 *   Each opens in a process of its own, and imports its library only then, so that its memory is its own.
 * @property {string | string[]} [baseline] The contender that ratios are taken against, or the best of several.
 *   With none, the worst contender is put first, so that a `limit` holds for all.
 * @property {number} [target] The ratio that the first contender is meant to reach.
 * @property {number} [limit] The figure that the first contender is meant to stay under, in the metric's unit.
 * @property {string[]} [among] The contenders that are compared, if not all.
 * @property {Partial<Scenario>[]} [also] Further comparisons from the same runs. Each has its own `title`, `target` and
 *   `limit`, and may replace `metric`, `among` and `baseline`.
 * @property {string} [node] The tool whose Node runs every contender, if one of them needs a newer Node.
 * @property {number} [rounds] For a long scenario, fewer than the usual five.
 * @property {number} [warmUp] The share of `count` that warms a contender up. By default a fifth, and 0 for no warm-up.
 * @property {(context: Context & { outcome: unknown }) => Promise<unknown>} verify
 *   Throws if the work was not done, and returns a fingerprint of it, which must be equal in every run.
 * @property {Metric} [metric] The headline figure. By default, `count` per second.
 * @property {() => Promise<{ url: string, stop(): Promise<void> }>} [startServer] By default, one Redis.
 * @property {(context: Context) => Promise<void>} [prepare] Once, before the first round.
 * @property {(context: Context) => Promise<void>} [reset] Before each run, warm-ups included. Not timed.
 *
 * @typedef {{ server: object, workload: object, contender?: string }} Context
 *
 * @typedef {object} Contender
 * @property {(workload: object) => Promise<unknown>} run The timed work. It is first called to warm up, with a
 *   smaller `count`. What it returns is the `outcome` that `verify` and the metric see. If that has a
 *   `count`, costs are divided by it.
 * @property {() => unknown} close
 *
 * @typedef {object} Metric
 * @property {string} label
 * @property {'higher' | 'lower'} better
 * @property {(sample: { seconds: number, count: number, outcome: unknown }) => number} of
 */
import { basename } from 'node:path'
import { startRedis } from '../../__test__/support/redis-server.mjs'
import { listFiles } from '../../scripts/lib/project.mjs'

const PER_SECOND = { label: 'per second', better: 'higher', of: ({ count, seconds }) => count / seconds }

export const scenarioNames = () => listFiles('bench/scenarios', '.mjs').map((file) => basename(file, '.mjs'))

export async function loadScenarios(name) {
  const url = new URL(`../scenarios/${name}.mjs`, import.meta.url).href
  const { default: exported } = await import(url)
  return [exported].flat().map((scenario, index) => {
    const { metric = PER_SECOND, among = Object.keys(scenario.contenders), baseline, also = [] } = scenario
    const comparisons = [scenario, ...also].map((own) => ({ metric, among, baseline, ...own }))
    const id = Array.isArray(exported) ? `${name}:${index + 1}` : name
    return { id, name, source: { url, index }, startServer: startRedis, ...scenario, comparisons }
  })
}
