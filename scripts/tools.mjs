// npm run tools [-- name...]
// Installs every server and tool, or those named. Each command also installs what it needs by itself.
import { Failure, main } from './lib/run.mjs'
import { installTools, TOOL_NAMES } from './lib/tools.mjs'

await main(() => {
  const chosen = process.argv.slice(2)
  const unknown = chosen.find((name) => !TOOL_NAMES.includes(name))
  if (unknown) throw new Failure(`There is no tool "${unknown}". The tools are: ${TOOL_NAMES.join(', ')}.`)
  installTools(...(chosen.length > 0 ? chosen : TOOL_NAMES))
})
