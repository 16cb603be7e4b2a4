// Work that scenarios share.

/** Four string fields, about 110 bytes as JSON. */
export function smallMessage(index) {
  return {
    type: 'post.published',
    actor: `user-${index % 2500}`,
    object: `post-${index}`,
    text: 'A sample line of text for the feed',
  }
}

/** Calls `call(0)` to `call(count - 1)` in order, with `inFlight` calls unanswered at a time. */
export async function keepInFlight({ count, inFlight }, call) {
  let next = 0
  async function worker() {
    while (next < count) await call(next++)
  }
  await Promise.all(Array.from({ length: inFlight }, worker))
}

/** Calls `call` with the numbers from 0 to `count - 1`, a thousand at a time, and with four calls unanswered. */
export function inChunks(count, call) {
  const size = 1000
  return keepInFlight({ count: Math.ceil(count / size), inFlight: 4 }, (chunk) =>
    call(Array.from({ length: Math.min(size, count - chunk * size) }, (_, n) => chunk * size + n)),
  )
}

/** Yields each entry of a stream as `[id, [field, value, ...]]`. */
export async function* entriesOf(server, stream) {
  for (let start = '-'; ; ) {
    const page = await server.cli('XRANGE', stream, start, '+', 'COUNT', 20_000)
    if (page.length === 0) return
    yield* page
    start = `(${page.at(-1)[0]}`
  }
}
