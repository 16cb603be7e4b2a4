import type { Gateway } from '../core/gateway.js'
import { Adder } from './adder.js'
import { Waiters } from './waiters.js'

const hubs = new WeakMap<Gateway, Hub>()

/** What all the jobs of one client share, so that their calls go together. */
export class Hub {
  readonly gateway: Gateway
  readonly adder: Adder
  readonly #waiters = new Map<string, Waiters>()

  static of(gateway: Gateway): Hub {
    const hub = hubs.get(gateway) ?? new Hub(gateway)
    hubs.set(gateway, hub)
    return hub
  }

  private constructor(gateway: Gateway) {
    this.gateway = gateway
    this.adder = new Adder(gateway)
  }

  waiters(queue: string): Waiters {
    const waiters = this.#waiters.get(queue) ?? new Waiters(this.gateway, queue)
    this.#waiters.set(queue, waiters)
    return waiters
  }
}
