// Puts whatever a caller passed into a form that crosses to the core, which does all the judging.
import { FeedwireError } from '../core/errors.js'
import { type Json, judgeable } from '../core/json.js'
import type { Log } from '../core/log.js'
import { stringifyData } from '../core/values.js'
import type { Draft, UserDraft } from '../wire/feed.js'
import type { IdPage, Page, PostChanges, PostInput, UserChanges, UserInput } from './types.js'

/** UTF-8 would make U+FFFD of each, and so one name of several. */
const HALF_OF_A_PAIR = /\p{Cs}/u

/** An id or a handle. What cannot be one becomes the empty string, which names nothing. */
export function nameOf(value: unknown): string {
  if (typeof value === 'string') return HALF_OF_A_PAIR.test(value) ? '' : value
  return typeof value === 'bigint' || Number.isSafeInteger(value) ? String(value) : ''
}

/** `null` if it was left out, and `false`, which no rule accepts, if it is no text. */
export function bodyOf(value: unknown): Json {
  return typeof value === 'string' ? value : value === undefined || value === null ? null : false
}

/** As `bodyOf`. */
export function handleOf(value: unknown): Json {
  return value === undefined || value === null || value === '' ? (value ?? null) : nameOf(value) || false
}

/** JSON text, or `null` if it was left out. */
export function dataOf(owner: 'user' | 'post', value: unknown, log: Log): string | null {
  return value === undefined ? null : stringifyData(value, `The ${owner}'s data`, 'invalid_message')
}

export function time(now: unknown): Json {
  return judgeable(now instanceof Date ? now.getTime() : now)
}

export function userDraft(user: Partial<UserInput<unknown>> | null | undefined, log: Log): UserDraft {
  const { id, handle, data } = user ?? {}
  return { id: nameOf(id), handle: handleOf(handle), data: dataOf('user', data, log) }
}

export function draft(post: Partial<PostInput<unknown>> | null | undefined, log: Log): Draft {
  const { id, authorId, body, data, ttl } = post ?? {}
  return {
    id: id === undefined || id === null ? null : nameOf(id),
    authorId: nameOf(authorId),
    body: bodyOf(body),
    data: dataOf('post', data, log),
    ttl: judgeable(ttl),
  }
}

/** A field that is left out stays as it is, and one that is `null` is emptied. */
export function userChanges(changes: UserChanges<unknown>, log: Log): Json {
  const { handle, data, ...unknown } = fieldsOf(changes)
  return judgeable({ ...unknown, handle: handle === null ? '' : handleOf(handle), data: dataOf('user', data, log) })
}

/** As `userChanges`. */
export function postChanges(changes: PostChanges<unknown>, log: Log): Json {
  const { body, data, ...unknown } = fieldsOf(changes)
  return judgeable({ ...unknown, body: body === null ? '' : bodyOf(body), data: dataOf('post', data, log) })
}

function fieldsOf<Changes>(changes: Changes): Changes {
  if (typeof changes === 'object' && changes !== null && !Array.isArray(changes)) return changes
  throw new FeedwireError('invalid_option', 'The changes must be an object with the fields to change.')
}

/** A string is iterable too, and would be read as a list of its characters. */
export function namesOf(ids: Iterable<unknown>): string[] {
  if (typeof ids === 'object' && ids !== null && Symbol.iterator in ids) return Array.from(ids, nameOf)
  throw new FeedwireError('invalid_option', 'The ids must be an array.')
}

const TAKEN_FIELDS = { createUser: ['id', 'handle', 'data'], publish: ['id', 'authorId', 'body', 'data', 'ttl'] }

/** Programs pass whole records, so a field that will not be stored cannot be refused. */
export function warnOfIgnored(log: Log, method: keyof typeof TAKEN_FIELDS, given: unknown): void {
  if (typeof given !== 'object' || given === null) return
  const taken = TAKEN_FIELDS[method]
  for (const field of Object.keys(given)) {
    if (taken.includes(field) || (given as Record<string, unknown>)[field] === undefined) continue
    const remedy =
      field === 'createdAt'
        ? 'Pass the time as the second argument, or use import.'
        : `It takes ${taken.join(', ')}. Put anything else in data.`
    log.warn('ignored_field', `${method} ignores the field ${JSON.stringify(field.slice(0, 80))}. ${remedy}`)
  }
}

export function idPage(page: IdPage | undefined): Json {
  return judgeable(Number.isSafeInteger(page?.after) ? { ...page, after: nameOf(page?.after) } : page)
}

export function postPage(page: Page | undefined): Json {
  if (!page?.before && !page?.after) return judgeable(page)
  return judgeable({ ...page, before: place(page.before), after: place(page.after) })
}

/** A cursor is often a whole post, whose body and data need not cross. */
function place(cursor: Page['before']): unknown {
  if (cursor instanceof Date) return { date: cursor.getTime() }
  return cursor && { createdAt: time(cursor.createdAt), id: nameOf(cursor.id) }
}
