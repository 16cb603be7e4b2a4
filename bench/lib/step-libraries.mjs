// Libraries that run durable steps. Each opens as `{ run(n), close() }`, where `run` starts a job of three steps, each
// of which adds one, and gives its result.
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { Agent, request } from 'node:http'
import { createServer } from 'node:http2'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { freePort } from '../../__test__/support/ports.mjs'
import { startProcess } from '../../__test__/support/processes.mjs'
import { until } from '../../__test__/support/wait.mjs'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { run } from '../../scripts/lib/run.mjs'
import { openFeedwire } from './clients.mjs'

export const IN_FLIGHT = 64
export const STEP_NAMES = ['first', 'second', 'third']

/** The peers take a quarter of a gigabyte, so they are no development dependencies, and are installed when first needed. */
const PEERS = {
  '@dbos-inc/dbos-sdk': '5.3.0',
  '@restatedev/restate-sdk': '1.17.2',
  '@restatedev/restate-server': '1.8.1',
}
const FOLDER = fromRoot('.tools', 'step-peers')
const requirePeer = createRequire(join(FOLDER, 'package.json'))
const RESTATE = join(
  FOLDER,
  'node_modules/@restatedev',
  `restate-server-${process.platform}-${process.arch}/bin/restate-server`,
)

function installPeers() {
  if (existsSync(RESTATE)) return
  mkdirSync(FOLDER, { recursive: true })
  writeFileSync(join(FOLDER, 'package.json'), JSON.stringify({ private: true, dependencies: PEERS }))
  run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: FOLDER, stdio: ['ignore', 2, 2] })
}

/** Starts an empty Restate on loopback, which syncs its log to disk. Gives `{ url: { admin, ingress }, stop }`. */
export async function startRestate() {
  installPeers()
  const dir = mkdtempSync(join(tmpdir(), 'feedwire-restate-'))
  const [node, admin, ingress] = (await Promise.all([1, 2, 3].map(() => freePort()))).map((port) => `127.0.0.1:${port}`)
  const env = {
    RESTATE_DISABLE_TELEMETRY: 'true',
    RESTATE_BIND_ADDRESS: node,
    RESTATE_ADVERTISED_ADDRESS: `http://${node}`,
    RESTATE_ADMIN__BIND_ADDRESS: admin,
    RESTATE_INGRESS__BIND_ADDRESS: ingress,
  }
  const flags = ['--base-dir', dir, '--listen-mode=tcp', '--bind-ip=127.0.0.1', '--log-filter=error']
  const server = startProcess(RESTATE, [...flags, '--default-num-partitions=4'], { env })
  const isUp = () =>
    fetch(`http://${admin}/deployments`).then(
      ({ ok }) => ok,
      () => false,
    )
  await until(async () => server.hasEnded || (await isUp()), { interval: 100 })
  if (server.hasEnded) throw new Error(`Restate did not start:\n${server.stderr}`)
  return {
    url: { admin: `http://${admin}`, ingress: `http://${ingress}` },
    async stop() {
      await server.end('SIGKILL')
      rmSync(dir, { recursive: true, force: true })
    },
  }
}

async function inSteps(n, step) {
  let value = n
  for (const name of STEP_NAMES) value = await step(name, async () => value + 1)
  return value
}

export async function openFeedwireSteps(url) {
  const [{ defineJob }, client] = [await import('feedwire'), await openFeedwire(url)]
  const job = defineJob({ name: 'three-steps' })
  const worker = client.createWorker({ concurrency: IN_FLIGHT })
  await worker.handle(job, (n, { step }) => inSteps(n, (name, work) => step.run(name, work))).start()
  const jobs = client.jobs(job)
  return { run: async (n) => (await jobs.add(n)).result(), close: () => client.close() }
}

/** A workflow that is called directly runs in the caller's process, which is quicker than one from a queue. */
export async function openDbos(url) {
  const { DBOS } = requirePeer('@dbos-inc/dbos-sdk')
  const workflow = DBOS.registerWorkflow((n) => inSteps(n, (name, work) => DBOS.runStep(work, { name })), {
    name: 'threeSteps',
  })
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl: url, runAdminServer: false, enableOTLP: false, logLevel: 'error' })
  await DBOS.launch()
  return { run: (n) => workflow(n), close: () => DBOS.shutdown() }
}

export async function openRestate({ admin, ingress }) {
  process.env.RESTATE_LOGGING = 'ERROR'
  const restate = requirePeer('@restatedev/restate-sdk')
  const handlers = { run: (context, n) => inSteps(n, (name, work) => context.run(name, work)) }
  const endpoint = createServer(
    restate.createEndpointHandler({ services: [restate.service({ name: 'steps', handlers })] }),
  )
  await once(endpoint.listen(0, '127.0.0.1'), 'listening')

  // fetch would spend more time than Restate does.
  const agent = new Agent({ keepAlive: true })
  async function post(url, body) {
    const sent = request(url, { method: 'POST', agent, headers: { 'content-type': 'application/json' } })
    const [response] = await once(sent.end(JSON.stringify(body)), 'response')
    const reply = await json(response)
    if (response.statusCode >= 300) throw new Error(`Restate refused: ${JSON.stringify(reply)}`)
    return reply
  }
  await post(`${admin}/deployments`, { uri: `http://127.0.0.1:${endpoint.address().port}`, force: true })
  const runOne = (n) => post(`${ingress}/steps/run`, n)
  // It learns of a new service a moment after it has accepted it.
  await until(() => runOne(0).catch(() => false), { interval: 100 })
  return {
    run: runOne,
    close() {
      agent.destroy()
      endpoint.close()
    },
  }
}
