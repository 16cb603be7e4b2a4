import { totalmem } from 'node:os'
import type { BaseAdapter as Base } from '@bull-board/api/dist/queueAdapters/base.js'
import type { RedisClient } from 'feedwire'
import { escapeName } from './display.js'
import { checked, type FeedwireAdapterOptions } from './options.js'
import { refuse } from './refuse.js'

/** The file moved within version 6. The subclasses that bull-board exports would each load their own library. */
function loadBaseAdapter(): typeof Base {
  try {
    return require('@bull-board/api/dist/src/queueAdapters/base.js').BaseAdapter
  } catch {
    return require('@bull-board/api/dist/queueAdapters/base.js').BaseAdapter
  }
}

const BaseAdapter: typeof Base = loadBaseAdapter()

/** What the adapters of groups and of job queues have in common. */
export abstract class BoardQueue extends BaseAdapter {
  readonly #client: RedisClient
  readonly #name: string

  constructor(client: RedisClient, name: string, options: FeedwireAdapterOptions | undefined) {
    const escaped = escapeName(name)
    const readable = escaped === name ? {} : { displayName: (options?.prefix ?? '') + name }
    // Of the board's two types, this is the one without flows and numeric priorities.
    super('bull', {
      ...readable,
      ...checked('the adapter', options ?? {}, 'displayName'),
      allowCompletedRetries: false,
    })
    this.#client = client
    this.#name = escaped
  }

  getName(): string {
    return this.prefix + this.#name
  }

  /** The board always offers its Redis button, and its page goes blank on any answer but figures. */
  async getRedisInfo(): Promise<string> {
    if (this.#client.address.startsWith('memory:')) return describeProcess()
    return this.#client.info().catch((error: Error) => asInfo({ redis_version: `unknown (${error.message})` }))
  }

  async getJobSchedulersCount(): Promise<number> {
    return (await this.getJobSchedulers()).length
  }

  async getJobLogs(_id: string): Promise<string[]> {
    return []
  }

  async getGlobalConcurrency(): Promise<null> {
    return null
  }

  async getMetrics(): Promise<never> {
    refuse('No history is kept. Use client.metrics().')
  }

  async updateJobScheduler(): Promise<never> {
    refuse('A schedule is changed by the code that sets it.')
  }

  async runJobSchedulerNow(): Promise<never> {
    refuse('A schedule runs only at its ticks.')
  }
}

/** The board asks several questions at once, which one reply answers. */
export function sharedWhilePending<T>(ask: () => Promise<T>): () => Promise<T> {
  let pending: Promise<T> | undefined
  return () => {
    pending ??= ask().finally(() => {
      pending = undefined
    })
    return pending
  }
}

/** The memory engine is part of this process, so the figures are the process's. */
function describeProcess(): string {
  const { rss } = process.memoryUsage()
  return asInfo({
    redis_version: 'in memory, in this process',
    os: process.platform,
    uptime_in_seconds: Math.round(process.uptime()),
    total_system_memory: totalmem(),
    used_memory: rss,
    used_memory_peak: process.resourceUsage().maxRSS * 1024,
  })
}

/** In the format of INFO. The board needs a number for each of its figures, so one that is unknown is 0. */
function asInfo(known: Record<string, string | number>): string {
  const memory = ['total_system_memory', 'used_memory', 'used_memory_peak', 'mem_fragmentation_ratio']
  const figures = [...memory, 'tcp_port', 'uptime_in_seconds', 'connected_clients', 'blocked_clients']
  const all = { ...Object.fromEntries(figures.map((name) => [name, 0])), ...known }
  return Object.entries(all)
    .map(([name, value]) => `${name}:${value}\r\n`)
    .join('')
}
