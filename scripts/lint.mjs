// npm run lint [-- check...]
// Runs every check, or those named, and goes on after a failure so that one run shows all that is wrong.
import { existsSync, readFileSync } from 'node:fs'
import { installDependencies, runTool } from './lib/dependencies.mjs'
import { importCircles } from './lib/import-circles.mjs'
import { importViolations } from './lib/import-rules.mjs'
import { luaProblems } from './lib/lua-lint.mjs'
import { fromRoot, listFiles } from './lib/project.mjs'
import { Failure, main, run } from './lib/run.mjs'
import { WASM_FLAGS, wasmEnvironment } from './lib/wasm.mjs'
import { regenerateWireTypes } from './lib/wire-types.mjs'

const read = (file) => (existsSync(fromRoot(file)) ? readFileSync(fromRoot(file), 'utf8') : undefined)

function expectNone(problems) {
  if (problems.length > 0) throw new Failure(problems.join('\n'))
}

const checks = {
  rustfmt: () => run('cargo', ['fmt', '--check']),

  clippy: () => run('cargo', ['clippy', '--quiet', '--all-targets', '--', '-D', 'warnings']),

  'clippy-memory': () => run('cargo', ['clippy', '--quiet', '--no-default-features', '--', '-D', 'warnings']),

  'clippy-wasm': () =>
    run('cargo', ['clippy', '--quiet', ...WASM_FLAGS, '--', '-D', 'warnings'], { env: wasmEnvironment() }),

  imports() {
    const sources = listFiles('src', '.rs').map((file) => [file, read(file)])
    expectNone([...sources.flatMap(([file, source]) => importViolations(file, source)), ...importCircles(sources)])
  },

  lua: () => expectNone(luaProblems(fromRoot('src/backend/redis'))),

  wire: () => expectNone(regenerateWireTypes().map((file) => `${file} was stale. Commit it as it is now.`)),

  biome: () => runTool('@biomejs/biome', 'biome', ['check', '--error-on-warnings']),

  tsc() {
    for (const project of ['tsconfig.json', 'examples/tsconfig.json']) runTool('typescript', 'tsc', ['-p', project])
  },

  async declarations() {
    const { generateDeclarations, linesWithAny } = await import('./lib/declarations.mjs')
    expectNone(
      [...generateDeclarations()].flatMap(([file, text]) => [
        ...(read(file) === text ? [] : [`${file} is stale. Run \`npm run types\`.`]),
        ...linesWithAny(text).map((line) => `${file}:${line} uses the type any.`),
      ]),
    )
  },
}

await main(async () => {
  const known = Object.keys(checks)
  const chosen = process.argv.slice(2)
  const unknown = chosen.find((name) => !known.includes(name))
  if (unknown) throw new Failure(`There is no check "${unknown}". The checks are: ${known.join(', ')}.`)

  await installDependencies()
  const failed = []
  for (const name of chosen.length > 0 ? chosen : known) {
    console.log(`Checking ${name}`)
    try {
      await checks[name]()
    } catch (error) {
      if (!(error instanceof Failure)) throw error
      console.error(error.message)
      failed.push(name)
    }
  }
  if (failed.length > 0) throw new Failure(`Failed: ${failed.join(', ')}. \`npm run format\` mends formatting.`)
})
