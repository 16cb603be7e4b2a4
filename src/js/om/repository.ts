import { FeedwireError, type RedisClient } from 'feedwire'
import { checkArity, limitArguments } from './arity.js'
import type { Client } from './client.js'
import { connectionOf } from './connection.js'
import { EntityId } from './entity.js'
import type { Schema } from './schema.js'
import { Search } from './search.js'
import { Store } from './store.js'
import type { Changes, DateInput, EntityData, Identified, Input, Saved } from './types.js'
import { argument, isRecord, jsonFormOf, storable, type Wire } from './values.js'

type Ids = string | readonly string[]

/** Stores and searches the entities of one schema. */
export class Repository<T extends object = EntityData, Name extends string = string> {
  readonly #store: Store<T>

  /** Throws `invalid_option` if the schema is not valid. */
  constructor(schema: Schema<T, Name>, client: Client | RedisClient)
  constructor(...args: [schema: Schema<T, Name>, client: Client | RedisClient]) {
    checkArity('new Repository', args, 2)
    const [schema, client] = args
    this.#store = new Store(schema, connectionOf(client))
  }

  /** Makes the schema searchable. If it has changed, the index is rebuilt in steps; if not, nothing happens. */
  async createIndex(): Promise<void> {
    await this.#store.call('entity.createIndex', {})
  }

  /** Removes the index, and keeps the entities. */
  async dropIndex(): Promise<void> {
    await this.#store.call('entity.dropIndex', {})
  }

  /** An entity with a new id, which is not stored until it is saved. */
  createEntity(data: Changes<T> = {}): T {
    const fields = jsonFormOf(this.#store.dataOf(data ?? {}))
    if (!isRecord(fields)) throw new FeedwireError('invalid_entity', 'createEntity takes an object of fields.')
    const id = this.#store.newId()
    if (typeof id === 'string') return this.#store.create(id, { ...fields })
    throw new FeedwireError('invalid_option', 'createEntity needs an idStrategy that gives a string at once.')
  }

  async createAndSave(data: Changes<T> = {}): Promise<T> {
    const [entity] = await this.#save([[undefined, data]])
    return entity as T
  }

  /** Stores the whole entity, under a new id if it has none. It keeps any expiry. */
  save(entity: Input<T>): Promise<Saved<T>>
  save(id: string, entity: Input<T>): Promise<Saved<T>>
  async save(...args: [entity: unknown] | [id: string, entity: unknown]): Promise<Saved<T>> {
    // An id that was passed as undefined is a mistake, and must not make a new entity.
    const hasId = args.length > 1 && typeof args[0] !== 'object'
    checkArity(hasId ? 'save(id, entity)' : 'save(entity)', args, hasId ? 2 : 1)
    const [entity] = await this.#save([hasId ? [argument(args[0]) ?? '', args[1]] : [idOf(args[0]), args[0]]])
    return this.#saved(entity as T)
  }

  /** Like `save` for each, in far fewer round trips. If one is not valid, none is stored. */
  async saveMany(entities: readonly Input<T>[]): Promise<Saved<T>[]> {
    if (!Array.isArray(entities)) throw new FeedwireError('invalid_entity', 'saveMany takes an array of entities.')
    const saved = await this.#save(Array.from(entities, (entity) => [idOf(entity), entity]))
    return saved.map((entity) => this.#saved(entity))
  }

  /** Replaces the given top-level properties, and loses no concurrent change. `null` if there is no such entity. */
  async update(id: string, changes: Changes<T>): Promise<T | null> {
    const request = { id: argument(id), changes: storable(this.#store.dataOf(changes, id)) }
    const stored = await this.#store.call('entity.update', request)
    return stored.data ? this.#store.read(stored) : null
  }

  /** A missing id gives an empty entity. `exists` tells the two apart. */
  fetch(id: string): Promise<T>
  fetch(ids: readonly string[]): Promise<T[]>
  fetch(...ids: string[]): Promise<T[]>
  async fetch(...ids: Ids[]): Promise<T | T[]> {
    const found = await this.#store.call('entity.fetch', { ids: listOf(ids) })
    const entities = found.map((stored) => this.#store.read(stored))
    return ids.length === 1 && !Array.isArray(ids[0]) ? (entities[0] as T) : entities
  }

  exists(id: string): Promise<boolean> {
    return this.#store.call('entity.exists', { id: argument(id) })
  }

  async remove(...ids: (string | readonly string[])[]): Promise<void> {
    await this.#store.call('entity.remove', { ids: listOf(ids) })
  }

  /** Makes the entities vanish after this many seconds, from searches too. A time of 0 or less removes them now. */
  async expire(ids: string | readonly string[], ttlInSeconds: number): Promise<void> {
    await this.#store.call('entity.expire', { ids: listOf([ids]), ttl: argument(ttlInSeconds) })
  }

  /** Makes the entities vanish at this time, from searches too. A date in the past removes them now. */
  async expireAt(ids: string | readonly string[], date: DateInput): Promise<void> {
    await this.#store.call('entity.expireAt', { ids: listOf([ids]), at: argument(date) })
  }

  /** Starts a search, as in `search().where('age').gte(21).return.all()`. Call `createIndex` first. */
  search(): Search<T, Name> {
    return new Search(this.#store)
  }

  /** Always throws `unsupported`, since its queries are written for the RediSearch module. */
  searchRaw(_query: string): never {
    throw new FeedwireError('unsupported', 'searchRaw needs the RediSearch module, which is not used. Use search().')
  }

  async #save(given: [id: unknown, entity: unknown][]): Promise<T[]> {
    const entities: [Wire, Wire][] = []
    for (const [ownId, entity] of given) {
      const data = storable(this.#store.dataOf(entity, ownId))
      let id = ownId ?? this.#store.newId()
      // Only a promise is awaited, so that calls reach the server in the order in which they were made.
      if (typeof (id as PromiseLike<string> | undefined)?.then === 'function') id = await id
      entities.push([argument(id), data])
    }
    const saved = await this.#store.call('entity.save', { entities })
    return saved.map((stored) => this.#store.read(stored))
  }

  #saved(entity: T): Saved<T> {
    return (this.#store.schema.entityCtor ? idOf(entity) : entity) as Saved<T>
  }
}

limitArguments(Repository.prototype, {
  sync: { createEntity: 1, search: 0 },
  async: { createIndex: 0, dropIndex: 0, createAndSave: 1, saveMany: 1, update: 2, exists: 1, expire: 2, expireAt: 2 },
})

function idOf(entity: unknown): string | undefined {
  return (entity as Identified | null | undefined)?.[EntityId]
}

function listOf(ids: Ids[]): Wire[] {
  return ids.flat().map(argument)
}
