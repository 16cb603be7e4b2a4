// A connection string in any provider's format, pasted into any option, shows its password nowhere.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { after, before, describe, it } from 'node:test'
import { inspect, promisify } from 'node:util'
import { createClient, openFeedStore } from 'feedwire'
import { fromRoot } from '../../scripts/lib/project.mjs'
import { startRedis } from '../support/redis-server.mjs'

const SECRET = 'HuNtEr2'

const formats = (host) => [
  `redis://:${SECRET}@${host}`,
  `rediss://default:${SECRET}@${host}/0?ssl_cert_reqs=required`,
  `redis://${SECRET}@${host}`,
  `redis://${host}?password=${SECRET}`,
  `redis://${host}?password=x&${SECRET}`,
  `redis://:x/${SECRET}@${host}`,
  `redis://:x#${SECRET}@${host}`,
  `redis://127.0.0.1:1?${SECRET}=x@${host}`,
  `default:${SECRET}@${host}`,
  `"redis://:${SECRET}@${host}"`,
  `REDIS_URL=redis://:${SECRET}@${host}`,
  `redis-cli -u redis://default:${SECRET}@${host}`,
  `redis-cli -h 127.0.0.1 -a ${SECRET}`,
  `${host},password=${SECRET},ssl=True,abortConnect=False`,
  `redis://127.0.0.1,password=${SECRET}`,
  `Host=127.0.0.1;Password=${SECRET}`,
  `https://${host}?_token=${SECRET}`,
  `{"host":"127.0.0.1","password":"${SECRET}"}`,
  `memory://:${SECRET}@${host}`,
]

/** A password alone cannot be told from a name, and so may show where a name is wanted. */
const FOR_NO_NAME = [
  ...['port', 'db', 'database', 'family', 'tls', 'socket', 'natMap', 'username', 'password', 'updateSentinels'],
  ...['commandTimeout', 'connectTimeout', 'maxQueuedBytes', 'sentinelPassword', 'role', 'logger'],
].map((name) => (text) => ({ [name]: text }))
FOR_NO_NAME.push(
  ...['ca', 'key', 'minVersion', 'rejectUnauthorized', 'port'].map((name) => (text) => ({ tls: { [name]: text } })),
  (text) => ({ socket: { port: text } }),
)

const FOR_A_NAME = [
  ...['url', 'host', 'path', 'name', 'keyPrefix'].map((name) => (text) => ({ [name]: text })),
  ...['host', 'path'].flatMap((name) => [
    (text) => ({ socket: { [name]: text } }),
    (text) => ({ tls: { [name]: text } }),
  ]),
  (text) => ({ tls: { servername: text } }),
  (text) => ({ [text]: true }),
  (text) => ({ natMap: { [text]: text } }),
  (text) => ({ cluster: text }),
  (text) => ({ cluster: [{ path: text }] }),
  (text) => ({ sentinels: [text], name: 'main' }),
]

function assertHidden(shown, given) {
  assert.doesNotMatch(inspect(shown, { depth: 4 }), new RegExp(SECRET, 'i'), `for ${inspect(given)}`)
}

describe('a secret', () => {
  let server
  let pasted
  before(async () => {
    server = await startRedis({ args: ['--requirepass', 'another'] })
    pasted = formats(`127.0.0.1:${server.port}`)
  })
  after(() => server.stop())

  /** All that a client with these options shows. It connects only if that is to the test's own server. */
  async function shownBy(options) {
    const shown = []
    try {
      const isPlaced = ['url', 'cluster', 'sentinels'].some((name) => name in options)
      const place = isPlaced ? {} : { host: '127.0.0.1', port: server.port }
      const client = createClient({ ...place, commandTimeout: 300, logger: false, ...options })
      client.on('error', (error) => shown.push(error))
      shown.push(client, client.address)
      if (new RegExp(`//127\\.0\\.0\\.1:${server.port}(/|$)`).test(client.address)) {
        await client.get('k').catch((error) => shown.push(error))
      }
      client.disconnect()
    } catch (error) {
      shown.push(error)
    }
    return shown
  }

  async function assertAllHidden(placings, texts) {
    for (const place of placings) {
      await Promise.all(texts.map(place).map(async (options) => assertHidden(await shownBy(options), options)))
    }
  }

  it('in a connection string shows in no error, event or address', async () => {
    const asMaster = (name) => ({ sentinels: [server.url], name })
    await assertAllHidden([...FOR_A_NAME, ...FOR_NO_NAME, asMaster], pasted)
  })

  it('alone is not repeated by an option that refuses it', () => assertAllHidden(FOR_NO_NAME, [SECRET]))

  it("is not repeated by another object's options", async (t) => {
    const client = createClient('memory://')
    t.after(() => client.disconnect())
    for (const text of pasted) {
      for (const misuse of [
        () => openFeedStore(client, text),
        () => openFeedStore(client, { [text]: 1 }),
        ...['contactPoints', 'consistency', 'replication', 'requestTimeout'].map(
          (name) => () => openFeedStore('cassandra://127.0.0.1:0/', { cassandra: { [name]: text } }),
        ),
        () => openFeedStore('memory+cassandra://', { cassandra: { requestTimeout: text } }),
        () => client.createProducer({ maxLen: text }),
        () => client.createSink({ responseTimeout: text }),
      ]) {
        assertHidden(await (async () => misuse())().then(assert.fail, (error) => error), text)
      }
    }
  })

  it('is not repeated by the command line', async () => {
    const [url] = pasted
    for (const args of [
      [url, 'stats'],
      ['stats', url],
      ['dead', 'list', 'jobs', '--limit', url],
    ]) {
      const run = promisify(execFile)(process.execPath, [fromRoot('dist/cli.mjs'), ...args, '--url', server.url])
      const { stdout, stderr } = await run.then(assert.fail, (error) => error)
      assert.match(stderr, /Give that with --url/)
      assertHidden([stdout, stderr], args)
    }
  })
})
