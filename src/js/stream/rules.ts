import type { Duration } from '../core/types.js'

/** A field of `T`, or a dotted path into one, of up to five steps. Any text if the fields of `T` are not known. */
export type KeyPath<T, Steps extends unknown[] = []> = unknown extends T
  ? string
  : T extends Date | Uint8Array
    ? never
    : T extends readonly unknown[]
      ? `${number}${string}`
      : T extends object
        ? Steps['length'] extends 5
          ? string
          : string extends keyof T
            ? string
            : { [Name in keyof T & string]: Name | `${Name}.${KeyPath<T[Name], [...Steps, Name]>}` }[keyof T & string]
        : never

/** For each value of `key`, an entry starts only when the one before it has succeeded or is a dead letter. */
export interface OrderOptions<T = unknown> {
  /**
   * A field of the message, or a dotted path such as `'account.id'`, of up to 256 bytes. `7` and `'7'` are the same
   * value there.
   */
  key: KeyPath<T>
  /** With `'hold'`, a dead letter stops its key until it is replayed or purged. Default `'continue'`. */
  onDead?: 'continue' | 'hold' | undefined
}

/** At most `max` handlers start in any period of length `per`, over the whole group. Retries count too. */
export interface RateLimitOptions<T = unknown> {
  max: number
  per: Duration
  /**
   * A field or a dotted path, such as `'tenant'`. Each value there has its own limit, and entries without a value share
   * one.
   */
  by?: KeyPath<T> | undefined
}
