// Hosts that load a package in a way of their own.
import assert from 'node:assert/strict'
import { cpSync } from 'node:fs'
import { it } from 'node:test'
import { tool } from '../../scripts/lib/tools.mjs'
import { freePort } from '../support/ports.mjs'
import { startProcess } from '../support/processes.mjs'
import { until } from '../support/wait.mjs'
import { assertSampleRuns } from './hosts.mjs'
import { BUILD_TIMEOUT_MS, Project } from './project.mjs'

const IMPORTS = `
  import Redis, { createClient } from 'feedwire'
  import { Schema } from 'feedwire/om'`

const ROUND_TRIP = `
  const client = createClient('memory://')
  await client.set('greeting', 'Hello')
  const answer = [await client.get('greeting'), Redis.name, Schema.name].join(' ')
  await client.close()`

const ANSWER = 'Hello Redis Schema'

export function defineFrameworkTests(tarball, env) {
  it('runs in Bun', async () => {
    const project = new Project('bun', env)
    await project.run(tool('bun'), ['add', tarball()])
    await assertSampleRuns(project, tool('bun'))
    project.write('imports.mjs', `${IMPORTS}\n${ROUND_TRIP}\nconsole.log(answer)`)
    assert.equal((await project.run(tool('bun'), ['imports.mjs'])).stdout.trim(), ANSWER)
  })

  it("runs in Next.js's standalone output, away from the project", async (t) => {
    const project = new Project('next', { ...env, NEXT_TELEMETRY_DISABLED: '1' })
    await project.install([tarball(), 'next@16', 'react@19', 'react-dom@19'])
    project.write('next.config.mjs', "export default { output: 'standalone', serverExternalPackages: ['feedwire'] }")
    project.write(
      'app/route.js',
      `${IMPORTS}\nexport const dynamic = 'force-dynamic'\nexport async function GET() {${ROUND_TRIP}\nreturn new Response(answer) }`,
    )
    await project.run('node_modules/.bin/next', ['build'], { timeout: BUILD_TIMEOUT_MS })

    const deployed = new Project('next-deployed')
    cpSync(project.path('.next/standalone'), deployed.folder, { recursive: true, verbatimSymlinks: true })
    const port = await freePort()
    const server = startProcess('node', ['server.js'], {
      cwd: deployed.folder,
      env: { ...project.env, HOSTNAME: '127.0.0.1', PORT: String(port) },
    })
    t.after(() => server.end('SIGKILL'))
    const response = await until(() => fetch(`http://127.0.0.1:${port}/`).catch(() => false), { timeout: 60_000 })
    assert.equal(await response.text(), ANSWER, server.stderr)
  })
}
