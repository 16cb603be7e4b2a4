import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { judgeable } from '../core/json.js'
import type { Duration } from '../core/types.js'
import { keyOf } from './add-options.js'
import { checkStream } from './appender.js'
import { packedMessage, unpackEntries } from './codec.js'
import type { Message } from './types.js'

/**
 * What becomes of the ticks that passed while nothing was running: `'once'` adds the last, `'skip'` adds none, and
 * `'all'` adds up to 1,000.
 */
export type MissedTicks = 'once' | 'skip' | 'all'

/** When a schedule ticks: by a `cron` pattern, or `every` so often. */
export type ScheduleTiming = {
  /** What becomes of ticks that passed while nothing was running. Default `'once'`. */
  missed?: MissedTicks | undefined
} & (
  | {
      /**
       * Five fields, as in `'0 9 * * Mon-Fri'`, or six with seconds first. It may use ranges that wrap (`22-2`), `L`,
       * `W` and `#`. If it restricts both the day of the month and the weekday, either may match. It may also be
       * `'@secondly'`, `'@minutely'`, `'@hourly'`, `'@daily'`, `'@weekdays'`, `'@weekends'`, `'@weekly'`, `'@monthly'`
       * or `'@yearly'`.
       */
      cron: string
      /** An IANA name, such as `'Europe/Berlin'`. Default `'UTC'`. */
      timeZone?: string | undefined
      /** An interval of at least 10 ms, counted from when the schedule was first set. */
      every?: undefined
    }
  | {
      /** Counted from when it is first set. At least 10 ms. */
      every: Duration
      cron?: undefined
      timeZone?: undefined
    }
)

export type ScheduleOptions<T = object> = { message: T } & ScheduleTiming

/** A schedule as the server has it. */
export interface StoredSchedule {
  name: string
  cron?: string
  timeZone?: string
  /** In milliseconds. */
  every?: number
  /** Absent for `'once'`. */
  missed?: MissedTicks
  /** The next tick, in epoch milliseconds. It is in the past while no consumer or worker is running. */
  nextAt: number
}

export interface Schedule<T = Message> extends StoredSchedule {
  message: T
}

/** The schedules that add to one stream at set times. Get them from `client.schedules()`. */
export class Schedules<T extends object = object> {
  readonly #gateway: Gateway
  readonly #stream: string

  /** @internal */
  constructor(gateway: Gateway, stream: string) {
    checkStream(stream)
    this.#gateway = gateway
    this.#stream = stream
  }

  /**
   * Creates or updates a schedule, whose name may have up to 512 bytes. Its next tick stays unless the timing has
   * changed, so every replica can call this at boot.
   */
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

  /** Lists the schedules by name. */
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

  /** Removes a schedule. Gives false if there was none of that name. */
  remove(name: string): Promise<boolean>
  async remove(name: string, ...extra: unknown[]): Promise<boolean> {
    refuseExtra('remove(name)', extra)
    return this.#gateway.call('stream.removeSchedule', [this.#stream, nameOf(name)])
  }
}

const nameOf = (name: unknown) => keyOf(name, "A schedule's name")
