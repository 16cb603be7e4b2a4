import assert from 'node:assert/strict'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, it } from 'node:test'
import { luaProblems } from '../../scripts/lib/lua-lint.mjs'
import { writeIfChanged } from '../../scripts/lib/project.mjs'

const SCRIPT = 'feed/lua/read.lua'
const SHARD = 'feed/lua/lib/shard.lua'
const sound = {
  'lua/lib/time.lua': 'local now = 1',
  [SHARD]: '-- @include time\nlocal function key()\n  return KEYS[1] .. now\nend',
  [SCRIPT]: "#!lua\n-- @include feed/shard\nreturn redis.call('GET', key())",
}

function problemsIn(t, files) {
  const folder = mkdtempSync(join(tmpdir(), 'feedwire-lua-'))
  t.after(() => rmSync(folder, { recursive: true }))
  for (const [file, source] of Object.entries(files)) writeIfChanged(join(folder, file), source)
  return luaProblems(folder)
}

const faults = [
  [
    "a local of an include's include",
    SCRIPT,
    '-- @include feed/shard\nreturn key() .. now',
    /:2: `now` is not defined/,
  ],
  ['an include that gives nothing', SCRIPT, '-- @include time, feed/shard\nreturn key()', /uses nothing from time/],
  ["a library's local that nobody uses", SHARD, `${sound[SHARD]}\nlocal spare = 2`, /shard.lua:5: spare is assigned/],
  ['a name in two libraries', 'lua/lib/time.lua', 'local key = 1\nlocal now = key', /feed\/shard and time declare key/],
  ['a write to a global', SCRIPT, '-- @include feed/shard\ntotal = key()\nreturn total', /`total` is not declared/],
  ['what Redis does not lend', SCRIPT, '-- @include feed/shard\nreturn key() .. os.time()', /`os` .* `time`/],
  ['a misspelt function of Redis', SCRIPT, '-- @include feed/shard\nreturn redis.cal(key())', /`cal`/],
]

describe('the Lua check', () => {
  it('passes files that name what they use', (t) => assert.deepEqual(problemsIn(t, sound), []))

  for (const [fault, file, source, expected] of faults) {
    it(`finds ${fault}`, (t) => assert.match(problemsIn(t, { ...sound, [file]: source }).join('\n'), expected))
  }

  it('finds a syntax error', (t) => {
    assert.match(problemsIn(t, { ...sound, 'feed/lua/broken.lua': 'if then' }).join('\n'), /broken.lua:1: /)
  })
})
