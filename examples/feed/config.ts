import type { Duration } from 'feedwire'

export interface Config {
  port: number
  redisUrl: string
  /** A Cassandra URL, which takes the place of Redis. */
  feedUrl: string | undefined
  /** Where notifications are posted. Without it they are only printed. */
  webhookUrl: string | undefined
  /** The waits before each retry of a notification. */
  retryTime: Duration[] | undefined
  /** Whether an empty store gets sample users. A server may hold real data, so by default only memory does. */
  wantsSamples: boolean
}

export function readConfig(env: NodeJS.ProcessEnv): Config {
  const setting = (name: string) => env[name]?.trim() || undefined

  const port = setting('PORT') ?? '3000'
  if (!/^\d+$/.test(port) || Number(port) > 65_535) {
    throw new Error(`PORT must be a number from 0 to 65535, not ${JSON.stringify(port)}.`)
  }
  const webhookUrl = setting('WEBHOOK_URL')
  if (webhookUrl && !(/^https?:/i.test(webhookUrl) && URL.canParse(webhookUrl))) {
    throw new Error('WEBHOOK_URL must be an http:// or https:// URL.')
  }
  const feedUrl = setting('FEED_URL')
  if (feedUrl && !/^(memory\+)?cassandra:/i.test(feedUrl)) {
    throw new Error('FEED_URL must be a cassandra:// URL. For Redis, set REDIS_URL.')
  }
  const redisUrl = setting('REDIS_URL') ?? 'memory://'
  const samples = setting('SAMPLES')?.toLowerCase() ?? String(/^memory[:+]/i.test(feedUrl ?? redisUrl))
  if (samples !== 'true' && samples !== 'false') throw new Error('SAMPLES must be true or false.')
  return {
    port: Number(port),
    redisUrl,
    feedUrl,
    webhookUrl,
    retryTime: setting('RETRY_TIME')?.split(/\s*,\s*/),
    wantsSamples: samples === 'true',
  }
}
