import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { Duration } from '../core/types.js'
import { keyOf } from './add-options.js'
import { checkStream } from './appender.js'
import { packedMessage, unpackEntries } from './codec.js'
import type { Message } from './types.js'

/** For the ticks that passed while nothing ran: one entry for all of them, none, or each of the last 1,000. */
export type MissedTicks = 'once' | 'skip' | 'all'

export type ScheduleOptions<T = object> = {
  message: T
  /** Default `'once'`. */
  missed?: MissedTicks | undefined
} & (
  | {
      /** Five fields, six with seconds first, or a name such as `'@daily'`. */
      cron: string
      /** Such as `'Europe/Berlin'`. Default `'UTC'`. */
      timeZone?: string | undefined
      every?: undefined
    }
  | {
      /** Counted from when it is first set. At least 10 ms. */
      every: Duration
      cron?: undefined
      timeZone?: undefined
    }
)

export interface Schedule<T = Message> {
  name: string
  cron?: string
  timeZone?: string
  /** In milliseconds. */
  every?: number
  /** Absent for `'once'`. */
  missed?: MissedTicks
  message: T
  /** Epoch milliseconds. It is in the past while nothing moves the stream's timers. */
  nextAt: number
}

/** What adds to one stream at set times. Get them from `client.schedules()`. */
export class Schedules<T extends object = object> {
  readonly #gateway: Gateway
  readonly #stream: string

  /** @internal */
  constructor(gateway: Gateway, stream: string) {
    checkStream(stream)
    this.#gateway = gateway
    this.#stream = stream
  }

  /** Its next tick stays as it is unless the timing has changed, so every replica can call this at boot. */
  set(name: string, schedule: ScheduleOptions<T>): Promise<void>
  async set(name: string, schedule: ScheduleOptions<T>, ...extra: unknown[]): Promise<void> {
    refuseExtra('set(name, { cron or every, message })', extra)
    if (typeof schedule !== 'object' || schedule === null) {
      throw new FeedwireError('invalid_option', "A schedule is an object, such as { every: '5m', message }.")
    }
    const { message, ...timing } = schedule
    const packed = packedMessage(message)
    await this.#gateway.callPacked('stream.setSchedule', [this.#stream, nameOf(name), judgeable(timing)], packed)
  }

  /** All of them, in the order of their names. */
  list(): Promise<Schedule<object extends T ? Message : T>[]>
  async list(...extra: unknown[]): Promise<Schedule<object extends T ? Message : T>[]> {
    refuseExtra('list(), which gives every schedule', extra)
    const [schedules, packed] = await this.#gateway.callPacked('stream.listSchedules', this.#stream)
    const entries = unpackEntries(packed)
    return schedules.map(({ name, definition, nextAt }, at) => ({
      name,
      ...definition,
      message: entries[at]?.message as never,
      nextAt,
    }))
  }

  /** False if there was none of that name. */
  remove(name: string): Promise<boolean>
  async remove(name: string, ...extra: unknown[]): Promise<boolean> {
    refuseExtra('remove(name)', extra)
    return this.#gateway.call('stream.removeSchedule', [this.#stream, nameOf(name)])
  }
}

const nameOf = (name: unknown) => keyOf(name, "A schedule's name")
