import { spawn, spawnSync } from 'node:child_process'
import { accessSync, constants } from 'node:fs'
import { delimiter, resolve } from 'node:path'
import { root } from './project.mjs'

/** A failure whose message says all that there is to say, so it is printed without a stack. */
export class Failure extends Error {}

/** Runs a script's body, and turns a `Failure` into its message and exit code 1. */
export async function main(body) {
  try {
    await body()
  } catch (error) {
    if (!(error instanceof Failure)) throw error
    console.error(`\n${error.message}`)
    process.exitCode = 1
  }
}

/** Runs a program in the project's root, on this terminal, and throws unless it succeeds. */
export function run(program, args, { label = [program, ...args].join(' '), ...options } = {}) {
  const result = spawnSync(program, args, { cwd: root, stdio: 'inherit', encoding: 'utf8', ...options })
  throwUnlessSucceeded(result, program, label)
  return result.stdout
}

/** As `run`, but this process goes on meanwhile. */
export async function runInBackground(program, args, { label = [program, ...args].join(' '), ...options } = {}) {
  const result = await new Promise((resolve) => {
    spawn(program, args, { cwd: root, stdio: 'inherit', ...options })
      .once('error', (error) => resolve({ error }))
      .once('exit', (status, signal) => resolve({ status, signal }))
  })
  throwUnlessSucceeded(result, program, label)
}

function throwUnlessSucceeded(result, program, label) {
  if (result.error?.code === 'ENOENT') {
    const remedy = program === 'cargo' ? 'Install Rust from https://rustup.rs' : 'Install it'
    throw new Failure(`${program} is not on PATH. ${remedy} and try again.`)
  }
  if (result.error) throw result.error
  if (result.status !== 0) {
    throw new Failure(`${label} failed (${result.signal ?? `exit code ${result.status}`}).`)
  }
}

/** As `run`, but returns the standard output. */
export function capture(program, args, options = {}) {
  return run(program, args, { stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: Infinity, ...options })
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}

export function findOnPath(program) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  return folders.map((folder) => resolve(folder, program)).find(isExecutable)
}
