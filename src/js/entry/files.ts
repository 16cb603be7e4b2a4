import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, dirname, join, resolve } from 'node:path'

/** This bundle, or the user's own if feedwire is part of one. An ES module bundle has no `__filename`. */
const here = typeof __filename === 'string' ? __filename : resolve(process.argv[1] ?? 'index.js')

/** A `require` that bundlers leave alone. */
export const requireHere: NodeJS.Require = createRequire(here)

export function resolveHere(request: string): string | undefined {
  try {
    return requireHere.resolve(request)
  } catch {
    return undefined
  }
}

/**
 * Finds a file of the package, by its `path` from the root: in place, beside a user's bundle, or in node_modules. The
 * caller spells out `inPlace` from `__dirname`, because Next.js deploys only the files that it can see named in that way.
 */
export function findFile(inPlace: string | undefined, path: string): string | undefined {
  const near = [inPlace, join(dirname(here), basename(path))].find((file) => file && existsSync(file))
  if (near) return near
  const manifest = resolveHere('feedwire/package.json')
  return manifest && [join(dirname(manifest), path)].find(existsSync)
}
