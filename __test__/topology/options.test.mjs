// No client here connects: each only reads its options.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { it } from 'node:test'
import { inspect } from 'node:util'
import { createClient, createCluster } from 'feedwire'
import { fromRoot } from '../../scripts/lib/project.mjs'

function addressOf(client) {
  client.disconnect()
  return client.address
}

it('reads an address in any of its shapes, and never chooses memory by itself', () => {
  for (const [address, ...target] of [
    ['redis://localhost:6379/0'],
    ['redis://localhost:6379/0', { url: undefined }],
    ['redis://cache:6380/2', ' REDIS://user:p%40ss@cache:6380/2 '],
    ['redis://[::1]:6379/0', 'redis://[::1]'],
    ['redis://[::1]:6379/0', { host: '::1' }],
    ['rediss://cache:6379/4', 'rediss://cache?db=4&family=0'],
    ['rediss://cache:6379/0', new URL('valkeys://cache')],
    ['redis://cache:6380/0', 'cache:6380'],
    ['redis://cache:6380/3', { host: 'cache', port: ' 6380', db: '3', lazyConnect: true }],
    ['redis://cache:6380/3', { socket: { host: 'cache', port: 6380 }, database: 3 }],
    ['rediss://cache:6379/0', { host: 'cache', tls: {} }],
    ['redis://cache:6379/0', { host: 'cache', socket: { tls: 'FALSE', rejectUnauthorized: false } }],
    ['redis://localhost:6380/0', 6380],
    ['redis://cache:6380/1', '6380', 'cache', { db: 1, port: 1 }],
    ['redis://cache:6379/1', undefined, 'cache', { db: 1 }],
    ['redis://cache:6379/1', 'redis://cache', { db: 1 }],
    ['unix:///run/redis.sock?db=2', '/run/redis.sock?db=2'],
    ['redis+sentinel://a:26379,b:1/main/0', { sentinels: [{ host: 'a' }, 'b:1'], name: 'main' }],
    ['redis+cluster://a:6379,b:2,localhost:3', { cluster: ['a', { host: 'b', port: '2' }, 3] }],
    ['memory://', { url: 'memory://', tls: {}, cluster: ['a:1'], password: () => '' }],
  ]) {
    assert.equal(addressOf(createClient(...target)), address)
  }
  const cluster = createCluster({ rootNodes: [{ url: 'redis://a:1' }], defaults: { socket: { tls: true } } })
  assert.equal(addressOf(cluster), 'rediss+cluster://a:1')
})

it("takes the peers' usual configurations", () => {
  for (const options of [
    { maxRetriesPerRequest: null, enableReadyCheck: false, lazyConnect: true },
    { retryStrategy: (times) => times * 50, maxRetriesPerRequest: 3, keepAlive: 10_000, noDelay: true },
    { socket: { reconnectStrategy: 500, keepAlive: true, keepAliveInitialDelay: 5000 }, pingInterval: 60_000 },
    { socket: { tls: false, keepAlive: false }, enableAutoPipelining: true, disableClientInfo: true },
    { url: 'redis://localhost?ssl_check_hostname=False&ssl_cert_reqs=none&socket_timeout=2.5&dial_timeout=3s' },
  ]) {
    assert.equal(addressOf(createClient(options)), 'redis://localhost:6379/0')
  }
  const tls = { rejectUnauthorized: false, requestCert: true, agent: false }
  assert.equal(addressOf(createClient({ tls })), 'rediss://localhost:6379/0')
})

it('refuses bad options by name, without showing a password', () => {
  for (const [target, message, code = 'invalid_option'] of [
    [{ pasword: 'hunter2' }, /"pasword".*Did you mean password/],
    [{ socket: { prot: 1 } }, /"prot".*Did you mean port/],
    [{ tls: { serverName: 'a' } }, /Did you mean servername/],
    [{ port: 70_000 }, /port must be/],
    [{ host: 'redis://:hunter2@cache' }, /whole address as url/],
    [{ commandTimeout: 'soon' }, /commandTimeout/],
    ['redis://:hunter2@cache:port', /URL cannot be read/],
    ['redis://user:1?hunter2@cache', /percent-encoded/],
    ['redis://user:1#hunter2@cache', /percent-encoded/],
    ['redis//:hunter2@cache', /does not start with redis:/],
    ['http://:hunter2@cache', /"http" is not a known kind/],
    [true, /must be an object/],
    [{ url: 'rediss://cache', socket: { tls: false } }, /TLS is turned on in one place/],
    [{ socket: { ca: 'text' } }, /TLS is off/],
    [{ tls: { ca: '/etc/ca.pem' } }, /contents, not its path/],
    [{ tls: { key: 'hunter2' } }, /both cert and key/],
    [{ cluster: [] }, /cluster must list/],
    [{ cluster: ['a:1'], url: 'redis://b' }, /only one of/],
    [{ cluster: ['redis://:hunter2@a', 'redis://:other@b'] }, /different logins/],
    [{ cluster: ['a:1'], natMap: () => null }, /natMap must be an object/],
    [{ sentinels: ['a:1'] }, /sentinels needs name/],
    [{ tls: { passphrase: 'hunter2' } }, /passphrase is not supported/, 'unsupported'],
    [{ credentialsProvider: { type: 'streaming-credentials-provider' } }, /password function/, 'unsupported'],
    [{ url: 'memory://', stringNumbers: true }, /stringNumbers/, 'unsupported'],
    [{ scaleReads: 'slave' }, /goes to a primary/, 'unsupported'],
    [{ noDelay: false }, /noDelay is not supported except as true/, 'unsupported'],
    [{ socketTimeout: 5000 }, /Use commandTimeout/, 'unsupported'],
    [{ reconnectOnError: () => true }, /reconnects on READONLY/, 'unsupported'],
    [{ clientSideCache: { ttl: 0 } }, /not cached/, 'unsupported'],
    [{ tls: { requestOCSP: true } }, /revocation/, 'unsupported'],
    [{ retryStrategy: 100 }, /Give a function/, 'unsupported'],
    [{ clusterRetryStrategy: () => 1 }, /beside cluster/, 'unsupported'],
    [{ retryStrategy: () => 1, socket: { reconnectStrategy: 1 } }, /only one of retryStrategy/],
    [{ enableOfflineQueue: false, disableOfflineQueue: false }, /contradict/],
    [{ database: 1, db: 2 }, /contradict/],
    [{ lazyConnect: 'soon' }, /lazyConnect must be true or false/],
    [{ keepAlive: 'hunter2' }, /keepAlive must be/],
    ['redis://cache?pool_size=10', /has no pool/],
    ['rediss://cache?ssl_check_hostname=false', /servername/],
  ]) {
    assert.throws(() => createClient(target), { code, message })
    assert.throws(
      () => createClient(target),
      (error) => !inspect(error).includes('hunter2'),
    )
  }
})

