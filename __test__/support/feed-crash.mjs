import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { createClient, openFeedStore } from 'feedwire'
import { deferred } from './wait.mjs'

const HOST = '127.0.0.1'

/** The length of the first RESP command in `text`, or 0 if it has not all arrived. */
function commandLength(text) {
  let at = text.indexOf('\r\n') + 2
  for (let parts = Number.parseInt(text.slice(1), 10); parts > 0; parts--) {
    const end = text.indexOf('\r\n', at)
    if (end === -1) return 0
    at = end + 2 + Number(text.slice(at + 1, end)) + 2
  }
  return at > 1 && at <= text.length ? at : 0
}

/**
 * Starts `write(store, client)` on a store of its own, and lets only its first `steps` scripts reach `servers`, which is one
 * server or a Cluster. `warmUp(store)` runs before any is counted. Resolves once those have run, with:
 *
 *   isDone    whether the write needed no more
 *   resume()  lets the rest through, and gives the write's result
 *   crash()   drops the rest, as the death of the process would
 */
export async function interrupt(servers, keyPrefix, steps, write, warmUp = undefined) {
  const [stalled, resumed] = [deferred(), deferred()]
  const sockets = []
  let allowed = Infinity

  async function relay(socket, upstream) {
    let unread = ''
    for await (const chunk of socket.setEncoding('latin1')) {
      unread += chunk
      for (let length = commandLength(unread); length > 0; length = commandLength(unread)) {
        const command = unread.slice(0, length)
        unread = unread.slice(length)
        if (/\r\nEVAL(SHA)?\r\n/.test(command) && allowed-- <= 0) {
          stalled.resolve(false)
          await resumed.promise
        }
        // One at a time, so that all that was let through has run when the write stalls.
        upstream.write(command, 'latin1')
        socket.write(...(await once(upstream, 'data')))
      }
    }
  }
  async function startRelay({ port }) {
    const proxy = createServer({ noDelay: true }, (socket) => {
      const upstream = connect(port, HOST).setNoDelay()
      sockets.push(socket, upstream)
      // A crash ends the relay by breaking its sockets.
      relay(socket, upstream).catch(() => {})
    })
    await once(proxy.listen(0, HOST), 'listening')
    return { proxy, announced: `${HOST}:${port}`, address: { host: HOST, port: proxy.address().port } }
  }
  const relays = await Promise.all((servers.masters ?? [servers]).map(startRelay))

  const natMap = Object.fromEntries(relays.map(({ announced, address }) => [announced, address]))
  const place = servers.masters ? { cluster: [relays[0].address], natMap } : relays[0].address
  const client = createClient({ ...place, keyPrefix, commandTimeout: '1m', logger: false })
  const crash = () => {
    client.disconnect()
    for (const socket of sockets) socket.destroy()
    for (const { proxy } of relays) proxy.close()
  }
  const store = await openFeedStore(client)
  await warmUp?.(store)
  allowed = steps
  const result = write(store, client)
  const settled = Promise.allSettled([result]).then(() => true)
  return {
    isDone: await Promise.race([stalled.promise, settled]),
    crash,
    resume() {
      resumed.resolve()
      return result.finally(crash)
    },
  }
}
