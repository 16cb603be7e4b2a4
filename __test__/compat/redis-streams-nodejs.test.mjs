import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { it } from 'node:test'
import { compileFunction } from 'node:vm'
import { transformSync } from 'esbuild'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const source = readFileSync(new URL('types/redis-streams-nodejs.ts', import.meta.url), 'utf8')
const program = {}
const { code } = transformSync(source, { loader: 'ts', format: 'cjs' })
compileFunction(code, ['module', 'require'])(program, createRequire(import.meta.url))

async function check(url) {
  const lines = []
  const client = await program.exports.main(url, (line) => lines.push(line))
  await until(() => lines.length >= 7).finally(() => client.quit())
  assert.ok(lines.includes('orders: tea'))
  assert.deepEqual(
    lines.filter((line) => line !== 'orders: tea'),
    [
      'group: OK',
      'exists: true',
      'no refund for tea (0)',
      'retry 1',
      'no refund for tea (1)',
      'gave up on refunds after 1',
    ],
  )
}

it('runs a redis-streams-nodejs program in memory', () => check('memory://'))

it('runs a redis-streams-nodejs program on Redis', async (t) => {
  const server = await startRedis()
  t.after(() => server.stop())
  await check(server.url)
})
