// npm run test:install
import assert from 'node:assert/strict'
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import { before, describe, it } from 'node:test'
import { pathToFileURL } from 'node:url'
import { gzipSync } from 'node:zlib'
import { platformName } from '../../scripts/lib/addon.mjs'
import { fromRoot, root } from '../../scripts/lib/project.mjs'
import { findOnPath } from '../../scripts/lib/run.mjs'
import { environmentWith } from '../../scripts/lib/tools.mjs'
import { defineFrameworkTests } from './frameworks.mjs'
import { assertSampleRuns, defineHostTests } from './hosts.mjs'
import { definePeerTests } from './peers.mjs'
import { BUILD_TIMEOUT_MS, Project, succeed } from './project.mjs'

const ADDON = `npm/${platformName()}/feedwire.${platformName()}.node`
const WASM = 'dist/feedwire.wasm'
const MAX_GZIPPED_WASM_BYTES = 1_600_000

/** Settings under which these shell scripts take the place of the programs that they are named after. */
function withPrograms(project, scripts) {
  for (const [name, script] of Object.entries(scripts)) {
    project.write(`programs/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  }
  return { PATH: project.path('programs') + delimiter + (project.env.PATH ?? process.env.PATH) }
}

const installedPackages = (project) => readdirSync(project.path('node_modules')).filter((name) => name[0] !== '.')

/** The newest long-term release of Node, with the newest npm and pnpm. */
const managers = new Project('managers', { PATH: environmentWith('node-lts').PATH })
const NEWEST = { PATH: managers.path('node_modules/.bin') + delimiter + managers.env.PATH }
before(() => managers.install(['--ignore-scripts', 'npm@12', 'pnpm@12']))

describe('the tarball', () => {
  const project = new Project('from-tarball')
  const onNewest = new Project('from-tarball-newest', NEWEST)
  let tarball

  before(async () => {
    const options = { cwd: root, timeout: BUILD_TIMEOUT_MS }
    const { stdout } = await succeed('npm', ['pack', '--json', '--pack-destination', project.folder], options)
    tarball = project.path(Object.values(JSON.parse(stdout))[0].filename)
    await project.install([tarball], withPrograms(project, { cargo: 'exit 127', rustc: 'exit 127' }))
    await onNewest.install(['--strict-allow-scripts', tarball])
  })

  it("has no script, and leaves the clone's own in place", () => {
    const scriptsIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).scripts
    assert.equal(scriptsIn(project.path('node_modules/feedwire')), undefined)
    assert.ok(scriptsIn(root).prepare)
  })

  it('installs with pnpm', async () => {
    const withPnpm = new Project('from-tarball-pnpm', NEWEST)
    await withPnpm.run('pnpm', ['add', tarball])
    await assertSampleRuns(withPnpm)
  })

  it('installs without Rust, and brings no other package', () => {
    assert.deepEqual(installedPackages(project), ['feedwire'])
  })

  it('holds a WebAssembly module within its size limit', () => {
    const { length } = gzipSync(readFileSync(project.path('node_modules/feedwire', WASM)))
    assert.ok(length < MAX_GZIPPED_WASM_BYTES, `It is ${length} bytes gzipped`)
  })

  it('satisfies publint', () => project.tool('publint', 'run', '--strict', tarball))

  it('satisfies @arethetypeswrong/cli', () => project.tool('attw', tarball))

  for (const [entry, peer] of [
    ['otel', '@opentelemetry/api'],
    ['bull-board', '@bull-board/api'],
  ]) {
    it(`names the library that feedwire/${entry} lacks`, async () => {
      const code = `try { require('feedwire/${entry}') } catch (e) { console.log(e.message) }`
      assert.match((await project.node('-e', code)).stdout, new RegExp(`^Cannot find module '${peer}`))
    })
  }

  it('provides the command', async () => {
    assert.match((await project.run('node_modules/.bin/feedwire', ['--help'])).stdout, /feedwire/)
  })

  describe('feedwire', () => defineHostTests(project, 'feedwire', ADDON))
  describe('feedwire/wasm', () => defineHostTests(project, 'feedwire/wasm', WASM))
  describe('on the newest Node, installed by npm 12', () => defineHostTests(onNewest, 'feedwire', ADDON))
  defineFrameworkTests(() => tarball, NEWEST)
  definePeerTests(() => tarball)
})

describe('a git URL, where Rust lacks the WebAssembly target', () => {
  // The crate is compiled again for each install. The checkout's dependencies save minutes, and so does a debug build.
  const CARGO_TARGET_DIR = resolve(root, process.env.CARGO_TARGET_DIR ?? 'target')
  const settings = { ...NEWEST, CARGO_TARGET_DIR, FEEDWIRE_DEBUG_BUILD: '1' }
  const project = new Project('from-git', settings)
  let url

  /** A repository of the working tree as it is, so that changes are tested before they are committed. */
  async function snapshot() {
    const repository = new Project('repository')
    const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard']
    const { stdout } = await succeed('git', list, { cwd: root })
    for (const file of stdout.split('\0').filter((name) => name && existsSync(fromRoot(name)))) {
      cpSync(fromRoot(file), repository.path(file))
    }
    const author = ['-c', 'user.name=sample', '-c', 'user.email=sample@example.com', '-c', 'commit.gpgsign=false']
    for (const step of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Snapshot']]) {
      await repository.run('git', step)
    }
    return `git+${pathToFileURL(repository.folder)}`
  }

  before(async () => {
    const programs = withPrograms(project, {
      cargo: `echo "$1" >> '${project.path('cargo.log')}'; exec '${findOnPath('cargo')}' "$@"`,
      rustc: `case "$*" in *target-libdir*wasm32*) echo /absent; exit; esac; exec '${findOnPath('rustc')}' "$@"`,
    })
    url = await snapshot()
    await project.install(['--allow-git=root', url], programs)
  })

  it('builds once, and brings no other package', () => {
    assert.equal(readFileSync(project.path('cargo.log'), 'utf8'), 'build\n')
    assert.deepEqual(installedPackages(project), ['feedwire'])
  })

  it('says how to get feedwire/wasm', async () => {
    const code =
      "try { require('feedwire/wasm').createClient('memory://') } catch (e) { console.log(e.code, e.message) }"
    assert.match((await project.node('-e', code)).stdout, /^unsupported .*rustup target add wasm32-unknown-unknown/)
  })

  it('runs the sample', () => assertSampleRuns(project))

  it('installs with pnpm too', async () => {
    const withPnpm = new Project('from-git-pnpm', settings)
    const [commit] = (await succeed('git', ['ls-remote', url.replace('git+', ''), 'HEAD'], {})).stdout.split('\t')
    writeFileSync(withPnpm.path('pnpm-workspace.yaml'), `allowBuilds:\n  "feedwire@${url}#${commit}": true\n`)
    await withPnpm.run('pnpm', ['add', url], { timeout: BUILD_TIMEOUT_MS })
    await assertSampleRuns(withPnpm)
  })
})
