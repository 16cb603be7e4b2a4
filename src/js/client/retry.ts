import { FeedwireError, toError } from '../core/errors.js'
import type { Gateway } from '../core/gateway.js'
import type { RetryAnswer } from '../wire/client.js'
import type { ClientOptions, RetryStrategy } from './options.js'

const MAX_PAUSE = 2 ** 32 - 1

/** Takes either peer's strategy out of the options, as ioredis has it. What is no strategy stays, for the core to refuse. */
export function splitRetryStrategy(options: ClientOptions): [ClientOptions, RetryStrategy | undefined] {
  const data = { ...options }
  const strategies: RetryStrategy[] = []
  for (const name of options.cluster
    ? (['retryStrategy', 'clusterRetryStrategy'] as const)
    : (['retryStrategy'] as const)) {
    const given = options[name]
    if (given !== null && typeof given !== 'function') continue
    // In ioredis, `null` means no second attempt.
    strategies.push(given ?? (() => null))
    data[name] = undefined
  }
  const given = options.socket?.reconnectStrategy
  if (given === false || typeof given === 'number' || typeof given === 'function') {
    strategies.push((times, cause) => (typeof given === 'function' ? given(times - 1, cause) : given))
    data.socket = { ...options.socket, reconnectStrategy: undefined }
  }
  if (strategies.length > 1) {
    throw new FeedwireError(
      'invalid_option',
      'Give only one of retryStrategy, clusterRetryStrategy and reconnectStrategy.',
    )
  }
  return [data, strategies[0]]
}

/** Answers the core after each failure to connect, and gives the number of the listener that does. */
export function serveRetries(gateway: Gateway, strategy: RetryStrategy, giveUp: () => void): number {
  function decide(times: number, cause: Error): RetryAnswer {
    try {
      const pause = strategy(times, cause)
      if (pause instanceof Promise) throw new TypeError('A strategy for reconnecting cannot be async.')
      return typeof pause === 'number' ? { afterMs: Math.min(Math.max(Math.round(pause) || 0, 0), MAX_PAUSE) } : 'never'
    } catch (thrown) {
      gateway.log.failure('connection', thrown)
      return 'asUsual'
    }
  }
  return gateway.listen('client.retryWanted', ({ handle, failures, cause }) => {
    const answer = decide(failures, toError(cause))
    if (gateway.isDisposed) return
    gateway.ask('client.retry', [handle, answer])
    if (answer === 'never') giveUp()
  })
}
