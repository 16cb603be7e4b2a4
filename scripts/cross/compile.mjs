import { join } from 'node:path'
import { cargoFlags } from '../lib/addon.mjs'
import { fromRoot, writeIfChanged } from '../lib/project.mjs'
import { run } from '../lib/run.mjs'

/** As in .github/workflows/build.yml. The linker refuses a symbol that this glibc lacks. */
const OLDEST_GLIBC = '2.28'

export const TARGETS = {
  'linux-x64-gnu': 'x86_64-unknown-linux-gnu',
  'linux-arm64-gnu': 'aarch64-unknown-linux-gnu',
  'linux-x64-musl': 'x86_64-unknown-linux-musl',
  'linux-arm64-musl': 'aarch64-unknown-linux-musl',
  'darwin-x64': 'x86_64-apple-darwin',
  'darwin-arm64': 'aarch64-apple-darwin',
  // Rust's MSVC target needs Microsoft's libraries. The GNU one makes a DLL that the same Node loads.
  'win32-x64-msvc': 'x86_64-pc-windows-gnu',
}

/** Gives the path of the library that it builds. */
export function compile(target, { debug }) {
  const { zigTarget = target, library, linkFlags = [], env } = settingsFor(target)
  const flags = ['--target-dir', 'target', '--target', zigTarget, ...cargoFlags({ debug })]
  run('cargo-zigbuild', ['rustc', ...flags, '--', ...linkFlags], { env: { ...process.env, ...env } })
  return fromRoot('target', target, debug ? 'debug' : 'release', library)
}

function settingsFor(target) {
  if (target.includes('darwin')) {
    return { library: 'libfeedwire.dylib', linkFlags: ['-L', `framework=${stubFrameworks()}`] }
  }
  if (target.includes('windows')) {
    return {
      library: 'feedwire.dll',
      linkFlags: ['exports.def', 'time.c'].map((file) => `-Clink-arg=${fromRoot('scripts/cross/mingw', file)}`),
      env: { LIBNODE_PATH: stubLibnode(), AWS_LC_SYS_PREBUILT_NASM: '1' },
    }
  }
  if (target.endsWith('musl')) {
    // Rust links musl statically unless told otherwise, and then cannot make a shared library.
    const RUSTFLAGS = `${process.env.RUSTFLAGS ?? ''} -C target-feature=-crt-static`
    return { library: 'libfeedwire.so', env: { RUSTFLAGS } }
  }
  return { library: 'libfeedwire.so', zigTarget: `${target}.${OLDEST_GLIBC}` }
}

/** Stands in for Apple's SDK. An addon's symbols are looked up as it loads, so a stub need only name its framework. */
function stubFrameworks() {
  const folder = fromRoot('target/cross/frameworks')
  for (const name of ['CoreFoundation', 'Security']) {
    const lines = [
      '--- !tapi-tbd',
      'tbd-version: 4',
      'targets: [ x86_64-macos, arm64-macos ]',
      `install-name: '/System/Library/Frameworks/${name}.framework/Versions/A/${name}'`,
      '...',
    ]
    writeIfChanged(join(folder, `${name}.framework/${name}.tbd`), `${lines.join('\n')}\n`)
  }
  return folder
}

/** napi-build demands this library for the GNU target. It can be empty, since the addon finds Node-API in node.exe. */
function stubLibnode() {
  const folder = fromRoot('target/cross/libnode')
  writeIfChanged(join(folder, 'libnode.dll'), '')
  writeIfChanged(join(folder, 'libnode.a'), '!<arch>\n')
  return folder
}
