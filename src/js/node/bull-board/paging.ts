// bull-board asks for a tab's jobs by their positions, and a tab may show several lists.

/** The most that one call lists. */
export const MAX_PAGE = 1000

export interface List<T> {
  length: number
  read(offset: number, limit: number): Promise<T[]>
}

export function lengthOf(lists: readonly List<unknown>[]): number {
  return lists.reduce((sum, { length }) => sum + length, 0)
}

/** The items from `start` up to, and without, `end`, of the lists laid end to end. */
export async function joined<T>(lists: readonly List<T>[], start: number, end: number): Promise<T[]> {
  const pages: Promise<T[]>[] = []
  let passed = 0
  for (const { length, read } of lists) {
    const [from, to] = [Math.max(start - passed, 0), Math.min(end - passed, length)]
    for (let at = from; at < to; at += MAX_PAGE) pages.push(read(at, Math.min(to - at, MAX_PAGE)))
    passed += length
  }
  return (await Promise.all(pages)).flat()
}
