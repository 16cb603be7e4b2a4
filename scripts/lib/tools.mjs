// The servers and tools that tests, checks and the benchmark need. Each is installed from conda-forge into a folder of
// its own in the git-ignored .tools/, which needs no root rights.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fromRoot } from './project.mjs'
import { Failure, findOnPath, run } from './run.mjs'

const CASSANDRA_VERSION = '5.0.9'
/** conda-forge's compiler and its library for a target must be of one version. */
const RUST_VERSION = '1.96.0'

/** By name: the `packages`, the `program` if that has another name, and what to do `afterwards`. */
const TOOLS = {
  'redis-server': { packages: ['redis-server=8'] },
  'redis-server-7.0': { packages: ['redis-server=7.0'], program: 'redis-server' },
  'redis-server-6.2': { packages: ['redis-server=6.2'], program: 'redis-server' },
  'valkey-server': { packages: ['valkey-server'] },
  kvrocks: { packages: ['kvrocks'] },
  cassandra: { packages: ['openjdk=17', 'maven'], program: 'java', afterwards: fetchCassandraJars },
  postgres: { packages: ['postgresql=18'] },
  selene: { packages: ['selene'] },
  'node-lts': { packages: ['nodejs=26'], program: 'node' },
  bun: { packages: ['bun'] },
  'rust-wasm': {
    packages: [`rust=${RUST_VERSION}`, `rust-std-wasm32-unknown-unknown=${RUST_VERSION}`],
    program: 'cargo',
  },
}

export const TOOL_NAMES = Object.keys(TOOLS)

const folderOf = (name) => fromRoot('.tools', name)

/** It is written last, so that an install that was cut short starts again. */
const markOf = (name) => join(folderOf(name), 'installed')

/** Installs those that are missing. A command calls this before it starts processes that would race to do so. */
export function installTools(...names) {
  for (const name of names.filter((name) => !existsSync(markOf(name)))) {
    if (!findOnPath('micromamba')) {
      throw new Failure(
        `micromamba is needed to install ${name}. Get it with \`brew install micromamba\`, or see its docs.`,
      )
    }
    console.error(`Installing ${name} into .tools/`)
    const { packages, afterwards } = TOOLS[name]
    const place = ['--prefix', folderOf(name), '--override-channels', '--channel', 'conda-forge']
    rmSync(folderOf(name), { recursive: true, force: true })
    run('micromamba', ['create', '--yes', '--quiet', ...place, ...packages], { stdio: ['ignore', 2, 2] })
    afterwards?.()
    writeFileSync(markOf(name), '')
  }
}

/** The path of a tool's program, or of another program that comes with it. */
export function tool(name, program = TOOLS[name].program ?? name) {
  installTools(name)
  return join(folderOf(name), 'bin', program)
}

/** This process's environment, with the tool's programs first on PATH. */
export function environmentWith(name) {
  installTools(name)
  return { ...process.env, PATH: join(folderOf(name), 'bin') + delimiter + process.env.PATH }
}

/** The server of most tests: a developer's own if one is on PATH, and otherwise Redis 8. */
export const redisServer = () => findOnPath('redis-server') ?? tool('redis-server')

export const CASSANDRA_JARS = join(folderOf('cassandra'), 'server', 'lib')

/** conda-forge has no Cassandra, so it runs from the jars that its makers publish for Maven. */
function fetchCassandraJars() {
  const folder = join(CASSANDRA_JARS, '..')
  mkdirSync(folder)
  writeFileSync(
    join(folder, 'pom.xml'),
    `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>feedwire</groupId><artifactId>test-server</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.apache.cassandra</groupId><artifactId>cassandra-all</artifactId><version>${CASSANDRA_VERSION}</version>
  </dependency></dependencies>
</project>`,
  )
  const programs = join(folderOf('cassandra'), 'bin')
  const goal = ['dependency:copy-dependencies', '-DincludeScope=runtime', '-DoutputDirectory=lib']
  run(join(programs, 'mvn'), ['--batch-mode', '--quiet', ...goal], {
    cwd: folder,
    env: { ...process.env, JAVACMD: join(programs, 'java') },
    stdio: ['ignore', 2, 2],
  })
}
