// npm run cross -- [--debug] PLATFORM [-- COMMAND...]
// Builds another platform's addon, with cargo-zigbuild. COMMAND starts that platform's Node, which then tries it.
import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { makeCertificates } from '../../__test__/support/certificates.mjs'
import { addonFile } from '../lib/addon.mjs'
import { build } from '../lib/build.mjs'
import { fromRoot } from '../lib/project.mjs'
import { Failure, findOnPath, main, run } from '../lib/run.mjs'
import { compile, TARGETS } from './compile.mjs'

const { values, positionals } = parseArgs({ options: { debug: { type: 'boolean' } }, allowPositionals: true })
const [platform, ...nodeCommand] = positionals

/** Apart from npm/, where `npm pack` would ship the addon however old or slow it was. */
function assemblePackage(library) {
  const folder = fromRoot('target/cross', platform)
  rmSync(folder, { recursive: true, force: true })
  for (const part of ['package.json', 'dist']) cpSync(fromRoot(part), join(folder, part), { recursive: true })
  cpSync(library, join(folder, addonFile(platform)))
  console.log(`Built ${join(folder, addonFile(platform))}`)
  return folder
}

async function tryPackage(folder) {
  // Imported late, because it needs the dependencies.
  const { startRedis } = await import('../../__test__/support/redis-server.mjs')
  const certificates = makeCertificates()
  const smoke = join(folder, 'smoke.mjs')
  cpSync(fromRoot('scripts/cross/smoke.mjs'), smoke)
  const servers = await Promise.all([startRedis(), startRedis({ certificates })])
  const urls = servers.map((server) => server.url)
  try {
    run(nodeCommand[0], [...nodeCommand.slice(1), smoke, '--certificates', certificates.dir, ...urls])
  } finally {
    await Promise.all(servers.map((server) => server.stop()))
  }
}

await main(async () => {
  if (!Object.hasOwn(TARGETS, platform)) throw new Failure(`Name a platform: ${Object.keys(TARGETS).join(', ')}.`)
  if (!findOnPath('cargo-zigbuild')) {
    throw new Failure(
      `Run \`pip install cargo-zigbuild ziglang\` and \`rustup target add ${TARGETS[platform]}\` first.`,
    )
  }
  await build({ addon: false, wasm: false })
  const folder = assemblePackage(compile(TARGETS[platform], values))
  if (nodeCommand.length > 0) await tryPackage(folder)
})
