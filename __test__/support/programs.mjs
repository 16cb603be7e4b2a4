import { findOnPath } from '../../scripts/lib/run.mjs'

/**
 * For the `skip` option of a test that needs a program which conda-forge lacks: `false`, or the reason with its remedy.
 * Throws under CI=true.
 */
export function skipWithout(program, remedy) {
  if (findOnPath(program)) return false
  const reason = `${program} was not found. ${remedy}`
  if (process.env.CI === 'true') throw new Error(reason)
  return reason
}
