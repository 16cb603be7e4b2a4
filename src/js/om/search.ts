import { FeedwireError } from 'feedwire'
import { judgeable } from '../core/json.js'
import type { Condition, Query, Entity as Stored } from '../wire/entity.js'
import { addAliases } from './aliases.js'
import { limitArguments } from './arity.js'
import type { Store } from './store.js'
import type { EntityData } from './types.js'
import { argument } from './values.js'
import { WhereField } from './where.js'

export type Direction = 'ASC' | 'DESC'

export type SubSearchFunction<T extends object, Name extends string = string> = (
  search: Search<T, Name>,
) => Search<T, Name>

export interface AllOptions {
  /** The most entities to read in one step, which is 250 at most. Every match is returned. */
  pageSize?: number | undefined
}

const MAX_DEPTH = 32

/** Builds a search, and runs it. Conditions group from the left: `a.or(b).and(c)` is `(a or b) and c`. */
export class Search<T extends object = EntityData, Name extends string = string> {
  readonly #store: Store<T>
  #condition: Condition | undefined
  #sort: Query['sort'] = null
  /** Whether the order has been given but not yet used, so that another would lose it. */
  #isSortUnused = false
  /** The fields that were named and still await their comparison. */
  readonly #unfinished = new Map<object, string>()

  /** @internal */
  constructor(store: Store<T>) {
    this.#store = store
  }

  where(field: Name): WhereField<T, Name>
  where(subSearch: SubSearchFunction<T, Name>): this
  where(subject: Name | SubSearchFunction<T, Name>): WhereField<T, Name> | this {
    return this.#add('and', subject)
  }

  or(field: Name): WhereField<T, Name>
  or(subSearch: SubSearchFunction<T, Name>): this
  or(subject: Name | SubSearchFunction<T, Name>): WhereField<T, Name> | this {
    return this.#add('or', subject)
  }

  /** Entities with no value come last. Ties go by id, and so does a search that is not sorted. */
  sortBy(field: Name, direction: Direction = 'ASC'): this {
    const name = String(judgeable(field))
    if (this.#isSortUnused && this.#sort?.[0] !== name) {
      throw new FeedwireError('invalid_query', 'A search is sorted by one field, and then by id. Give only one.')
    }
    this.#sort = [name, argument(direction)]
    this.#isSortUnused = true
    return this
  }

  sortAscending(field: Name): this {
    return this.sortBy(field, 'ASC')
  }

  sortDescending(field: Name): this {
    return this.sortBy(field, 'DESC')
  }

  get return(): this {
    return this
  }

  async count(): Promise<number> {
    return this.#store.call('entity.count', { query: this.#query({}) })
  }

  all(options?: AllOptions): Promise<T[]> {
    return this.#entities({ options: judgeable(options) })
  }

  allIds(options?: AllOptions): Promise<string[]> {
    return this.#ids({ options: judgeable(options) })
  }

  allKeys(options?: AllOptions): Promise<string[]> {
    return this.#keys({ options: judgeable(options) })
  }

  page(offset: number, count: number): Promise<T[]> {
    return this.#entities(pageAt(offset, count))
  }

  pageOfIds(offset: number, count: number): Promise<string[]> {
    return this.#ids(pageAt(offset, count))
  }

  pageOfKeys(offset: number, count: number): Promise<string[]> {
    return this.#keys(pageAt(offset, count))
  }

