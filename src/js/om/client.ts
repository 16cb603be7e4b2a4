import { type ClientOptions, type CloseOptions, createClient, FeedwireError, type RedisClient } from 'feedwire'
import { judgeable } from '../core/json.js'
import { checkArity, limitArguments } from './arity.js'
import { connectionOf } from './connection.js'
import { Repository } from './repository.js'
import type { Schema } from './schema.js'
import { gatewayOf } from './store.js'

/** The class style's way to a server. A `Repository` also takes a `RedisClient` directly. */
export class Client {
  #redis: RedisClient | undefined
  /** The last connection of its own that it let go, which a second `close` must reach too. */
  #closing: RedisClient | undefined
  /** What `open` was given, as JSON, if the client is its own. */
  #openedWith: string | undefined

  constructor()
  constructor(...args: []) {
    checkArity('new Client', args, 0)
  }

  get redis(): RedisClient | undefined {
    return this.#redis
  }

  /** Uses a client that stays the caller's to close. */
  async use(client: RedisClient): Promise<this> {
    gatewayOf(client)
    if (client !== this.#redis) await this.close()
    return this.useNoClose(await client.connect())
  }

  /** Like `use`, but a connection from an earlier `open` stays open. */
  useNoClose(client: RedisClient): this {
    gatewayOf(client)
    if (client !== this.#redis) this.#openedWith = undefined
    this.#redis = client
    return this
  }

  /** Connects with a client of its own, unless it has one already. It refuses to be open to two targets. */
  async open(target?: string | ClientOptions): Promise<this> {
    const given = JSON.stringify(judgeable(target))
    if (this.#redis) {
      if (target === undefined || given === this.#openedWith) return this
      throw new FeedwireError('invalid_option', 'This Client is already open to another target. Close it first.')
    }
    const client = createClient(target)
    this.#redis = client
    this.#openedWith = given
    try {
      await client.connect()
    } catch (error) {
      await this.close()
      throw error
    }
    return this
  }

  isOpen(): boolean {
    return this.#redis !== undefined
  }

  fetchRepository<T extends object, Name extends string>(schema: Schema<T, Name>): Repository<T, Name> {
    return new Repository(schema, this)
  }

  /** Sends any command to a real server. */
  async execute(command: readonly (string | number | boolean)[]): Promise<unknown> {
    if (!Array.isArray(command)) throw new FeedwireError('invalid_option', "execute takes an array: ['GET', key].")
    const words = command.map((word) => (typeof word === 'boolean' ? Number(word) : word))
    return connectionOf(this).sendCommand(words)
  }

  /** Closes the connection if `open` made it. */
  async close(options?: CloseOptions): Promise<void> {
    if (this.#openedWith) this.#closing = this.#redis
    this.#redis = undefined
    this.#openedWith = undefined
    await this.#closing?.close(options)
  }
}

limitArguments(Client.prototype, {
  sync: { useNoClose: 1, isOpen: 0, fetchRepository: 1 },
  async: { use: 1, open: 1, execute: 1, close: 1 },
})
