// The README's sample, in each kind of program that loads feedwire.
import assert from 'node:assert/strict'
import { copyFileSync } from 'node:fs'
import { basename } from 'node:path'
import { it } from 'node:test'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { Project, readmeSample } from './project.mjs'

const { names, body, lines } = readmeSample()

const assertPrinted = ({ stdout }, expected = lines) => assert.deepEqual(stdout.trim().split('\n'), expected)

const asModule = (specifier) => `import ${names} from '${specifier}'\n${body}`
const asScript = (specifier) => `const ${names} = require('${specifier}')\nasync function main() {${body}}\nmain()`

/** Runs the sample as an ES module and as CommonJS, in Node or else in the runtime at the path `runtime`. */
export async function assertSampleRuns(project, runtime = 'node') {
  for (const [file, source] of Object.entries({ 'sample.mjs': asModule, 'sample.cjs': asScript })) {
    project.write(file, source('feedwire'))
    assertPrinted(await project.run(runtime, [file]))
  }
}

const TYPED_LINES = [...lines, 'true true true', 'false client_closed false']

const asTypeScript = (specifier) => `
  import ${names} from '${specifier}'
  import * as feedwire from '${specifier}'
  import { Schema } from 'feedwire/om'

  async function sample() {${body.replace('.listen(', '.listen<{ account: number; step: string }>(')}}

  async function disposing() {
    const state: (() => unknown)[] = []
    {
      await using client = await feedwire.createClient({ url: 'memory://', groupName: 'g' }).connect()
      await using store = await feedwire.openFeedStore('memory://')
      await using consumer = client.createConsumer()
      await consumer.listen({ name: 'jobs', executable() {} })
      state.push(() => client.isOpen)
      state.push(() => store.getUser('u1').then(() => true, (error: feedwire.FeedwireError) => error.code))
      state.push(() => consumer.isHealthy)
      console.log(...(await Promise.all(state.map((read) => read()))))
    }
    console.log(...(await Promise.all(state.map((read) => read()))))
  }

  export function neverCalled(store: feedwire.FeedStore) {
    // @ts-expect-error
    store.publish({ authorId: true, body: 'Hello' })
    // @ts-expect-error
    new Schema('book', { title: { type: 'prose' } })
  }

  sample().then(disposing)`

/** The same tests for every runner, which differ in how they load a module and in how they fake timers. */
const asTests = ({ preamble, fakeTimers, realTimers }) => `
  ${preamble}
  const ${names} = feedwire

  async function sample() {
    const printed = []
    const console = { log: (line) => printed.push(line) }
    ${body}
    assert.equal(printed.join('\\n'), ${JSON.stringify(lines.join('\n'))})
  }

  test('the sample', sample)

  test('the sample under fake timers', async () => {
    ${fakeTimers}
    await sample().finally(() => ${realTimers})
  })

  test('instanceof', async () => {
    const store = await feedwire.openFeedStore('memory://')
    const error = await store.follow('nobody', 'else').catch((thrown) => thrown)
    await store.close()
    for (const kind of [Error, feedwire.FeedwireError, feedwire.StoreError]) assert.ok(error instanceof kind)

    const client = feedwire.createClient({ url: 'memory://', groupName: 'g' })
    await client.createProducer().add('jobs', { at: new Date(5), bytes: Uint8Array.of(1), list: [1] })
    const { message } = await new Promise((executable) => client.createConsumer().listen({ name: 'jobs', executable }))
    await client.close()
    assert.ok(message.at instanceof Date && message.list instanceof Array && Buffer.isBuffer(message.bytes))
  })`