  first(): Promise<T | null> {
    return firstOf(this.#entities(pageAt(0, 1)))
  }

  firstId(): Promise<string | null> {
    return firstOf(this.#ids(pageAt(0, 1)))
  }

  firstKey(): Promise<string | null> {
    return firstOf(this.#keys(pageAt(0, 1)))
  }

  min(field: Name): Promise<T | null> {
    return firstOf(this.#entities(extreme(field, 'ASC')))
  }

  minId(field: Name): Promise<string | null> {
    return firstOf(this.#ids(extreme(field, 'ASC')))
  }

  minKey(field: Name): Promise<string | null> {
    return firstOf(this.#keys(extreme(field, 'ASC')))
  }

  max(field: Name): Promise<T | null> {
    return firstOf(this.#entities(extreme(field, 'DESC')))
  }

  maxId(field: Name): Promise<string | null> {
    return firstOf(this.#ids(extreme(field, 'DESC')))
  }

  maxKey(field: Name): Promise<string | null> {
    return firstOf(this.#keys(extreme(field, 'DESC')))
  }

  declare and: this['where']
  declare sortAsc: this['sortAscending']
  declare sortDesc: this['sortDescending']
  declare returnCount: this['count']
  declare returnAll: this['all']
  declare returnAllIds: this['allIds']
  declare returnAllKeys: this['allKeys']
  declare returnPage: this['page']
  declare returnPageOfIds: this['pageOfIds']
  declare returnPageOfKeys: this['pageOfKeys']
  declare returnFirst: this['first']
  declare returnFirstId: this['firstId']
  declare returnFirstKey: this['firstKey']
  declare returnMin: this['min']
  declare returnMinId: this['minId']
  declare returnMinKey: this['minKey']
  declare returnMax: this['max']
  declare returnMaxId: this['maxId']
  declare returnMaxKey: this['maxKey']

  #add(joint: 'and' | 'or', subject: Name | SubSearchFunction<T, Name>): WhereField<T, Name> | this {
    if (typeof subject !== 'function') {
      const name = String(judgeable(subject))
      const where: WhereField<T, Name> = new WhereField(name, (condition) => {
        this.#unfinished.delete(where)
        return this.#join(joint, condition)
      })
      this.#unfinished.set(where, name)
      return where
    }
    const inner = new Search<T, Name>(this.#store)
    const given = subject(inner) ?? inner
    if (!(given instanceof Search)) {
      throw new FeedwireError('invalid_query', 'A sub-search must end with a comparison, such as equals.')
    }
    given.#checkFinished()
    if (given.#sort) throw new FeedwireError('invalid_query', 'A sub-search has no order. Sort the whole search.')
    return given.#condition ? this.#join(joint, given.#condition) : this
  }

  #join(joint: 'and' | 'or', condition: Condition): this {
    const before = this.#condition
    if (!before) this.#condition = condition
    else if (joint === 'and') this.#condition = { and: [...('and' in before ? before.and : [before]), condition] }
    else this.#condition = { or: [...('or' in before ? before.or : [before]), condition] }
    return this
  }

  /** Without its comparison a condition would be left out, and the search would find too much. */
  #checkFinished(): void {
    for (const name of this.#unfinished.values()) {
      const message = `The condition on ${JSON.stringify(name)} needs a comparison, such as equals.`
      throw new FeedwireError('invalid_query', message)
    }
  }

  #query(parts: Partial<Query>): Query {
    this.#checkFinished()
    this.#isSortUnused = false
    const condition = this.#condition ?? { and: [] }
    if (isDeeperThan(MAX_DEPTH, condition)) {
      throw new FeedwireError(
        'too_large',
        `A search's groups may be nested ${MAX_DEPTH} levels deep. Flatten this one.`,
      )
    }
    return { condition, sort: this.#sort, page: null, sortedOnly: false, idsOnly: false, options: null, ...parts }
  }

  #find(parts: Partial<Query>): Promise<Stored[]> {
    return this.#store.call('entity.find', { query: this.#query(parts) })
  }

  async #entities(parts: Partial<Query>): Promise<T[]> {
    return (await this.#find(parts)).map((stored) => this.#store.read(stored))
  }

  async #ids(parts: Partial<Query>): Promise<string[]> {
    return (await this.#find({ ...parts, idsOnly: true })).map(({ id }) => id)
  }

  async #keys(parts: Partial<Query>): Promise<string[]> {
    return (await this.#ids(parts)).map((id) => this.#store.keyName(id))
  }
}

limitArguments(Search.prototype, {
  sync: { where: 1, or: 1, sortBy: 2, sortAscending: 1, sortDescending: 1 },
  async: {
    count: 0,
    all: 1,
    allIds: 1,
    allKeys: 1,
    page: 2,
    pageOfIds: 2,
    pageOfKeys: 2,
    first: 0,
    firstId: 0,
    firstKey: 0,
    min: 1,
    minId: 1,
    minKey: 1,
    max: 1,
    maxId: 1,
    maxKey: 1,
  },
})

addAliases(Search.prototype, {
  where: ['and'],
  sortAscending: ['sortAsc'],
  sortDescending: ['sortDesc'],
  count: ['returnCount'],
  all: ['returnAll'],
  allIds: ['returnAllIds'],
  allKeys: ['returnAllKeys'],
  page: ['returnPage'],
  pageOfIds: ['returnPageOfIds'],
  pageOfKeys: ['returnPageOfKeys'],
  first: ['returnFirst'],
  firstId: ['returnFirstId'],
  firstKey: ['returnFirstKey'],
  min: ['returnMin'],
  minId: ['returnMinId'],
  minKey: ['returnMinKey'],
  max: ['returnMax'],
  maxId: ['returnMaxId'],
  maxKey: ['returnMaxKey'],
})

function pageAt(offset: number, count: number): Partial<Query> {
  return { page: [argument(offset), argument(count)] }
}

function extreme(field: string, direction: Direction): Partial<Query> {
  return { ...pageAt(0, 1), sort: [String(judgeable(field)), direction], sortedOnly: true }
}

async function firstOf<Item>(items: Promise<Item[]>): Promise<Item | null> {
  return (await items)[0] ?? null
}

function isDeeperThan(depth: number, condition: Condition): boolean {
  if ('where' in condition) return false
  return (
    depth === 0 || ('and' in condition ? condition.and : condition.or).some((part) => isDeeperThan(depth - 1, part))
  )
}
