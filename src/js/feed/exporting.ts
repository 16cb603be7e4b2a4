// Reads the batches of an export, which src/feed/transfer makes.
import { FeedwireError } from '../core/errors.js'
import { refuseExtra } from '../core/extra-arguments.js'
import type { Gateway } from '../core/gateway.js'
import { type Json, judgeable } from '../core/json.js'
import { nameOf } from './arguments.js'
import { toStoreError } from './errors.js'
import type { ExportOptions } from './rows.js'

/** A store as its transfers see it. */
export interface Connection {
  gateway: Gateway
  /** Throws once the store is closed. */
  handle(): number
}

export function exportRows<Row>(store: Connection, options: ExportOptions | undefined): AsyncIterableIterator<Row> {
  const start = () => store.gateway.call('transfer.export', [store.handle(), scopeOf(options)])
  return read(store, start, (row) => row as Row)
}

export function listUsers<User>(store: Connection, extra: readonly unknown[]): AsyncIterableIterator<User> {
  const start = () => {
    refuseExtra('store.users(), which takes no options', extra)
    return store.gateway.call('transfer.listUsers', store.handle())
  }
  return read(store, start, ({ type: _type, ...user }) => user as User)
}

function scopeOf(options: ExportOptions | undefined): Json {
  if (typeof options !== 'object' || options === null || !('userId' in options)) return judgeable(options)
  // A route that lost its user would otherwise hand out everybody's data.
  if (options.userId === undefined || options.userId === null) {
    throw new FeedwireError('invalid_option', 'userId has no value. Leave it out to export the whole store.')
  }
  return judgeable({ ...options, userId: nameOf(options.userId) })
}

async function* read<Item>(
  store: Connection,
  start: () => Promise<number>,
  toItem: (row: { type: string }) => Item,
): AsyncGenerator<Item> {
  const { gateway } = store
  let handle: number | undefined
  async function nextRows(): Promise<unknown[] | null> {
    try {
      handle ??= await start()
      store.handle()
      return await gateway.call('transfer.nextRows', handle)
    } catch (error) {
      throw toStoreError(error)
    }
  }
  try {
    for (let rows = await nextRows(); rows !== null; rows = await nextRows()) {
      for (const row of rows) yield toItem(row as { type: string })
    }
  } finally {
    if (handle !== undefined && !gateway.isDisposed) gateway.ask('gateway.release', handle)
  }
}
