import assert from 'node:assert/strict'
import { readFile } from 'node:fs/promises'
import { it } from 'node:test'

const ENTRIES = { index: 'feedwire', om: 'feedwire/om' }

for (const [file, entry] of Object.entries(ENTRIES)) {
  // API Extractor declares a class as a value even where the source exports only its type.
  it(`${entry} exports each value that its declarations promise`, async () => {
    const declarations = await readFile(new URL(`../../${file}.d.ts`, import.meta.url), 'utf8')
    const values = declarations.matchAll(/^export declare (?:abstract class|class|function|const) (\w+)/gm)
    const [declared, exported] = [[...values].map(([, name]) => name), await import(entry)]
    assert.ok(declared.length > 0)
    assert.deepEqual(
      declared.filter((name) => !(name in exported)),
      [],
    )
  })
}
