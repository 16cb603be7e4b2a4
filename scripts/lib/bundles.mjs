import { basename, dirname } from 'node:path'
import { build } from 'esbuild'
import { fromRoot, listFiles, root, writeIfChanged } from './project.mjs'
import { Failure } from './run.mjs'
import { hasWasm, WASM_FILE, WASM_GLUE } from './wasm.mjs'

const MAIN = { types: 'index', defaultExport: 'Redis' }

/**
 * One row per bundle.
 *
 * - `entry` is bundled to `output`: CommonJS for `.cjs`, ESM for `.mjs`. Packages, `feedwire` included, stay outside.
 * - `platform` is the file in src/js/entry that `#platform` stands for.
 * - `facade` is an ES module that re-exports `output`, so that `import` and `require` give the same classes.
 * - `types` is the declaration file that the facade's own declarations refer to.
 * - `defaultExport` names the export that is the default one too.
 */
const bundles = [
  { entry: 'src/js/index.ts', output: 'dist/index.cjs', platform: 'node', facade: 'dist/index.mjs', ...MAIN },
  { entry: 'src/js/index.ts', output: 'dist/wasm.cjs', platform: 'node-wasm', facade: 'dist/wasm.mjs', ...MAIN },
  { entry: 'src/js/index.ts', output: 'dist/browser.mjs', platform: 'browser' },
  { entry: 'src/js/om/index.ts', output: 'dist/om.cjs', platform: 'node', facade: 'dist/om.mjs', types: 'om' },
  { entry: 'src/js/om/index.ts', output: 'dist/om-browser.mjs', platform: 'browser' },
  { entry: 'src/js/node/otel/index.ts', output: 'dist/otel.cjs', facade: 'dist/otel.mjs', types: 'otel' },
  {
    entry: 'src/js/node/bull-board/index.ts',
    output: 'dist/bull-board.cjs',
    facade: 'dist/bull-board.mjs',
    types: 'bull-board',
  },
  { entry: 'src/js/node/cli/main.ts', output: 'dist/cli.mjs' },
  ...listFiles('examples', 'server.ts').map((entry) => ({ entry, output: `${dirname(entry)}/dist/server.mjs` })),
]

export async function buildBundles() {
  for (const bundle of bundles) {
    const { outputFiles } = await compile(bundle, bundle.output.endsWith('.cjs') ? 'cjs' : 'esm')
    for (const file of outputFiles) writeIfChanged(file.path, file.contents)
    if (bundle.facade) await writeFacade(bundle)
  }
}

function aliases(platform) {
  const absent = 'src/js/entry/wasm/absent.ts'
  return {
    '#platform': `./src/js/entry/${platform}.ts`,
    '#wasm-glue': `./${hasWasm() ? WASM_GLUE : absent}`,
    '#wasm-base64': `./${hasWasm() ? WASM_FILE : absent}`,
  }
}

async function compile({ entry, output, platform }, format) {
  try {
    return await build({
      absWorkingDir: root,
      entryPoints: [entry],
      outfile: output,
      alias: platform ? aliases(platform) : {},
      loader: { '.wasm': 'base64' },
      format,
      bundle: true,
      packages: 'external',
      ...(platform === 'browser' ? { platform, target: 'es2022' } : { platform: 'node', target: 'node20' }),
      keepNames: true,
      metafile: true,
      write: false,
    })
  } catch (error) {
    // esbuild has already printed the errors that it lists.
    throw error.errors ? new Failure(`Could not bundle ${entry}.`) : error
  }
}

async function writeFacade(bundle) {
  // esbuild lists the exports of ESM output only.
  const { metafile } = await compile(bundle, 'esm')
  const { exports } = metafile.outputs[bundle.output]
  const write = (file, lines) => writeIfChanged(fromRoot(file), `${lines.join('\n')}\n`)

  // Not a default import, which Node takes for `module.exports`, and Bun and Turbopack for `exports.default`.
  const source = `'./${basename(bundle.output)}'`
  write(bundle.facade, [
    `import * as bundle from ${source}`,
    '',
    ...exports.filter((name) => name !== 'default').map((name) => `export const ${name} = bundle.${name}`),
    `export default ${bundle.defaultExport ? `bundle.${bundle.defaultExport}` : 'bundle'}`,
  ])
  write(bundle.facade.replace(/\.mjs$/, '.d.mts'), [
    `import bundle = require('../${bundle.types}.js')`,
    '',
    `export * from '../${bundle.types}.js'`,
    `export default bundle${bundle.defaultExport ? '.default' : ''}`,
  ])
}