it('suggests only a name that was nearly typed, and otherwise lists the few that there are', async () => {
  const client = createClient('memory://')
  const messageFor = (options) =>
    client
      .deadLetters('jobs', 'workers')
      .list(options)
      .catch(({ message }) => message)
  assert.match(
    await messageFor({ offset: 1 }),
    /"offset" is not an option[^.]*\. It takes (limit, after|after, limit)\.$/,
  )
  assert.match(await messageFor({ aftre: 1 }), /Did you mean after\?$/)
  client.disconnect()
  for (const [typed, meant] of [
    ['key_prefix', 'keyPrefix'],
    ['HOST', 'host'],
    ['usernme', 'username'],
    ['comandTimout', 'commandTimeout'],
    ['prefix', 'keyPrefix'],
    ['timeout'],
    ['auth'],
    ['pool'],
    ['retries'],
    ['ttl'],
  ]) {
    const message = `"${typed}" is not an option for the client.${meant ? ` Did you mean ${meant}?` : ''}`
    assert.throws(() => createClient({ url: 'memory://', [typed]: 1 }), { message })
  }
})

const OPTION_PAGES = ['docs/connecting.md', 'docs/internals/peer-options.md']
  .map((page) => readFileSync(fromRoot(page), 'utf8'))
  .join('\n')

it("knows and documents every option of Node's TLS client", () => {
  const source = readFileSync(fromRoot('node_modules/@types/node/tls.d.ts'), 'utf8')
  for (const name of ['CommonConnectionOptions', 'ConnectionOptions', 'SecureContextOptions']) {
    const [body] = source.match(new RegExp(`interface ${name}\\b.*?^ {4}}`, 'ms'))
    const options = [...body.matchAll(/^ {8}(\w+)\?/gm)].map((match) => match[1])
    assert.notEqual(options.length, 0, name)
    for (const option of options) {
      assert.ok(OPTION_PAGES.includes(`\`${option}\``), `${option} is not documented`)
      try {
        createClient({ tls: { rejectUnauthorized: false, [option]: 1 } }).disconnect()
      } catch (error) {
        assert.doesNotMatch(error.message, /is not an option/)
      }
    }
  }
})

it('knows and documents every option that the installed peers declare', () => {
  for (const [file, name] of [
    ['ioredis/built/redis/RedisOptions.d.ts', 'CommonRedisOptions'],
    ['ioredis/built/utils/Commander.d.ts', 'CommanderOptions'],
    ['ioredis/built/cluster/ClusterOptions.d.ts', 'ClusterOptions'],
    ['ioredis/built/connectors/SentinelConnector/index.d.ts', 'SentinelConnectionOptions'],
    ['@redis/client/dist/lib/client/index.d.ts', 'RedisClientOptions'],
    ['@redis/client/dist/lib/cluster/index.d.ts', 'RedisClusterOptions'],
    ['@redis/client/dist/lib/RESP/types.d.ts', 'CommanderConfig'],
  ]) {
    const source = readFileSync(fromRoot(`node_modules/${file}`), 'utf8')
    const [body] = source.match(new RegExp(`interface ${name}\\b.*?^}`, 'ms'))
    const options = [...body.matchAll(/^ {4}(\w+)\??:/gm)].map((match) => match[1])
    assert.notEqual(options.length, 0, name)
    for (const option of options) {
      assert.match(OPTION_PAGES, new RegExp(`\`[^\`\\n]*\\b${option}\\b[^\`\\n]*\``), `${option} is not documented`)
      // These hold other options, and belong to the ways of making a Cluster's client.
      if (['rootNodes', 'defaults', 'redisOptions'].includes(option)) continue
      for (const url of ['redis://cache', 'memory://']) {
        try {
          createClient({ url, [option]: 1 }).disconnect()
        } catch (error) {
          assert.doesNotMatch(error.message, /is not an option/)
        }
      }
    }
  }
})
