import { FeedwireError, type RedisClient } from 'feedwire'
import type { Session } from '../client/session.js'
import type { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { Calls, Opened, Entity as Stored } from '../wire/entity.js'
import { Entity, EntityId, EntityKeyName } from './entity.js'
import type { Schema } from './schema.js'
import { isRecord, jsonFormOf, reviveDate } from './values.js'

const SESSION = Symbol.for('feedwire.session')

/** Equal schemas share the core's repository, so making one for each request holds no memory. */
const openedByGateway = new WeakMap<Gateway, Map<string, Opened>>()

export function gatewayOf(client: unknown): Gateway {
  const session = (client as { [SESSION]?: Session } | null | undefined)?.[SESSION]
  if (session) return session.gateway
  throw new FeedwireError('invalid_option', "Expected a client from feedwire's createClient.")
}

/** One schema on one client: its requests to the core, and the entities that their replies become. */
export class Store<T extends object> {
  readonly schema: Schema<T>
  readonly #gateway: Gateway
  readonly #opened: Opened
  /** A hash cannot tell an empty array from none, so in redis-om's HASH schemas an absent one reads as empty. */
  readonly #neverAbsent: string[]

  constructor(schema: Schema<T>, client: RedisClient) {
    if (typeof schema?.options !== 'object') throw new FeedwireError('invalid_option', 'Expected a Schema.')
    this.schema = schema
    this.#gateway = gatewayOf(client)
    const { schemaName: name, definition, options } = schema
    const request = { name: judgeable(name), fields: judgeable(definition), options: judgeable(options) }
    const known = openedByGateway.get(this.#gateway) ?? new Map<string, Opened>()
    const key = JSON.stringify(request)
    this.#opened = known.get(key) ?? this.#gateway.ask('entity.open', request)
    openedByGateway.set(this.#gateway, known.set(key, this.#opened))
    const isHash = typeof options.dataStructure === 'string' && /^\s*hash\s*$/i.test(options.dataStructure)
    const fields = isHash ? Object.entries(definition) : []
    this.#neverAbsent = fields.filter(([, { type, path }]) => type.endsWith('[]') && !path).map(([name]) => name)
  }

  call<Name extends keyof Calls>(
    name: Name,
    request: Omit<Calls[Name]['request'], 'repository'>,
  ): Promise<Calls[Name]['reply']> {
    return this.#gateway.call(name, { ...request, repository: this.#opened.repository } as never) as Promise<never>
  }

  newId(): string | Promise<string> {
    const { idStrategy } = this.schema.options
    return idStrategy ? idStrategy() : this.#gateway.ask('entity.newId', this.#opened.repository)
  }

  keyName(id: string): string {
    return `${this.schema.schemaName}:${id}`
  }

  /** The entity that a reply stands for. */
  read({ id, data }: Stored): T {
    for (const path of this.#opened.datePaths) reviveDate(data, path)
    const fields = data ?? {}
    for (const name of this.#neverAbsent) fields[name] ??= []
    return this.create(id, fields)
  }

  create(id: string, data: object): T {
    const { entityCtor } = this.schema
    const entity = entityCtor ? Object.assign(new entityCtor(), this.#declaredOf(data, null)) : (data as T)
    return Object.assign(entity, { [EntityId]: id, [EntityKeyName]: this.keyName(id) })
  }

  /**
   * What is to be stored of `given`. An `Entity` is stored by its fields, since its `toJSON` shapes what an API
   * shows of it, and may hide a field that must be kept.
   */
  dataOf(given: unknown, id?: unknown): unknown {
    const { entityCtor, definition, schemaName } = this.schema
    if (!entityCtor) return given
    const data = given instanceof Entity ? given : jsonFormOf(given)
    if (!isRecord(data)) return data
    const isLost = (name: string) =>
      !Object.hasOwn(definition, name) &&
      data[name] !== undefined &&
      !(name === 'entityId' && data[name] === id) &&
      // What the class gives each instance is the instance's own business, such as a cache.
      !(data instanceof Entity && Object.hasOwn(new entityCtor(), name))
    const lost = Object.keys(data).find(isLost)
    if (lost === undefined) return this.#declaredOf(data)
    throw new FeedwireError(
      'invalid_entity',
      `${JSON.stringify(lost)} is not a field of the schema ${schemaName}, so it would be lost. Declare it, or leave it out.`,
    )
  }

  /** The schema's fields, with `absent` for gaps. */
  #declaredOf(data: object, absent?: null): object {
    const given = (name: string) => (data as Record<string, unknown>)[name]
    const names = Object.keys(this.schema.definition)
    return Object.fromEntries(names.map((name) => [name, given(name) === undefined ? absent : given(name)]))
  }
}
