import { createHash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { buildCrate } from './cargo.mjs'
import { fromRoot, listFiles, writeIfChanged } from './project.mjs'

/** Says how the addon in npm/ was made. Cargo cannot tell whether a build is up to date without starting it. */
const RECORD = fromRoot('target/addon.json')

/** This machine's name in napi-rs's scheme, such as `linux-x64-gnu`. */
export function platformName() {
  const name = `${process.platform}-${process.arch}`
  if (process.platform === 'win32') return `${name}-msvc`
  if (process.platform !== 'linux') return name
  return `${name}-${process.report.getReport().header.glibcVersionRuntime ? 'gnu' : 'musl'}`
}

/** Where src/js/entry/addon.ts looks for the addon. */
export const addonFile = (platform = platformName()) => `npm/${platform}/feedwire.${platform}.node`

export const cargoFlags = ({ debug, network = true }) => [
  ...(debug ? [] : ['--release']),
  ...(network ? [] : ['--no-default-features']),
  ...(process.env.FEEDWIRE_CARGO_FLAGS?.match(/\S+/g) ?? []),
]

/** Gives the path of the crate's library. Without `network` it serves only `memory://`. */
export const compileAddon = (options) => buildCrate(cargoFlags(options), /\.(so|dylib|dll)$/)

/** Compiles the crate, and puts its library in the addon's place. */
export function buildAddon({ debug, network }) {
  const sources = hashOfSources()
  const library = compileAddon({ debug, network })
  writeIfChanged(fromRoot(addonFile()), readFileSync(library))
  writeIfChanged(RECORD, JSON.stringify({ debug, network, sources, addon: hashOf([addonFile()]) }))
}

export const hasDebugAddon = () => readRecord()?.debug === true

/** `{ debug, network }` of the addon, if it was built from the sources as they are now. */
export function currentAddon() {
  const record = readRecord()
  return record?.sources === hashOfSources() ? record : undefined
}

/** Gives nothing if the addon is missing, or has been replaced by other means. */
function readRecord() {
  if (!existsSync(RECORD) || !existsSync(fromRoot(addonFile()))) return undefined
  const record = JSON.parse(readFileSync(RECORD, 'utf8'))
  return record.addon === hashOf([addonFile()]) ? record : undefined
}

function hashOfSources() {
  const code = [...listFiles('build', '.rs'), ...listFiles('src', '.rs'), ...listFiles('src', '.lua')]
  return hashOf(['Cargo.toml', 'Cargo.lock', ...code])
}

function hashOf(files) {
  const hash = createHash('sha256')
  for (const file of files) hash.update(file).update(readFileSync(fromRoot(file)))
  return hash.digest('hex')
}
