// Puts whatever a caller passed into a form that crosses to the core, which does all the judging.
import { FeedwireError } from '../core/errors.js'
import { type Json, judgeable } from '../core/json.js'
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
export function dataOf(owner: 'user' | 'post' | 'space' | 'notification', value: unknown): string | null {
  return value === undefined ? null : stringifyData(value, `The ${owner}'s data`, 'invalid_message')
}

export function time(now: unknown): Json {
  return judgeable(now instanceof Date ? now.getTime() : now)
}

export function userDraft(user: Partial<UserInput<unknown>> | null | undefined): UserDraft {
  const { id, handle, data, isPrivate } = user ?? {}
  if (typeof (isPrivate ?? false) !== 'boolean') {
    throw new FeedwireError('invalid_option', 'isPrivate must be true or false.')
  }
  return { id: nameOf(id), isPrivate: isPrivate ?? false, handle: handleOf(handle), data: dataOf('user', data) }
}

export function draft(post: Partial<PostInput<unknown>> | null | undefined): Draft {
  const { id, authorId, body, data, ttl, replyTo, mentions, audience, ...rest } = post ?? {}
  return {
    id: optionalNameOf(id),
    authorId: nameOf(authorId),
    body: bodyOf(body),
    data: dataOf('post', data),
    ttl: judgeable(ttl),
    links: judgeable({
      ...rest,
      replyTo: optionalNameOf(replyTo),
      mentions: mentionsOf(mentions),
      audience: audienceOf(audience),
    }),
  }
}

export function audienceOf(audience: unknown): unknown {
  const isSpace = typeof audience === 'object' && audience !== null && 'space' in audience
  return isSpace ? { ...audience, space: nameOf(audience.space) } : audience
}

export function spaceFields(given: { id?: unknown; data?: unknown }): Json {
  if (typeof given !== 'object' || given === null) {
    throw new FeedwireError('invalid_option', "A space's fields must be an object.")
  }
  return judgeable({ ...given, id: optionalNameOf(given.id), data: dataOf('space', given.data) })
}

function optionalNameOf(value: unknown): string | null {
  return value === undefined || value === null ? null : nameOf(value)
}

function mentionsOf(mentions: unknown): unknown {
  return Array.isArray(mentions) ? mentions.map(nameOf) : mentions
}

/** A field that is left out stays as it is, and one that is `null` is emptied. */
export function userChanges(changes: UserChanges<unknown>): Json {
  const { handle, data, ...unknown } = fieldsOf(changes)
  return judgeable({ ...unknown, handle: handle === null ? '' : handleOf(handle), data: dataOf('user', data) })
}

/** As `userChanges`. */
export function postChanges(changes: PostChanges<unknown>): Json {
  const { body, data, topics, mentions, ...unknown } = fieldsOf(changes)
  return judgeable({
    ...unknown,
    body: body === null ? '' : bodyOf(body),
    data: dataOf('post', data),
    topics: topics === null ? [] : topics,
    mentions: mentions === null ? [] : mentionsOf(mentions),
  })
}

export function notificationOf(notification: object): Json {
  if (typeof notification !== 'object' || notification === null) return judgeable(notification)
  const { data, ...fields } = notification as Record<string, unknown>
  for (const name of ['key', 'groupBy', 'actorId', 'postId']) {
    if ((fields[name] ?? null) !== null) fields[name] = nameOf(fields[name])
  }
  return judgeable({ ...fields, data: dataOf('notification', data) })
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

const TAKEN_FIELDS = {
  createUser: ['id', 'handle', 'data', 'isPrivate'],
  publish: ['id', 'authorId', 'body', 'data', 'ttl', 'replyTo', 'topics', 'mentions', 'audience'],
}

const REMEDIES = new Map([
  ['createUser createdAt', 'Pass the time as the second argument, or use import.'],
  ['publish createdAt', 'Pass the time as the second argument, or use import.'],
  ['publish expiresAt', 'Give ttl, the time that the post has left.'],
])

/** As with options, a field that is `null` or `undefined` counts as left out. */
export function refuseOtherFields(method: keyof typeof TAKEN_FIELDS, given: unknown): void {
  if (typeof given !== 'object' || given === null) return
  const taken = TAKEN_FIELDS[method]
  for (const field of Object.keys(given)) {
    if (taken.includes(field) || ((given as Record<string, unknown>)[field] ?? null) === null) continue
    const remedy = REMEDIES.get(`${method} ${field}`) ?? `It takes ${taken.join(', ')}. Put anything else in data.`
    const name = JSON.stringify(field.slice(0, 80))
    throw new FeedwireError('invalid_option', `${method} does not take the field ${name}. ${remedy}`)
  }
}

/** The owner of an event's topics, and the references to them. */
export function topicRefsOf(event: unknown): [string, string[]] {
  if (typeof event !== 'object' || event === null || !('type' in event)) {
    throw new FeedwireError('invalid_option', 'topicsOf takes an event: the message of an entry in the events stream.')
  }
  const { authorId, userId, topicRefs } = event as { authorId?: unknown; userId?: unknown; topicRefs?: unknown[] }
  return [nameOf(authorId ?? userId), namesOf(topicRefs ?? [])]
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
