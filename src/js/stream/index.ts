export type { AddManyOptions, AddOptions } from './add-options.js'
export { RedisConsumer } from './consumer.js'
export { RedisProducer } from './producer.js'
export type * from './rules.js'
export {
  type MissedTicks,
  type Schedule,
  type ScheduleOptions,
  Schedules,
  type ScheduleTiming,
  type StoredSchedule,
} from './schedules.js'
export { type MessageSchema, SchemaError, type SchemaIssue, type SchemaResult } from './schema.js'
export { type Timer, type TimerPage, TimerRunner, Timers } from './timers.js'
export type * from './types.js'
