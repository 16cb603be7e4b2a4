// Only compiled. Each line after `@ts-expect-error` must be refused, and no line has a cast.
import { createClient, defineJob } from 'feedwire'
import { z } from 'zod'

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...proof: Same<Actual, Expected> extends true ? [] : [never]
) => void

const client = createClient()
const worker = client.createWorker()

const importCsv = defineJob({
  name: 'import-csv',
  input: z.object({ file: z.string(), limit: z.number().default(10) }),
  output: z.object({ rows: z.string().transform(Number) }),
})
const imports = client.jobs(importCsv)
const job = await imports.add({ file: 'a.csv' }, { priority: 'high' })
is<{ rows: number }>()(await job.result())
const status = await job.status()
if (status?.state === 'completed') is<number>()(status.output.rows)
// @ts-expect-error only a completed job has an output
status?.output
// @ts-expect-error a wrong input
imports.add({ file: 1 })
// @ts-expect-error no input
imports.add()
// @ts-expect-error a wrong input among many
imports.addMany([{ input: { file: 'a' } }, { input: { path: 'b' } }])
// @ts-expect-error a wrong input for a schedule
imports.schedule('nightly', { cron: '@daily', input: {} })
client.multi().addJob(importCsv, { file: 'a' }, { id: 1 })
// @ts-expect-error a wrong input in a transaction
client.multi().addJob(importCsv, { path: 'a' })

worker.handle(importCsv, async ({ limit }) => ({ rows: limit.toFixed() }), {
  onFailure: (input) => is<number>()(input.limit),
})
// @ts-expect-error a wrong output
worker.handle(importCsv, async () => ({ rows: 1 }))

interface Order {
  total: number
}
interface Signals {
  shipped: { carrier: string }
  lost: undefined
}
const checkout = defineJob<{ input: Order; output: string; progress: number; signals: Signals }>({ name: 'checkout' })
defineJob<{ input: Order; progress: number }>({ name: 'checked', input: z.object({ total: z.number() }) })
// @ts-expect-error a schema of another type
defineJob<{ input: Order }>({ name: 'checked', input: z.string() })

const order = client.jobs(checkout).get('o1')
order.send('shipped', { carrier: 'post' })
order.send('lost')
// @ts-expect-error an unknown signal
order.send('paid')
// @ts-expect-error a signal's wrong data
order.send('shipped', { carrier: 1 })
for await (const { progress } of order.watch()) is<number | undefined>()(progress)

worker.handle(checkout, async (input, { step, progress }) => {
  is<Order>()(input)
  // @ts-expect-error a wrong progress
  progress('half')
  const charge = await step.run('charge', async ({ key }) => ({ key }), { undo: (charge) => is<string>()(charge.key) })
  const signal = await step.waitFor(['shipped', 'lost'], { timeout: '2d' })
  if (signal?.name === 'shipped') is<string>()(signal.data.carrier)
  // @ts-expect-error a wait with no timeout
  await step.waitFor('shipped')
  is<{ rows: number }>()(await step.call('import', importCsv, { file: 'a' }))
  is<PromiseSettledResult<string>[]>()(await step.callMany('more', checkout, [{ total: 1 }]))
  // @ts-expect-error a child's wrong input
  await step.call('import', importCsv, { file: 1 })
  return charge.key
})

const plain = defineJob({ name: 'plain' })
is<unknown>()(await (await client.jobs(plain).add()).result())
worker.handle(plain, () => {})
worker.handle(defineJob<{ input: Order; output: undefined }>({ name: 'silent' }), async () => {})
