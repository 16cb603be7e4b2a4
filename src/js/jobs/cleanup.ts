import { FeedwireError, UnrecoverableError } from '../core/errors.js'
import { isUnrecoverable } from '../stream/failures.js'
import type { Attempt } from './attempt.js'
import { revivedError } from './records.js'

/**
 * What follows a job that has failed, been cancelled or expired: each `undo`, last first, and then `onFailure`.
 * An undo that cannot be done makes a dead letter, but stops neither the other undos nor `onFailure`.
 */
export async function cleanUp(attempt: Attempt, input: unknown): Promise<void> {
  const { record, context, handling } = attempt
  const { id, state, error } = record.ending as NonNullable<typeof record.ending>
  const failures: unknown[] = []
  if (record.hasUndo) {
    await attempt.steps.load()
    const { tenant, isLastAttempt, signal, headers, progress } = context
    const common = { id, tenant, attempt: context.attempt, isLastAttempt, signal, headers, progress }
    const undos = await attempt.steps.findUndos(async (step) => handling.handler(input, { ...common, step }))
    // Each attempt past the last follows a timeout, and passes over one more undo.
    for (const { name } of undos.splice(0, Math.max(attempt.failures - attempt.retries, 0))) {
      const message = `The undo of the step ${JSON.stringify(name)} did not finish within the job's timeout.`
      failures.push(new FeedwireError('handler_timeout', message))
    }
    for (const { name, undo } of undos) {
      attempt.isUndoing = true
      try {
        const message = `The step ${JSON.stringify(name)} cannot be undone, since the handler no longer reaches it.`
        if (undo === undefined) throw new UnrecoverableError(message)
        await undo()
      } catch (thrown) {
        if (!context.isLastAttempt && !isUnrecoverable(thrown)) throw thrown
        failures.push(thrown)
      }
    }
    attempt.isUndoing = false
  }
  context.signal.throwIfAborted()
  await handling.onFailure?.(input, revivedError(state, error), { id, tenant: record.tenant, state })
  if (failures.length > 0) attempt.conclude({ is: 'fail', thrown: failures[0] })
}
