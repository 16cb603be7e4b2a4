// Lints the Lua with selene, which reads one file at a time. What it finds undefined or unused in a file is then
// settled against the includes. src/backend/redis/lua/mod.rs has their rules.
import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join, relative, sep } from 'node:path'
import { fromRoot, root } from './project.mjs'
import { Failure } from './run.mjs'
import { tool } from './tools.mjs'

/** What is wrong with the Lua under a folder, as lines of text. */
export function luaProblems(folder) {
  const findings = runSelene(folder)
  const files = readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.lua'))
    .map((file) => describe(folder, file, findings))
  const libraries = new Map(files.filter((file) => file.isLibrary).map((file) => [file.name, file]))
  const named = (file) => file.includes.flatMap((name) => libraries.get(name) ?? [])

  const isSettled = (file, { code, variable, line }) => {
    if (code === 'undefined_variable') return named(file).some((library) => library.locals.has(variable))
    if (code !== 'unused_variable' || file.locals.get(variable) !== line) return false
    return files.some((other) => named(other).includes(file) && other.borrowed.has(variable))
  }
  const givesNothing = (library, file) => !library || ![...file.borrowed].some((name) => library.locals.has(name))

  return files.flatMap((file) =>
    [
      ...file.findings
        .filter((finding) => !isSettled(file, finding))
        .map(({ line, message }) => `:${line}: ${message}`),
      ...file.includes
        .filter((name) => givesNothing(libraries.get(name), file))
        .map((name) => `: it uses nothing from ${name}`),
      ...clashes(reachedFrom(file, named)).map((clash) => `: ${clash}`),
    ].map((problem) => relative(root, file.path) + problem),
  )
}

function runSelene(folder) {
  const options = { cwd: fromRoot('scripts/selene'), encoding: 'utf8', maxBuffer: Infinity }
  const { stdout, stderr } = spawnSync(tool('selene'), ['--display-style', 'json2', folder], options)
  const records = stdout.match(/^\{.*/gm)?.map((line) => JSON.parse(line)) ?? []
  // Its exit code says nothing, since a file on its own has undefined names.
  if (stderr || records.pop()?.type !== 'Summary') throw new Failure(`selene failed.\n${stdout}${stderr}`)
  return records.map(({ code, message, primary_label: { filename, span } }) => ({
    path: filename,
    line: span.start_line + 1,
    code,
    message,
    variable: message.match(/\w+/)[0],
  }))
}

function describe(folder, file, allFindings) {
  const path = join(folder, file)
  const source = readFileSync(path, 'utf8')
  const segments = file.replace(/\.lua$/, '').split(sep)
  const findings = allFindings.filter((finding) => finding.path === path)
  return {
    path,
    findings,
    name: segments.filter((segment) => segment !== 'lua' && segment !== 'lib').join('/'),
    isLibrary: segments.includes('lib'),
    includes: [...source.matchAll(/^-- @include (.*)/gm)].flatMap((match) => match[1].match(/[^,\s]+/g) ?? []),
    locals: exportsOf(source),
    borrowed: new Set(findings.filter(({ code }) => code === 'undefined_variable').map(({ variable }) => variable)),
  }
}

/** What the files that include this one can use, each with its line. A module gives only its table. */
function exportsOf(source) {
  const locals = topLevelLocals(source)
  const table = source.match(/\nreturn ([A-Z]\w*)\n?$/)?.[1]
  return locals.has(table) ? new Map([[table, locals.get(table)]]) : locals
}

/** The names that are declared with no indentation, each with its line. */
function topLevelLocals(source) {
  return new Map(
    source.split('\n').flatMap((text, at) => {
      const names = text.match(/^local (?:function )?([\w, ]+)/)?.[1].match(/\w+/g) ?? []
      return names.map((name) => [name, at + 1])
    }),
  )
}

/** The libraries that run before a file. */
function reachedFrom(file, named) {
  const reached = new Set(named(file))
  for (const library of reached) for (const next of named(library)) reached.add(next)
  return [...reached]
}

/** A script's libraries share one scope, so a name that two of them declare could be taken from the wrong one. */
function clashes(libraries) {
  return libraries.flatMap((library, at) =>
    libraries.slice(at + 1).flatMap((other) => {
      const shared = [...library.locals.keys()].filter((name) => other.locals.has(name))
      return shared.map((name) => `both ${library.name} and ${other.name} declare ${name}`)
    }),
  )
}
