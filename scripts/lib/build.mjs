import { buildAddon, compileAddon } from './addon.mjs'
import { installDependencies } from './dependencies.mjs'
import { buildWasm, compileWasm } from './wasm.mjs'

/** For builds that npm starts, which take no flags. */
export const debugByDefault = /^(1|true)$/i.test(process.env.FEEDWIRE_DEBUG_BUILD?.trim() ?? '')

/** Takes a fresh clone to a working package, and costs little when nothing has changed. */
export async function build({ debug = debugByDefault, addon = true, network = true, wasm = !debug } = {}) {
  const compile = async () => {
    if (addon) buildAddon({ debug, network })
    if (wasm) buildWasm()
  }
  // npm is started first, and works while Cargo holds up this process.
  await Promise.all([installDependencies(), compile()])
  // Imported late, because it needs the dependencies.
  const { buildBundles } = await import('./bundles.mjs')
  await buildBundles()
}

/** Fills Cargo's cache for a later optimised `build`. Tests can use the package meanwhile. */
export function prime() {
  compileAddon({ debug: false, network: true })
  compileWasm()
}
