import { FeedwireError } from '../core/errors.js'
import { isIndexAndArray } from '../core/extra-arguments.js'
import type { GroupOf } from '../wire/stream.js'

export function groupOf(method: string, stream: unknown, group: unknown): GroupOf {
  if (typeof stream === 'string' && stream !== '' && typeof group === 'string' && group.trim() !== '') {
    return { stream, group }
  }
  throw new FeedwireError('invalid_option', `${method} needs a stream's name and a group's, neither empty.`)
}

/** `null` stands for all, which only a call with no argument means: a missing value must not widen to everything. */
export function idsOrAll(method: string, given: readonly unknown[]): string[] | null {
  return given.length === 0 ? null : idList(method, given, ` For all, call ${method}() with no argument.`)
}

export function idList(method: string, [ids, ...more]: readonly unknown[], hint = ''): string[] {
  const list = Array.isArray(ids) ? Array.from(ids) : [ids]
  if ((more.length === 0 || isIndexAndArray(more)) && list.every((id) => typeof id === 'string')) return list
  throw new FeedwireError('invalid_option', `${method} takes one id or one array of ids, as strings.${hint}`)
}
