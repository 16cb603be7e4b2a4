import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Platform } from '../core/core.js'
import { findFile } from './files.js'
import { nodeFacilities } from './node-facilities.js'
import { refuse } from './wasm/absent.js'
import { wasmCores } from './wasm/core.js'
import { createNodeLoop } from './wasm/node-loop.js'

function readModule(): Uint8Array {
  const inPackage = typeof __dirname === 'string' ? join(__dirname, 'feedwire.wasm') : undefined
  return readFileSync(findFile(inPackage, 'dist/feedwire.wasm') ?? refuse())
}

export const platform: Platform = { ...nodeFacilities, createCore: wasmCores(readModule, createNodeLoop) }
