import base64 from '#wasm-base64'
import type { Platform } from '../core/core.js'
import { unobserved } from '../core/observing.js'
import { createBrowserLoop } from './wasm/browser-loop.js'
import { wasmCores } from './wasm/core.js'

/** The module is embedded, so that no bundler needs setting up and no server needs to know its type. */
function readModule(): Uint8Array {
  const text = atob(base64)
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  return bytes
}

export const platform: Platform = {
  createCore: wasmCores(readModule, createBrowserLoop),
  copyBytes: (bytes) => bytes.slice(),
  toBase64: (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')),
  fromBase64: (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0)),
  warn: (error) => console.warn(error),
  observing: unobserved,
}
