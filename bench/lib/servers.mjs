// What a server says of its own cost, which the load on the machine hardly changes.
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '../../__test__/support/wait.mjs'

/** `call` sends one command. Gives a section of INFO as an object of texts. */
export async function infoOf(call, section) {
  const lines = (await call('INFO', section)).split('\r\n')
  return Object.fromEntries(lines.map((line) => line.split(':')))
}

/** Of all its threads. Kvrocks's INFO counts only whole seconds, so this asks Linux. */
export async function cpuSecondsOf(call) {
  const threads = `/proc/${(await infoOf(call, 'server')).process_id}/task`
  const nanosOf = (thread) => Number.parseInt(readFileSync(join(threads, thread, 'schedstat'), 'utf8'), 10)
  return readdirSync(threads).reduce((sum, thread) => sum + nanosOf(thread), 0) / 1e9
}

/** Kvrocks goes on compacting after a large import, and that would count as the cost of whatever is measured next. */
export async function untilIdle(call) {
  async function isIdle() {
    const before = await cpuSecondsOf(call)
    await sleep(1000)
    return (await cpuSecondsOf(call)) - before < 0.05
  }
  await until(isIdle, { timeout: 30 * 60_000 })
}

/** The size of a Kvrocks's data files, once it has compacted them. */
export async function diskBytesOf(call) {
  await call('COMPACT')
  await until(async () => (await infoOf(call, 'rocksdb')).is_compacting === 'no')
  const folder = join((await call('CONFIG', 'GET', 'dir'))[1], 'db')
  const files = readdirSync(folder).filter((name) => name.endsWith('.sst'))
  return files.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
}
