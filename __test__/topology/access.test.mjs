// Getting in: TLS, Unix sockets and password functions, and what each mistake is told.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { before, describe, it } from 'node:test'
import { inspect, promisify } from 'node:util'
import { createClient } from 'feedwire'
import { tool } from '../../scripts/lib/tools.mjs'
import { makeCertificates } from '../support/certificates.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startSentinels } from '../support/redis-sentinel.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const SECRET = 'hunter2'

async function started(t, starting) {
  const servers = await starting
  t.after(() => servers.stop())
  return servers
}

function open(t, ...target) {
  const client = createClient(...target)
  t.after(() => client.disconnect())
  return client
}

const assertWorks = async (t, ...target) => assert.equal(await open(t, ...target).set('k', 'v'), 'OK')

async function assertRefused(t, options, code, message) {
  const client = open(t, { commandTimeout: '2s', ...options })
  const events = []
  client.on('error', (error) => events.push(error))
  const error = await client.get('k').then(assert.fail, (thrown) => thrown)
  assert.match(error.message, message)
  assert.equal(error.code, code)
  assert.doesNotMatch(inspect([error, events, client], { depth: 9, showHidden: true, getters: true }), /hunter2/)
}

describe('TLS', { concurrency: true }, () => {
  let certificates
  let ca
  before(() => {
    certificates = makeCertificates()
    ca = certificates.ca.cert
  })
  const startOpen = (t, given = certificates) =>
    started(t, startRedis({ certificates: given, args: ['--tls-auth-clients', 'no'] }))

  it("takes either peer's options", async (t) => {
    const { url, port } = await startOpen(t)
    await assertWorks(t, { url, socket: { ca } })
    await assertWorks(t, { socket: { host: 'localhost', port, tls: true, ca: [ca], maxVersion: 'TLSv1.2' } })
    await assertWorks(t, port, '127.0.0.1', { tls: { ca: `${ca}` } })
  })

  it('refuses a certificate that nobody trusted has signed, unless told not to verify', async (t) => {
    const { url } = await startOpen(t)
    const untrusted = /certificate .* is not trusted.*NODE_EXTRA_CA_CERTS/
    await assertRefused(t, { url, password: SECRET }, 'connection_failed', untrusted)
    await assertRefused(t, { url, tls: { ca: makeCertificates().ca.cert } }, 'connection_failed', untrusted)
    await assertWorks(t, { url, socket: { rejectUnauthorized: false } })
  })

  it("trusts NODE_EXTRA_CA_CERTS, and the system's authorities", async (t) => {
    const { url } = await startOpen(t)
    const program = "require('feedwire').createClient(process.argv[1]).ping().then(console.log)"
    for (const variable of ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE']) {
      const env = { ...process.env, [variable]: certificates.ca.certFile }
      assert.equal((await promisify(execFile)(process.execPath, ['-e', program, url], { env })).stdout, 'PONG\n')
    }
  })

  it("trusts Node's own authorities, on a system that has none", async (t) => {
    const { url } = await startOpen(t)
    const env = { ...process.env, SSL_CERT_FILE: '/dev/null', SSL_CERT_DIR: '/dev/null', NODE_EXTRA_CA_CERTS: '' }
    // No server can have a certificate from one of Node's authorities here, so its list is replaced.
    async function ping(tlsModule, options = {}) {
      const program = `
        const [Module, ca] = [require('node:module'), ${JSON.stringify(`${ca}`)}]
        const load = Module._load
        Module._load = (name, ...rest) => (name === 'node:tls' && ${tlsModule}) || load(name, ...rest)
        const client = require('feedwire').createClient('${url}', ${JSON.stringify({ ...options, logger: false })})
        client.ping().then(console.log, (error) => console.log(error.message))`
      return (await promisify(execFile)(process.execPath, ['-e', program], { env })).stdout
    }
    assert.match(await ping('null'), /not trusted.*UnknownIssuer/)
    assert.equal(await ping('{ rootCertificates: [ca] }'), 'PONG\n')
    assert.equal(await ping('{ rootCertificates: [], getCACertificates: () => [ca] }'), 'PONG\n')
    const tls = { ca: `${makeCertificates().ca.cert}` }
    assert.match(await ping('{ rootCertificates: [ca] }', { tls }), /not trusted/)
  })

  it('says that a certificate with only a common name must be issued again', async (t) => {
    const unnamed = makeCertificates({ names: [] })
    const { url } = await startOpen(t, unnamed)
    const advice = /^(?!.*servername).*no subject alternative name.*Issue it again/
    for (const servername of [undefined, 'localhost']) {
      await assertRefused(t, { url, tls: { ca: unnamed.ca.cert, servername } }, 'connection_failed', advice)
    }
  })

  it('checks the name, which servername can set', async (t) => {
    const named = makeCertificates({ names: ['DNS:cache.test'] })
    const { url } = await startOpen(t, named)
    await assertRefused(t, { url, tls: { ca: named.ca.cert } }, 'connection_failed', /not trusted.*servername/)
    await assertWorks(t, { url, tls: { ca: named.ca.cert, servername: 'cache.test' } })
  })

  it('takes a self-signed certificate as its own authority, for its own names only', async (t) => {
    const { url } = await startOpen(t, { ...certificates, server: certificates.ca })
    await assertWorks(t, { url, tls: { ca } })
    await assertRefused(t, { url, tls: { ca, servername: 'other.test' } }, 'connection_failed', /servername/)
    await assertRefused(t, { url }, 'connection_failed', /not trusted.*option ca/)
  })

  it('says when the server wants a client certificate', async (t) => {
    const { url } = await started(t, startRedis({ certificates }))
    await assertRefused(t, { url, tls: { ca } }, 'connection_failed', /client certificate.*cert and key/)
  })

  it('says when only one side speaks it', async (t) => {
    const [secure, plain] = await Promise.all([startOpen(t), started(t, startRedis())])
    const url = (scheme, { port }) => `${scheme}://:${SECRET}@127.0.0.1:${port}`
    await assertRefused(t, { url: url('redis', secure) }, 'connection_failed', /expects TLS, use rediss:/)
    await assertRefused(t, { url: url('rediss', plain) }, 'connection_failed', /has no TLS, use redis:/)
  })

  it('reaches a Cluster, and Sentinels and their primary', async (t) => {
    const tls = { ca, cert: certificates.client.cert, key: certificates.client.key }
    const [cluster, { options }] = await Promise.all([
      started(t, startCluster({ certificates })),
      started(t, startSentinels({ certificates })),
    ])
    await assertWorks(t, { cluster: cluster.urls.slice(0, 1), socket: tls })
    await assertWorks(t, { ...options, tls, sentinelTLS: tls, enableTLSForSentinelMode: true })
  })
})

