// In memory a user's script runs inside the process, so whatever it does must end in an error and nothing worse.
import assert from 'node:assert/strict'
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, it } from 'node:test'
import { createClient } from 'feedwire'

const UNRULY = {
  'fails with a table': 'error({})',
  'fails with nothing': 'error()',
  'gives a command a table': "return redis.call('SET', 'k', {})",
  'returns a table that holds itself': 'local t = {} t[1] = t return t',
  'encodes a table that holds itself': 'local t = {} t[1] = t return cjson.encode(t)',
  'decodes JSON that nests without end': "return cjson.decode(string.rep('[', 1e6))",
  'never ends': 'while true do end',
  'never ends inside pcall': 'while true do pcall(function() while true do end end) end',
  'recurses without end': 'local function f() return 1 + f() end return f()',
  'recurses through a metamethod':
    'local t = setmetatable({}, { __index = function(t, k) return t[k] end }) return t.x',
  'recurses through the string library': "local function f() return (string.gsub('a', 'a', f)) end return f()",
  'asks for one huge string': "return string.rep('x', 2^40)",
  'substitutes its way to 4 GiB': "return #string.gsub(('a'):rep(2^20), 'a', ('b'):rep(2^12))",
  'is one endless expression': `return 1${' + 1'.repeat(100_000)}`,
  'doubles a string without end': "local s = 'x' while true do s = s .. s end",
  'hoards memory': "local t, s = {}, string.rep('x', 2^22) for i = 1, 1e9 do t[i] = s .. i end",
}

describe('a script in memory', () => {
  async function open(t) {
    const client = createClient({ url: 'memory://', commandTimeout: '2m' })
    t.after(() => client.close())
    await client.set('kept', 'yes')
    return client
  }

  async function assertUsable(client) {
    assert.deepEqual([await client.get('kept'), await client.eval("return redis.call('GET', 'kept')")], ['yes', 'yes'])
  }

  /** An error may also stand inside the reply, where that nests too deep. */
  const throwNested = (reply) => {
    if (Array.isArray(reply)) return reply.forEach(throwNested)
    if (reply instanceof Error) throw reply
  }

  for (const [name, script] of Object.entries(UNRULY)) {
    it(`that ${name} gives an error`, async (t) => {
      const client = await open(t)
      await assert.rejects(client.eval(script).then(throwNested), { code: 'server_error' })
      await assertUsable(client)
    })
  }

  it('that returns what has no reply gives null, as on a server', async (t) => {
    const client = await open(t)
    assert.equal(await client.eval('return function() end'), null)
    assert.deepEqual(await client.eval('return { named = 1 }'), [])
    assert.deepEqual(await client.eval('return { 1, nil, 3 }'), [1])
  })

  it('may substitute a long text for a few matches', async (t) => {
    const script = "return #string.gsub(('a'):rep(2^20) .. 'x', 'x', ('b'):rep(2^12))"
    assert.equal(await (await open(t)).eval(script), 2 ** 20 + 2 ** 12)
  })

  it('keeps its strings through collections, between scripts and within one', async (t) => {
    const client = await open(t)
    // Strings that die and are made again are what the interpreter's incremental collector gets wrong.
    const script = `
      local kept, filler = {}, string.rep('g', tonumber(ARGV[2]))
      for round = 1, tonumber(ARGV[1]) do
        local fields = redis.call('HGETALL', 'fields')
        kept[round] = { fields[1 + round % #fields], #(filler .. round) }
      end
      for round, row in ipairs(kept) do kept[round] = row[1] end
      return kept`
    const fields = Array.from({ length: 100 }, (_, at) => `text ${at}`)
    await client.call('HSET', 'fields', ...fields)
    const expected = (rounds) => Array.from({ length: rounds }, (_, at) => fields[(at + 1) % fields.length])
    for (let run = 0; run < 50; run++) assert.deepEqual(await client.eval(script, 0, 50, 5000), expected(50))
    // More garbage than a script may hold at once.
    assert.deepEqual(await client.eval(script, 0, 2400, 250_000), expected(2400))
  })

  it('reaches no file', async (t) => {
    const client = await open(t)
    const folder = mkdtempSync(join(tmpdir(), 'feedwire-'))
    t.after(() => rmSync(folder, { recursive: true }))
    const [present, absent] = [join(folder, 'present.lua'), join(folder, 'absent')]
    writeFileSync(present, "return 'read'")
    for (const script of [
      "return io.open(ARGV[1]):read('*a')",
      "io.open(ARGV[2], 'w'):close()",
      'return os.remove(ARGV[1])',
      'return os.rename(ARGV[1], ARGV[2])',
      "package.path = ARGV[1] return require('present')",
      "return require('io')",
      'return dofile(ARGV[1])',
      'return loadfile(ARGV[1])()',
      "return rawget(_G, 'io').open(ARGV[1])",
    ]) {
      await assert.rejects(client.eval(script, 0, present, absent), { code: 'server_error' }, script)
    }
    assert.deepEqual([existsSync(present), existsSync(absent)], [true, false])
    await assertUsable(client)
  })
})
