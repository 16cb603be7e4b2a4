import { capture, Failure } from './run.mjs'

/** Runs `cargo build`, and gives the path of the crate's output whose name matches `pattern`. */
export function buildCrate(flags, pattern, env) {
  // Cargo's messages say where the file is, whatever the target folder, the profile and the platform.
  const output = capture('cargo', ['build', '--message-format=json-render-diagnostics', ...flags], { env })
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line))
    .filter((message) => message.reason === 'compiler-artifact' && message.target.name === 'feedwire')
    .flatMap((artifact) => artifact.filenames)
    .find((file) => pattern.test(file))
  if (!output) throw new Failure(`cargo build ${flags.join(' ')} made no file that matches ${pattern}.`)
  return output
}
