import type { Platform } from '../core/core.js'
import { describeThrown } from '../core/errors.js'
import { observing } from '../node/observing.js'
import { valueStreams } from '../node/value-streams.js'

/** What Node provides, whichever binding runs in it. */
export const nodeFacilities: Omit<Platform, 'createCore'> = {
  copyBytes: (bytes) => Buffer.from(bytes),
  toBase64: (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64'),
  fromBase64: (text) => Buffer.from(text, 'base64'),
  warn: (error) => process.emitWarning(error instanceof Error ? error : describeThrown(error)),
  observing,
  valueStreams,
}
