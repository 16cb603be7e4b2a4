// Runs one suite on every back end. A back end is a file in backends/, named after it, that exports:
//
//   start()    resolves with { options(), stop()?, server?, cluster? }
//   isMemory?  true if `advanceTime` moves its clock
//   enforcesSlots?  true if the keys of one command must share a slot
//   hasStreams?  false if it refuses streams and jobs
//   skips?  matches the names of the test files that are not for it
//
// FEEDWIRE_BACKENDS lists the ones to run, or is `all`.
import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { after, before, describe } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient } from 'feedwire'

const USUAL = ['memory', 'redis', 'cluster']

const definitions = await Promise.all(
  chosenNames().map(async (name) => ({ name, ...(await import(`./backends/${name}.mjs`)) })),
)

function chosenNames() {
  const known = readdirSync(new URL('backends', import.meta.url)).map((file) => basename(file, '.mjs'))
  const chosen = process.env.FEEDWIRE_BACKENDS?.toLowerCase().match(/[^\s,]+/g) ?? USUAL
  if (chosen.includes('all')) return known
  const unknown = chosen.find((name) => !known.includes(name))
  if (unknown) throw new Error(`FEEDWIRE_BACKENDS names "${unknown}". The back ends are: ${known.join(', ')}.`)
  return chosen
}

/** Calls `defineTests(backend)` inside one `describe` per back end. */
export function forEachBackend(defineTests) {
  for (const { name, isMemory = false, enforcesSlots = false, hasStreams = true, skips, start } of definitions) {
    if (skips?.test(basename(process.argv[1]))) continue
    describe(name, () => {
      let running
      before(async () => {
        running = await start()
      })

      const backend = {
        name,
        isMemory,
        enforcesSlots,
        hasStreams,

        /** The real server, where there is exactly one. */
        get server() {
          return running.server
        },

        /** The servers of a Cluster, as `startCluster` gives them. */
        get cluster() {
          return running.cluster
        },

        /** Client options for an empty keyspace. Clients made from the same result share their data. */
        options: () => running.options(),

        /** A client on an empty keyspace, closed after the test `t`. */
        connect(t, extraOptions) {
          const client = createClient({ ...backend.options(), ...extraOptions })
          t.after(() => client.close({ timeout: '2s' }))
          return client
        },

        /** Lets `ms` go by on the back end's clock. */
        pass: (client, ms) => (isMemory ? client.advanceTime(ms) : sleep(ms)),
      }

      defineTests(backend)
      // Added last, so that the suite's own `after` hooks still have their server.
      after(() => running?.stop?.())
    })
  }
}
