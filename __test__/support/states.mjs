import assert from 'node:assert/strict'
import { until } from './wait.mjs'

/** Each state that can be listed, with the name of its count. */
const COUNTS = { unread: 'lag', running: 'pending', retrying: 'retrying', held: 'held', dead: 'dead' }

export const statsOf = async (client, stream = 'jobs') => (await client.streamStats(stream)).groups[0]

/** Waits until the group's counts include these. */
export function counted(client, expected, stream = 'jobs') {
  return until(async () => {
    const stats = await statsOf(client, stream)
    return Object.entries(expected).every(([name, count]) => stats[name] === count)
  })
}

/**
 * Checks, for a group at rest, that each count is the length of its list, that no entry is in two lists, and that
 * `explain` names the same state. Gives the `n` of the messages in each state that has any.
 */
export async function agreedStates(client, stream = 'jobs') {
  const [stats, group, states, seen] = [await statsOf(client, stream), client.group(stream, 'workers'), {}, new Set()]
  for (const [state, count] of Object.entries(COUNTS)) {
    const listed = await group.list({ state, limit: 1000 })
    assert.equal(listed.length, stats[count], `the list and the count of ${state}`)
    for (const { id } of listed) {
      assert.deepEqual([id, seen.has(id), (await group.explain(id)).state], [id, false, state])
      seen.add(id)
    }
    if (listed.length > 0) states[state] = listed.map(({ message }) => message.n)
  }
  return states
}
