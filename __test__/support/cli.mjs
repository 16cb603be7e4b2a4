import { execFile } from 'node:child_process'
import { fromRoot } from '../../scripts/lib/project.mjs'

export const CLI = fromRoot('dist/cli.mjs')

/** Runs the `feedwire` command, and gives `{ code, stdout, stderr }`. */
export function runCli(args, env) {
  return new Promise((resolve) => {
    execFile(process.execPath, [CLI, ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    )
  })
}
