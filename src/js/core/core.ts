import type { ValueStreams } from '../node/value-streams.js'
import type { Observing } from './observing.js'

/** What a binding provides. Everything else in `src/js` is the same on every platform. */
export interface Core {
  /** Starts a request. Its reply comes to the receiver, under the same id. */
  call(id: number, name: string, json: string, packed?: Uint8Array): void
  /** Answers at once: a `+` and the reply's JSON, or a `-` and an error's. */
  ask(name: string, json: string): string
  /** Whether the process should stay alive for the receiver's sake. */
  keepAlive(keep: boolean): void
  dispose(): void
}

export type Receiver = (
  id: number,
  ok: boolean,
  json: string,
  words?: Uint32Array | null,
  text?: string | null,
  bytes?: Uint8Array | null,
) => void

/** What an entry provides, under the name `#platform`. */
export interface Platform {
  createCore(receive: Receiver): Core
  /** A copy in the type that users of the platform expect: a `Buffer` in Node. */
  copyBytes(bytes: Uint8Array): Uint8Array
  toBase64(bytes: Uint8Array): string
  fromBase64(text: string): Uint8Array
  /** Reports a fault that has no caller to go to. */
  warn(error: unknown): void
  /** The certificate authorities that the platform trusts, as PEM. Absent where there is no TLS. */
  authorities?(): readonly string[]
  readonly observing: Observing
  /** Absent where there are no Node streams. */
  readonly valueStreams?: ValueStreams
}
