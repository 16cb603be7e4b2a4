// Only TLS, and only for a client with a certificate.
import { makeCertificates } from '../certificates.mjs'
import * as redis from './redis.mjs'

export function start() {
  const certificates = makeCertificates()
  const { ca, client } = certificates
  return redis.start({ certificates }, { tls: { ca: `${ca.cert}`, cert: `${client.cert}`, key: `${client.key}` } })
}
