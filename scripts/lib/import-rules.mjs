// The layers of the Rust crate and what each may use. docs/internals/architecture.md has the same rules.
import { absolute, isExempt, moduleOf, pathsIn } from './rust-paths.mjs'

const SUBJECTS = ['feed', 'stream', 'entity', 'job', 'join', 'blob', 'command', 'sink']
const BINDING_CRATES = ['napi', 'napi_derive', 'wasm_bindgen', 'wasm_bindgen_futures', 'js_sys', 'web_sys']
const DRIVER_OF = { redis: 'redis', cassandra: 'scylla' }
const DRIVERS = Object.values(DRIVER_OF)
const SYSTEM_TIME_AND_IO = [
  'std::time::Instant',
  'std::time::SystemTime',
  'std::thread',
  'std::net',
  'tokio::time',
  'tokio::net',
  'tokio::spawn',
  'tokio::runtime',
]

const isUnder = (path, prefixes) => prefixes.some((prefix) => path === prefix || path.startsWith(`${prefix}::`))
const inCrate = (...modules) => modules.map((module) => `crate::${module}`)

/** Why the module, such as `['backend', 'redis', 'keys']`, may not use `path`, if it may not. */
function objection([layer, part, folder], path) {
  if (layer === 'binding') {
    const isBelowApi = isUnder(path, [...inCrate(...SUBJECTS, 'backend'), ...DRIVERS])
    return isBelowApi && 'a binding knows no subject, back end or driver'
  }
  if (isUnder(path, [...inCrate('binding'), ...BINDING_CRATES])) return 'only a binding knows its host'
  if (layer === 'api') {
    return part !== 'open' && isUnder(path, [...inCrate('backend'), ...DRIVERS]) && 'only api::open names back ends'
  }
  if (isUnder(path, inCrate('api'))) return 'only a binding calls the api'
  if (layer === 'backend') {
    // The memory engine is one more server to the Redis back end's connections, and to nothing else.
    const known = part === 'redis' && folder === 'connection' ? [part, 'memory'] : [part]
    const otherBackEnds = ['memory', ...Object.keys(DRIVER_OF)].filter((name) => !known.includes(name))
    const foreign = otherBackEnds.flatMap((name) => [
      `crate::backend::${name}`,
      ...(name in DRIVER_OF ? [DRIVER_OF[name]] : []),
    ])
    return part !== undefined && isUnder(path, foreign) && 'a back end knows no other back end or its driver'
  }
  if (isUnder(path, [...inCrate('backend'), ...DRIVERS])) return 'only a port leads to a back end'
  if (SUBJECTS.includes(layer)) return objectionInSubject(layer, path)
  return isUnder(path, inCrate(...SUBJECTS)) && 'a base module knows no subject'
}

function objectionInSubject(subject, path) {
  if (isUnder(path, SYSTEM_TIME_AND_IO)) return 'a subject gets time and tasks from the Clock'
  if (isUnder(path, inCrate(subject))) return false
  // A worker is a consumer of its queues.
  if (subject === 'job' && isUnder(path, inCrate('stream'))) return false
  // Events, the sink's batches and tails are all entries of a stream.
  const foreign = inCrate('stream::consumer', ...SUBJECTS.filter((other) => other !== 'stream'))
  return isUnder(path, foreign) && 'of the other subjects, a subject knows only stream, and not its consumer'
}

/** Each use of a forbidden path in one Rust file, such as `src/feed/store.rs`, as a line of text. */
export function importViolations(file, source) {
  if (isExempt(file)) return []
  const module = moduleOf(file)
  return pathsIn(source).flatMap((written) => {
    const reason = objection(module, absolute(written, module))
    return reason ? [`${file} uses ${written}: ${reason}`] : []
  })
}
