// What the web server and the worker share. It opens no connection.
import { defineJob } from 'feedwire'

export const TENANTS = ['north', 'south'] as const

export const importAddresses = defineJob<{
  /** The file itself is stored under `uploadKey`, so that each status stays small. */
  input: { fileName: string }
  progress: { done: number; total: number }
  output: { imported: number; invalid: number }
}>({ name: 'import-addresses', keep: { completed: '1d', failed: '1d' } })

export const uploadKey = (id: string): string => `upload:${id}`
export const importsKey = (tenant: string): string => `tenant:${tenant}:imports`
export const addressesKey = (tenant: string): string => `tenant:${tenant}:addresses`
