// feedwire's ratio to each peer, as bars on a logarithmic axis that grow left where the peer wins.
import { capitalised, times } from './report.mjs'

const [WIDTH, ROW, TOP, AXIS_LEFT, AXIS_RIGHT] = [1240, 22, 56, 730, 1090]
const TICKS = [0.5, 1, 2, 5, 10, 20, 50, 100, 200]
/** Other rows compare feedwire with itself, or with an ideal. */
const PEER = /^(node-redis|ioredis|GLIDE|BullMQ|GroupMQ|pg-boss|Graphile|DBOS|Restate|cassandra-driver)/

const xOf = (ratio) => {
  const [least, most] = [TICKS[0], TICKS.at(-1)]
  const share = Math.log(Math.min(Math.max(ratio, least), most) / least) / Math.log(most / least)
  return Math.round(AXIS_LEFT + share * (AXIS_RIGHT - AXIS_LEFT))
}

const text = (x, y, content, more = '') =>
  `<text x="${x}" y="${y}"${more}>${content.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`

const heading = (subject) => (y) => [text(16, y + 16, subject, ' font-weight="bold"')]

const bar =
  ({ title, baseline, contenders: [{ ratio }] }) =>
  (y) => {
    const [from, to] = [xOf(Math.min(ratio, 1)), xOf(Math.max(ratio, 1))]
    return [
      text(28, y + 15, capitalised(title).replaceAll('`', '')),
      `<rect x="${from}" y="${y + 3}" width="${Math.max(to - from, 1)}" height="16" fill="${ratio < 1 ? '#cf5a22' : '#1f7a5c'}"/>`,
      text(to + 6, y + 15, `${times(ratio)} ${baseline}`),
    ]
  }

export function drawChart(subjects) {
  const lines = subjects.flatMap(({ subject, rows }) => {
    const bars = rows.filter(({ baseline }) => PEER.test(baseline)).map(bar)
    return bars.length > 0 ? [heading(subject), ...bars] : []
  })
  const bottom = TOP + lines.length * ROW
  const grid = TICKS.flatMap((tick) => [
    `<path d="M${xOf(tick)} ${TOP - 6}V${bottom}" stroke="${tick === 1 ? '#57606a' : '#e1e4e8'}"/>`,
    text(xOf(tick), TOP - 12, `${tick}×`, ' text-anchor="middle" fill="#57606a"'),
  ])
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 16}" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    '<title>feedwire against its peers</title>',
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(
      16,
      24,
      'feedwire against the peer named in each row. Right of 1× is better.',
      ' font-size="14" font-weight="bold"',
    ),
    ...grid,
    ...lines.flatMap((draw, at) => draw(TOP + at * ROW)),
    '</svg>\n',
  ].join('\n')
}
