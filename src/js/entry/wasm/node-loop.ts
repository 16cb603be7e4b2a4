import { runInNewContext } from 'node:vm'
import { MessageChannel } from 'node:worker_threads'
import type { EventLoop } from './event-loop.js'

/** Fake timers may be installed before this file is loaded, so it uses only what they never replace. */
export function createNodeLoop(turn: () => void): EventLoop {
  const { port1, port2 } = new MessageChannel()
  let [sender, receiver] = [port1, port2]
  for (const port of [port1, port2]) port.on('message', turn).unref()
  const alarm = new Int32Array(new SharedArrayBuffer(4))

  return {
    now: runInNewContext('Date.now'),
    // Tests replace `performance.now`, and a sleep that began at a faked time might never end.
    uptime: () => process.uptime() * 1000,
    requestTurn() {
      sender.postMessage(null)
      // Node would take a thousand messages from one port before it went on to its timers.
      ;[sender, receiver] = [receiver, sender]
    },
    setAlarm(delay, ring) {
      Atomics.notify(alarm, 0)
      Promise.resolve(Atomics.waitAsync(alarm, 0, 0, delay).value).then((end) => end === 'timed-out' && ring())
    },
    keepAlive: (keep) => (keep ? port1.ref() : port1.unref()),
  }
}
