// Workers that die with no chance to say or store anything, as a killed process does, at a point that a test chooses.
import { createClient } from 'feedwire'
import { startWorker } from './jobs.mjs'

const SETTINGS = { claimAfter: 150, maxStalls: 1000 }

/**
 * Keeps one worker running `rows(crash)`. `crash()` ends it, starts the next, and gives a promise that never settles.
 * `onCall(crash)` is called before each request that the worker makes for a job, and again when the reply has come.
 */
export async function keepWorker(t, options, rows, onCall) {
  let client
  let starting
  async function start() {
    const own = createClient({ ...options, logger: false })
    client = own
    function crash() {
      if (client === own) {
        client = undefined
        own.disconnect()
        starting = start()
      }
      return new Promise(() => {})
    }
    const worker = await startWorker(own, rows(crash), SETTINGS).catch((error) => {
      if (client === own) throw error
    })
    if (onCall) interceptCalls(own, () => onCall(crash))
    return worker
  }
  starting = start()
  await starting
  t.after(() => starting.then(() => client.disconnect()))
  return {
    /** Closes the worker in good order, and starts another. */
    async redeploy() {
      await starting
      await client.close()
      starting = start()
      await starting
    },
  }
}

function interceptCalls(client, onCall) {
  const { gateway } = client[Symbol.for('feedwire.session')]
  const send = gateway.send.bind(gateway)
  gateway.send = (name, request, packed, resolve, reject) => {
    onCall()
    const onReply = (...reply) => {
      onCall()
      if (!gateway.isDisposed) resolve(...reply)
    }
    send(name, request, packed, onReply, reject)
  }
}