describe('logging in', { concurrency: true }, () => {
  const startLocked = (t, ...args) => started(t, startRedis({ args: ['--requirepass', 'first', ...args] }))

  it('names a wrong password, and a missing one', async (t) => {
    const { url } = await startLocked(t)
    await assertRefused(t, { url, password: SECRET }, 'auth_failed', /WRONGPASS.*Check the user name and the password/)
    await assertRefused(t, { url }, 'auth_failed', /NOAUTH.*password/)
  })

  it('calls a password function on each connect', async (t) => {
    const server = await startLocked(t, '--user', 'app', 'on', '>token-1', '~*', '+@all')
    let token = 'token-1'
    const client = open(t, { url: server.url, username: 'app', password: async () => token })
    await client.set('k', 'v')
    token = 'token-2'
    await server.cli('ACL', 'SETUSER', 'app', 'resetpass', '>token-2')
    assert.equal(await server.cli('CLIENT', 'KILL', 'USER', 'app'), 1)
    assert.equal(await client.get('k'), 'v')
    const credentials = async () => ({ username: 'app', password: token })
    await assertWorks(t, { url: server.url, credentialsProvider: { type: 'async-credentials-provider', credentials } })
  })

  it('outlasts a password function that fails once, and names one that keeps failing', async (t) => {
    const { url } = await startLocked(t)
    let calls = 0
    await assertWorks(t, { url, password: () => (calls++ === 0 ? assert.fail('not yet') : 'first') })
    await Promise.all([
      assertRefused(t, { url, password: () => Promise.reject(new Error('no token')) }, 'auth_failed', /no token/),
      assertRefused(t, { url, password: () => ({ token: SECRET }) }, 'auth_failed', /a string is needed/),
      assertRefused(t, { url, password: () => new Promise(() => {}) }, 'auth_failed', /no answer in time/),
    ])
  })

  it('works over a Unix socket, and names the connection', async (t) => {
    const path = join(makeCertificates().dir, 'redis.sock')
    const server = await startLocked(t, '--unixsocket', path)
    await assertWorks(t, path, { password: 'first', connectionName: 'web-1' })
    await assertWorks(t, { socket: { path }, password: 'first', name: 'web-2' })
    await assertWorks(t, `unix://:first@${path}?db=3`)
    assert.match(await server.cli('INFO', 'keyspace'), /db3:keys=1/)
    await until(async () => /name=web-1.*name=web-2/s.test(await server.cli('CLIENT', 'LIST')))
  })
})

describe('the wrong server', { concurrency: true }, () => {
  it('is refused by name when it is too old', async (t) => {
    const { url } = await started(t, startRedis({ binary: tool('redis-server-6.2') }))
    await assertRefused(t, { url }, 'unsupported', /is Redis 6\.2\.\d+\. Upgrade.*Redis 7\.0/)
  })

  it('is named when it is of another kind', async (t) => {
    const { primary, sentinels, options } = await started(t, startSentinels({ password: 'watch' }))
    const [{ url }] = sentinels
    await assertRefused(t, { url, password: 'watch' }, 'connection_failed', /is a Sentinel\. Connect with/)
    await assertRefused(t, { cluster: [primary.url] }, 'connection_failed', /not part of a Cluster/)
    await assertRefused(t, { sentinels: [primary.url], name: 'main' }, 'connection_failed', /not a Sentinel/)
    await assertRefused(t, { ...options, name: 'mian' }, 'connection_failed', /no master called "mian"/)
    await assertRefused(t, { ...options, sentinelPassword: SECRET }, 'auth_failed', /sentinelPassword/)
  })

  it('is not one that merely lacks HELLO', async (t) => {
    const { url } = await started(t, startRedis({ args: ['--rename-command', 'HELLO', ''] }))
    await assertWorks(t, url)
  })

  it('names a key of the wrong type, and a database that does not exist', async (t) => {
    const server = await started(t, startRedis())
    await server.cli('SADD', 'k', 'member')
    await assertRefused(t, { url: server.url }, 'server_error', /^WRONGTYPE.*Use another key name/)
    await assertRefused(t, { url: server.url, db: 99 }, 'connection_failed', /DB index is out of range/)
  })
})
