import { type ClientOptions, type CloseOptions, createClient, type RedisClient } from 'feedwire'
import { connectionOf } from './connection.js'
import { Repository } from './repository.js'
import type { Schema } from './schema.js'
import { gatewayOf } from './store.js'

/** The class style's way to a server. A `Repository` also takes a `RedisClient` directly. */
export class Client {
  #redis: RedisClient | undefined
  #ownsRedis = false
  /** The last connection of its own that it let go, which a second `close` must reach too. */
  #closing: RedisClient | undefined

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
    this.#ownsRedis &&= client === this.#redis
    this.#redis = client
    return this
  }

  /** Connects with a client of its own, unless it has one already. */
  async open(target?: string | ClientOptions): Promise<this> {
    if (this.#redis) return this
    const client = createClient(target)
    this.#redis = client
    this.#ownsRedis = true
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
    const words = command.map((word) => String(typeof word === 'boolean' ? Number(word) : word))
    return connectionOf(this).sendCommand(words)
  }

  /** Closes the connection if `open` made it. */
  async close(options?: CloseOptions): Promise<void> {
    if (this.#ownsRedis) this.#closing = this.#redis
    this.#redis = undefined
    this.#ownsRedis = false
    await this.#closing?.close(options)
  }
}
