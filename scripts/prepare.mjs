// Builds the package at the moments when a package manager needs it built. package.json names the three scripts.
//
//   prepare   an install from git or from a folder. npm also runs it after `npm install` in a clone
//   prepack   `npm pack`, and pnpm's install from git
//   postpack  the end of `npm pack`
import { readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs'
import { sep } from 'node:path'
import { build } from './lib/build.mjs'
import { fromRoot, root } from './lib/project.mjs'
import { main } from './lib/run.mjs'
import { rustHasWasmTarget } from './lib/wasm.mjs'

const { npm_lifecycle_event: script, npm_command: command, INIT_CWD: startedIn = root } = process.env
const isPacking = command === 'pack' || command === 'publish'
const startedInside = (realpathSync(startedIn) + sep).startsWith(realpathSync(root) + sep)

const MANIFEST = fromRoot('package.json')
const SAVED_MANIFEST = fromRoot('package.json.saved')

/** Package managers take `prepare` in a tarball for an install script, which a strict one refuses. */
function removeScriptsUntilPacked() {
  const { scripts, devDependencies, ...manifest } = JSON.parse(readFileSync(MANIFEST, 'utf8'))
  renameSync(MANIFEST, SAVED_MANIFEST)
  writeFileSync(MANIFEST, `${JSON.stringify(manifest, null, 2)}\n`)
}

/** Installing a package is no reason to fetch a toolchain. */
async function buildForInstall() {
  const wasm = rustHasWasmTarget()
  if (!wasm) console.error("Rust lacks the WebAssembly target, so this copy of feedwire has no 'feedwire/wasm'.")
  await build({ wasm })
}

await main(async () => {
  if (script === 'postpack') return renameSync(SAVED_MANIFEST, MANIFEST)
  if (script === 'prepack' && isPacking) {
    // A tarball is for machines without Rust, so it must have both builds.
    await build({ wasm: true })
    return removeScriptsUntilPacked()
  }
  // Only the clone's dependencies are wanted. An install from git begins so too, and builds in its next script.
  const wantsDependencies = script === 'prepare' && startedInside && command !== 'run' && command !== 'run-script'
  if (!isPacking && !wantsDependencies) await buildForInstall()
})
