import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { root } from '../../scripts/lib/project.mjs'
import { hasWasm, WASM_FILE } from '../../scripts/lib/wasm.mjs'

/** Each load is timed inside a new process, since a module is loaded only once. */
function loading(expression) {
  const program = `
    const started = process.hrtime.bigint()
    const loaded = ${expression}
    console.log(JSON.stringify({ ms: Number(process.hrtime.bigint() - started) / 1e6, kind: typeof loaded }))`
  const load = () => JSON.parse(execFileSync(process.execPath, ['-e', program], { cwd: root }))
  return async () => ({ run: async ({ count }) => Array.from({ length: count }, load), close() {} })
}

function wasmSize() {
  return hasWasm() ? gzipSync(readFileSync(`${root}/${WASM_FILE}`)).length / 1000 : undefined
}

const gzippedKb = wasmSize()
const size = gzippedKb ? `${Math.ceil(gzippedKb)} kB gzipped` : 'not built'

/** @type {import('../lib/scenario.mjs').Scenario} */
export default {
  title: `load the package in a new process; the wasm file is ${size}`,
  target: 1,
  unit: 'process',
  baseline: 'ioredis',
  workload: ({ quick }) => ({ count: quick ? 1 : 4 }),
  rounds: 3,
  startServer: async () => ({ url: 'memory://', async stop() {} }),

  metric: {
    label: 'ms',
    better: 'lower',
    of: ({ outcome, count }) => outcome.reduce((total, { ms }) => total + ms, 0) / count,
  },

  contenders: {
    feedwire: loading("require('feedwire').createClient"),
    'feedwire, with a client': loading("require('feedwire').createClient('memory://').connect"),
    ...(gzippedKb && {
      'feedwire/wasm, with a client': loading("require('feedwire/wasm').createClient('memory://').connect"),
    }),
    ioredis: loading("require('ioredis').Redis"),
  },

  async verify({ outcome }) {
    for (const { kind } of outcome) assert.equal(kind, 'function')
    return outcome.length
  },
}
