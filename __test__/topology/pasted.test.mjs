// Settings as providers and other clients' users write them.
import assert from 'node:assert/strict'
import { after, before, describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { makeCertificates } from '../support/certificates.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'

describe('pasted settings', () => {
  let certificates
  let plain
  let secure
  before(async () => {
    certificates = makeCertificates()
    plain = await startRedis({ args: ['--requirepass', '1234'] })
    secure = await startRedis({ certificates, args: ['--tls-auth-clients', 'no'] })
  })
  after(() => Promise.all([plain.stop(), secure.stop()]))

  async function ping(url, options) {
    const client = createClient(url, { logger: false, ...options })
    return client.ping().finally(() => client.disconnect())
  }

  it("in a URL's query are the client's options, and win over those beside it", async (t) => {
    const query = 'password=1234&db=3&keyPrefix=app:&groupName=workers&connectionName=web&commandTimeout=9000'
    const others = 'maxRetriesPerRequest=3&readOnly=false&family=0&protocol=2&socket_timeout=5&username='
    const client = createClient(`${plain.url}?${query}&${others}`, { database: 1, keyPrefix: 'other:' })
    t.after(() => client.disconnect())
    await client.set('k', 'v')
    assert.deepEqual([client.address, client.groupName], [`${plain.url}/3`, 'workers'])
    assert.deepEqual(await client.sendCommand(['KEYS', '*']), ['app:k'])
    assert.equal(await client.sendCommand(['CLIENT', 'GETNAME']), 'web')
  })

  it('may be a short form with a query, or still have their quotes', async () => {
    for (const url of [`127.0.0.1:${plain.port}?password=1234`, `"${plain.url}?password=1234"`]) {
      assert.equal(await ping(url), 'PONG')
    }
  })

  it("check a certificate as redis-py's and go-redis's parameters say", async () => {
    const tls = { ca: certificates.ca.cert }
    for (const query of [
      'ssl_cert_reqs=required',
      'ssl_cert_reqs=CERT_REQUIRED&ssl_check_hostname=true',
      'skip_verify=false',
    ]) {
      assert.equal(await ping(`${secure.url}?${query}`, { tls }), 'PONG')
      assert.equal(await ping(`${secure.url}?${query}`, { tls: { rejectUnauthorized: false } }), 'PONG')
      await assert.rejects(ping(`${secure.url}?${query}`), /not trusted/)
    }
    for (const query of [
      'ssl_cert_reqs=none',
      'ssl_cert_reqs=CERT_NONE',
      'skip_verify=true',
      'rejectUnauthorized=false',
    ]) {
      assert.equal(await ping(`${secure.url}?${query}`), 'PONG')
      assert.equal(await ping(`${plain.url}?password=1234&${query}`), 'PONG')
      await assert.rejects(ping(`${secure.url}?${query}`, { tls: { rejectUnauthorized: true } }), /not trusted/)
    }
    assert.equal(await ping(`redis://127.0.0.1:${secure.port}?ssl=True`, { tls }), 'PONG')
    assert.equal(await ping(`redis://127.0.0.1:${secure.port}?tls=true&skip_verify=true`), 'PONG')
  })

  it("may be in the URL of a Cluster's node", async (t) => {
    const cluster = await startCluster({ masters: 1, certificates, args: ['--tls-auth-clients', 'no'] })
    t.after(() => cluster.stop())
    assert.equal(await ping({ cluster: `${cluster.urls[0]}?ssl_cert_reqs=none&allowEviction=true` }), 'PONG')
  })

  it("may be Node's TLS options", async () => {
    const { port, url } = secure
    for (const tls of [
      { rejectUnauthorized: false, requestCert: true, agent: false },
      { rejectUnauthorized: false, checkServerIdentity: () => undefined, ca: '', cert: '', key: '', passphrase: '' },
      { ca: certificates.ca.cert, host: '127.0.0.1', port, noDelay: true },
    ]) {
      assert.equal(await ping({ host: '127.0.0.1', port, tls }), 'PONG')
      assert.equal(await ping({ url, socket: tls }), 'PONG')
    }
  })

  it('are refused by the name of the parameter', () => {
    for (const [query, message, options] of [
      ['colour=red', /^"colour" is not an option for the client or its URL\.$/],
      ['password=1234&keyprefx=a', /"keyprefx".*Did you mean keyPrefix/],
      ['db=first', /^db must be a whole number/],
      ['commandTimeout=soon', /^commandTimeout cannot be/],
      ['ssl_cert_reqs=maybe', /^ssl_cert_reqs must be required, optional or none/],
      ['ssl_ca_certs=/etc/ca.pem', /^ssl_ca_certs cannot be given in a URL.*option ca/],
      ['readOnly=true', /readOnly is not supported/],
      ['ssl', /"ssl" is not of the form name=value/],
      ['ssl=false', /TLS is turned on in one place/, { tls: {} }],
    ]) {
      assert.throws(() => createClient(`${plain.url}?${query}`, options), { name: 'FeedwireError', message })
    }
    assert.throws(() => createClient({ cluster: [`${plain.url}?keyPrefix=a`] }), /"keyPrefix" is not an option/)
    assert.throws(() => createClient(`127.0.0.1:${secure.port},password=1234,ssl=True`), /for \.NET\. Write rediss:/)
  })
})