/** `binary` is the path, within the package, of the file that `specifier` loads. */
export function defineHostTests(project, specifier, binary) {
  const folder = specifier.replace('/', '-')
  function write(name, text) {
    project.write(`${folder}/${name}`, text)
    return `${folder}/${name}`
  }
  const imports = `import assert from 'node:assert'\nimport * as feedwire from '${specifier}'`

  it('ESM', async () => assertPrinted(await project.node(write('sample.mjs', asModule(specifier)))))

  it('CommonJS', async () => assertPrinted(await project.node(write('sample.cjs', asScript(specifier)))))

  it('import and require give the same classes', async () => {
    const code = `import('${specifier}').then((esm) => console.log(esm.RedisClient === require('${specifier}').RedisClient))`
    assertPrinted(await project.node('-e', code), ['true'])
  })

  for (const [module, moduleResolution, sources] of [
    ['node16', 'node16', ['typed.mts', 'typed.cts']],
    ['esnext', 'bundler', ['bundled.mts']],
  ]) {
    it(`TypeScript under ${moduleResolution}, with \`await using\``, async () => {
      const types = { types: ['node'], typeRoots: [fromRoot('node_modules/@types')] }
      const compilerOptions = { module, moduleResolution, target: 'es2022', lib: ['es2022'], strict: true, ...types }
      const files = sources.map((name) => write(name, asTypeScript(specifier)))
      await project.tool('tsc', '-p', write('tsconfig.json', JSON.stringify({ compilerOptions, files: sources })))
      for (const file of files) assertPrinted(await project.node(file.replace(/ts$/, 'js')), TYPED_LINES)
    })
  }

  it('node:test', async () => {
    const preamble = `${imports}\nimport { mock, test } from 'node:test'`
    const tests = asTests({ preamble, fakeTimers: 'mock.timers.enable()', realTimers: 'mock.timers.reset()' })
    const { stdout } = await project.node('--test', '--test-reporter=tap', write('node/sample.test.mjs', tests))
    assert.match(stdout, /# pass 3\n/)
  })

  for (const pool of ['forks', 'threads']) {
    it(`Vitest in ${pool}`, async () => {
      const tests = asTests({ preamble: imports, fakeTimers: 'vi.useFakeTimers()', realTimers: 'vi.useRealTimers()' })
      const file = write('vitest/sample.test.mjs', tests)
      const { stdout, stderr } = await project.tool('vitest', 'run', '--globals', `--pool=${pool}`, file)
      assert.match(stdout, /Tests +3 passed/)
      assert.doesNotMatch(stdout + stderr, /close timed out|prevents/)
    })
  }

  it('Jest, in two files of one process, with no open handle', async () => {
    const preamble = `const assert = require('node:assert')\nconst feedwire = require('${specifier}')`
    const tests = asTests({ preamble, fakeTimers: 'jest.useFakeTimers()', realTimers: 'jest.useRealTimers()' })
    const files = [write('jest/a.test.js', tests), write('jest/b.test.js', `jest.useFakeTimers()\n${tests}`)]
    const { stdout, stderr } = await project.tool('jest', '--detectOpenHandles', '--no-cache', ...files)
    assert.match(stderr, /Tests: +6 passed/)
    assert.doesNotMatch(stdout + stderr, /open handle|did not exit/)
  })

  it('worker threads, one of which is terminated in the middle of a read', async () => {
    write('worker.mjs', asModule(specifier))
    write(
      'reader.mjs',
      `import { parentPort } from 'node:worker_threads'
       import { createClient } from '${specifier}'
       await createClient({ url: 'memory://', groupName: 'g' }).createConsumer().listen({ name: 'jobs', executable() {} })
       parentPort.postMessage('reading')`,
    )
    const main = `
      import { once } from 'node:events'
      import { Worker } from 'node:worker_threads'
      const reader = new Worker(new URL('reader.mjs', import.meta.url))
      await once(reader, 'message')
      await reader.terminate()
      await once(new Worker(new URL('worker.mjs', import.meta.url)), 'exit')`
    assertPrinted(await project.node(write('workers.mjs', main)))
  })

  it('an esbuild bundle: beside node_modules, and elsewhere with the binary beside it', async () => {
    const banner = "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);"
    const elsewhere = new Project(`${basename(project.folder)}-${folder}-deployed`)
    copyFileSync(project.path('node_modules/feedwire', binary), elsewhere.path(basename(binary)))
    for (const [name, source, ...flags] of [
      ['server.cjs', asScript(specifier)],
      ['server.mjs', asModule(specifier), '--format=esm', `--banner:js=${banner}`],
    ]) {
      const bundle = `${folder}/out/${name}`
      const options = ['--bundle', '--minify', '--platform=node', '--log-level=warning', `--outfile=${bundle}`]
      const { stderr } = await project.tool('esbuild', write(name, source), ...options, ...flags)
      assert.equal(stderr, '')
      assertPrinted(await project.node(bundle))
      copyFileSync(project.path(bundle), elsewhere.path(name))
      assertPrinted(await elsewhere.node(name))
    }
  })
}
