// The page's live connection, at /as/:myId/live. It is a WebSocket because a browser opens only six HTTP/1.1
// connections to a host: six tabs with Server-Sent Events would hold them all, and every other request would hang.
import type { IncomingMessage, Server } from 'node:http'
import { type WebSocket, WebSocketServer } from 'ws'
import type { Watch } from './logic/watch.js'

/** A tab that falls this far behind is dropped. It reconnects, and reads again. */
const MAX_UNSENT_BYTES = 1 << 20

export function serveSockets(server: Server, watch: Watch, stopping: AbortSignal): void {
  // The page only listens, so there is no reason to take a large message.
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 1024 })

  server.on('upgrade', (request, connection, head) => {
    const myId = userOf(request)
    if (myId !== undefined && isFromOwnPage(request) && !stopping.aborted) {
      sockets.handleUpgrade(request, connection, head, (socket) => serve(socket, myId, watch))
    } else {
      connection.on('error', () => connection.destroy())
      connection.end(`HTTP/1.1 ${myId === undefined ? '404 Not Found' : '403 Forbidden'}\r\n\r\n`, () =>
        connection.destroy(),
      )
    }
  })
  stopping.addEventListener('abort', () => {
    for (const socket of sockets.clients) socket.terminate()
  })
}

async function serve(socket: WebSocket, myId: string, watch: Watch): Promise<void> {
  const closed = new AbortController()
  socket.on('close', () => closed.abort())
  socket.on('error', (error) => console.error(`A live connection failed: ${error.message}`))

  function send(message: object): void {
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate()
    else socket.send(JSON.stringify(message))
  }
  await watch(myId, send, closed.signal).catch((error) => console.error(`A live connection ended: ${error}`))
  socket.close()
}

function userOf({ url = '' }: IncomingMessage): string | undefined {
  const [, myId] = /^\/as\/([^/]+)\/live$/.exec(url) ?? []
  try {
    return myId && decodeURIComponent(myId)
  } catch {
    return undefined
  }
}

/** A browser lets any site open a WebSocket to any other, and only says which site it is. */
function isFromOwnPage({ headers: { origin, host } }: IncomingMessage): boolean {
  return origin === undefined || origin === `http://${host}` || origin === `https://${host}`
}
