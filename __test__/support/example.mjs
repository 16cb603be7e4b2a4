import { fromRoot } from '../../scripts/lib/project.mjs'
import { startProcess } from './processes.mjs'

export function launchExample(settings) {
  const unset = { REDIS_URL: '', FEED_URL: '', WEBHOOK_URL: '', RETRY_TIME: '' }
  const env = { ...process.env, PORT: '0', SAMPLES: 'true', ...unset, ...settings }
  return startProcess(process.execPath, [fromRoot('examples/feed/dist/server.mjs')], { env })
}

/** Resolves once the example is serving. */
export async function startExample(settings) {
  const program = launchExample(settings)
  const [, suggestedUrl] = await program.waitFor(/Try: curl (\S+)\n/)
  const { origin, port } = new URL(suggestedUrl)

  async function send(method, path, body) {
    const response = await fetch(new URL(path, origin), {
      method,
      headers: { 'content-type': 'application/json' },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    })
    return { status: response.status, body: response.status === 204 ? undefined : await response.json() }
  }

  return {
    program,
    suggestedUrl,
    origin,
    port: Number(port),
    send,
    get: async (path) => (await send('GET', path)).body,
  }
}
