import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Core, Receiver } from '../core/core.js'
import { describeThrown, FeedwireError } from '../core/errors.js'
import { findFile, requireHere, resolveHere } from './files.js'

export interface Addon {
  Core: new (receive: Receiver, hasLibuv: boolean) => Core
}

const REMEDY =
  'Build it on this machine: install Rust from https://rustup.rs, then install feedwire from its git URL, without ' +
  "--ignore-scripts. For memory:// alone, import 'feedwire/wasm', which needs no addon."

function usesMusl(): boolean {
  try {
    // The libraries of this very process: a machine may have both.
    return readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-')
  } catch {
    // Far slower, but it needs no /proc.
    const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } }
    return header.glibcVersionRuntime === undefined
  }
}

/** This machine's name in napi-rs's scheme, such as `linux-x64-gnu`. */
function platformName(): string {
  const name = `${process.platform}-${process.arch}`
  if (process.platform === 'linux') return `${name}-${usesMusl() ? 'musl' : 'gnu'}`
  return process.platform === 'win32' ? `${name}-msvc` : name
}

function pathInPackage(name: string): string | undefined {
  if (typeof __dirname !== 'string') return undefined
  return join(__dirname, `../npm/${name}/feedwire.${name}.node`)
}

export function loadAddon(): Addon {
  const name = platformName()
  const file = `npm/${name}/feedwire.${name}.node`
  const path = findFile(pathInPackage(name), file) ?? resolveHere(`feedwire-${name}`)
  if (!path) {
    const bundled = `If feedwire is bundled, put its ${file} beside the bundle.`
    throw new FeedwireError('unsupported', `This copy of feedwire has no addon for ${name}. ${REMEDY} ${bundled}`)
  }
  try {
    return requireHere(path)
  } catch (cause) {
    const message = `feedwire's addon for ${name} does not load: ${describeThrown(cause)}. ${REMEDY}`
    throw new FeedwireError('unsupported', message, { cause })
  }
}
