import assert from 'node:assert/strict'
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { describe, it } from 'node:test'
import { createClient, FeedwireError } from 'feedwire'
import { platformName } from '../../scripts/lib/addon.mjs'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { defineBindingTests, outputOf, startReadingWorker } from '../support/binding-suite.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const platform = platformName()
const addonFile = `feedwire.${platform}.node`

/** The bundle alone, in a folder from which no addon can be found. */
function copyWithoutAddon(t) {
  const folder = mkdtempSync(join(tmpdir(), 'feedwire-'))
  t.after(() => rmSync(folder, { recursive: true }))
  const bundle = join(folder, 'dist/index.cjs')
  cpSync(fromRoot('dist/index.cjs'), bundle)
  return { folder, bundle, copy: createRequire(import.meta.url)(bundle) }
}

describe('the addon', async () => {
  await defineBindingTests('feedwire')

  it('drops the connections of a terminated worker, which then takes no more entries', async (t) => {
    const server = await startRedis()
    t.after(() => server.stop())
    const blockedReads = async () => (await server.cli('CLIENT', 'LIST')).match(/cmd=xreadgroup/g)?.length ?? 0
    const worker = await startReadingWorker('feedwire', server.url)
    await until(blockedReads)
    await worker.terminate()
    await until(async () => (await blockedReads()) === 0)

    const client = createClient({ url: server.url, groupName: 'workers' })
    t.after(() => client.disconnect())
    const handled = []
    await client.createProducer().add('jobs', { from: 'main' })
    await client.createConsumer().listen({ name: 'jobs', executable: ({ message }) => handled.push(message.from) })
    await until(() => handled.includes('main'))
  })

  it('is missed with the name of the platform and the remedy, by an error that any copy knows', (t) => {
    const { copy } = copyWithoutAddon(t)
    assert.throws(
      () => copy.createClient('memory://'),
      (error) => {
        assert.ok(error instanceof FeedwireError)
        assert.equal(error.code, 'unsupported')
        assert.match(error.message, new RegExp(`no addon for ${platform}\\..*rustup.*git URL.*feedwire/wasm`))
        return true
      },
    )
  })

  it("is refused with the system's reason when it is damaged", (t) => {
    const { folder, copy } = copyWithoutAddon(t)
    writeFileSync(join(folder, 'dist', addonFile), 'not a library')
    const message = new RegExp(`addon for ${platform} does not load: .*${addonFile}.*git URL`, 's')
    assert.throws(() => copy.createClient('memory://'), { code: 'unsupported', message })
  })

  it("is found in the platform's own package", async (t) => {
    const { folder, bundle } = copyWithoutAddon(t)
    const installed = join(folder, 'node_modules', `feedwire-${platform}`)
    mkdirSync(dirname(installed))
    cpSync(fromRoot('npm', platform), installed, { recursive: true })
    const code = `import copy from ${JSON.stringify(bundle)}; console.log(copy.createClient('memory://a').address)`
    assert.equal(await outputOf(code), 'memory://a')
  })

  it('is sought under the name for musl in a process that uses musl', {
    skip: process.platform !== 'linux',
  }, async (t) => {
    const output = await outputOf(`
      import fs from 'node:fs'
      import copy from ${JSON.stringify(copyWithoutAddon(t).bundle)}
      const { readFileSync } = fs
      const maps = '7f1c2a400000-7f1c2a414000 r--p 00000000 00:2f 1054 /lib/ld-musl-x86_64.so.1'
      fs.readFileSync = (path, ...rest) => (path === '/proc/self/maps' ? maps : readFileSync(path, ...rest))
      try { copy.createClient('memory://') } catch (error) { console.log(error.message) }`)
    assert.match(output, new RegExp(`no addon for linux-${process.arch}-musl\\.`))
  })
})
