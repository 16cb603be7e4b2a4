import { platform } from '#platform'
import type { InContext } from './observing.js'

type Listener<Args extends unknown[]> = (...args: Args) => unknown

interface Registration {
  listener: Listener<never>
  once: boolean
  inContext: InContext
}

/**
 * The familiar methods of Node's `EventEmitter`, with types, and for browsers too. An event never ends the process: an
 * `'error'` with no listener is not thrown, and a listener's own error becomes a warning. A listener runs in the
 * asynchronous context in which it was added.
 */
export class Emitter<Events extends { [Name in keyof Events]: unknown[] }> {
  readonly #registrations = new Map<keyof Events, readonly Registration[]>()

  on<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    return this.#add(event, listener, false)
  }

  once<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    return this.#add(event, listener, true)
  }

  off<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    const registrations = this.#get(event)
    const at = registrations.findLastIndex((registration) => registration.listener === listener)
    return at < 0 ? this : this.#set(event, registrations.toSpliced(at, 1))
  }

  addListener<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    return this.on(event, listener)
  }

  removeListener<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    return this.off(event, listener)
  }

  /** As in Node, only a call with no argument removes the listeners of every event. */
  removeAllListeners(...given: [event?: keyof Events]): this {
    if (given.length === 0) this.#registrations.clear()
    else this.#registrations.delete(given[0] as keyof Events)
    return this
  }

  listenerCount(event: keyof Events): number {
    return this.#get(event).length
  }

  /** Accepted for compatibility. There is no limit on listeners. */
  setMaxListeners(_limit: number): this {
    return this
  }

  emit<Name extends keyof Events>(event: Name, ...args: Events[Name]): boolean {
    const registrations = this.#get(event)
    if (registrations.some(({ once }) => once)) {
      const staying = registrations.filter(({ once }) => !once)
      this.#set(event, staying)
    }
    for (const { listener, inContext } of registrations) {
      try {
        Promise.resolve(inContext(() => Reflect.apply(listener, this, args))).catch(platform.warn)
      } catch (error) {
        platform.warn(error)
      }
    }
    return registrations.length > 0
  }

  #add(event: keyof Events, listener: Listener<never>, once: boolean): this {
    return this.#set(event, [...this.#get(event), { listener, once, inContext: platform.observing.capture() }])
  }

  #get(event: keyof Events): readonly Registration[] {
    return this.#registrations.get(event) ?? []
  }

  #set(event: keyof Events, registrations: readonly Registration[]): this {
    this.#registrations.set(event, registrations)
    return this
  }
}
