// node scripts/build.mjs [--debug] [--js-only] [--wasm | --no-wasm]
// node scripts/build.mjs --prime    compiles both optimised builds, but leaves the package as it is
import { parseArgs } from 'node:util'
import { build, prime } from './lib/build.mjs'
import { main } from './lib/run.mjs'

const flag = { type: 'boolean' }
const { values } = parseArgs({ options: { debug: flag, 'js-only': flag, wasm: flag, 'no-wasm': flag, prime: flag } })
const wasm = values.wasm ?? (values['js-only'] || values['no-wasm'] ? false : undefined)

await main(() => (values.prime ? prime() : build({ debug: values.debug, addon: !values['js-only'], wasm })))
