import { existsSync, readFileSync, statSync } from 'node:fs'
import { buildCrate } from './cargo.mjs'
import { fromRoot, writeIfChanged } from './project.mjs'
import { capture, run } from './run.mjs'
import { environmentWith } from './tools.mjs'

const WASM_TARGET = 'wasm32-unknown-unknown'
const BOUND = 'target/wasm-bindgen'

/** The JavaScript that wasm-bindgen writes, which the bundles take in. */
export const WASM_GLUE = `${BOUND}/feedwire.js`
export const WASM_FILE = 'dist/feedwire.wasm'
export const WASM_FLAGS = ['--target', WASM_TARGET, '--no-default-features']

export const hasWasm = () => [WASM_GLUE, WASM_FILE].every((file) => existsSync(fromRoot(file)))

export const rustHasWasmTarget = () =>
  existsSync(capture('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET]).trim())

/** The environment in which `cargo` can compile for WebAssembly. */
export const wasmEnvironment = () => (rustHasWasmTarget() ? process.env : environmentWith('rust-wasm'))

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

export const compileWasm = () => buildCrate([...WASM_FLAGS, '--profile', 'wasm'], /\.wasm$/, wasmEnvironment())

export function buildWasm() {
  const compiled = compileWasm()
  if (changedAt(fromRoot(WASM_GLUE)) < changedAt(compiled)) {
    const bindgen = ['--manifest-path', 'scripts/bindgen/Cargo.toml', '--target-dir', 'target/bindgen']
    run('cargo', ['run', '--quiet', '--locked', ...bindgen, '--', compiled, BOUND], { label: 'wasm-bindgen' })
  }
  writeIfChanged(fromRoot(WASM_FILE), readFileSync(fromRoot(BOUND, 'feedwire_bg.wasm')))
}
