import { AWKWARD_IDS, byBytes } from './feed-names.mjs'

export async function collect(iterable) {
  const items = []
  for await (const item of iterable) items.push(item)
  return items
}

export const userRow = (id, rest) => ({ type: 'user', id, handle: id, createdAt: 1, ...rest })
export const followRow = (followerId, followeeId) => ({ type: 'follow', followerId, followeeId })
export const postRow = (id, authorId, rest) => ({ type: 'post', id, authorId, body: 'hello', createdAt: 1, ...rest })

/** Only some back ends keep the date of a follow. */
export const undated = (rows) =>
  rows.map((row) => (row.type === 'follow' ? followRow(row.followerId, row.followeeId) : row))

/** Rows with every field and awkward text, in the order of an export. They need `strict: false`. */
export function sampleRows() {
  const ids = AWKWARD_IDS.toSorted(byBytes)
  const data = JSON.parse('{"__proto__":[],"text":"\\u001b[2J\\u009b\\u202e\\u2028\\n😀","n":[0.1,1e300]}')
  const expiresAt = Date.now() + 86_400_000
  return [
    ...ids.map((id, n) => userRow(id, { handle: n % 4 ? `Näme.${n}` : '', createdAt: -n - 1, ...(n % 2 && { data }) })),
    ...ids.slice(0, 4).flatMap((followee) => ids.slice(4).map((follower) => followRow(follower, followee))),
    ...ids.flatMap((id, n) => [
      postRow(ids.at(n - 1), id, { body: data.text, createdAt: 5, editedAt: 6, data: null }),
      postRow(`${n}`, id, { body: '', createdAt: 1_700_000_000_000, expiresAt, data }),
    ]),
  ]
}
