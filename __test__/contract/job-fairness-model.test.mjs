// Random histories of adds and ends. Each start must be one that the rules of priority, fairness and limits allow.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { defineJob } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { createRandom } from '../support/random.mjs'
import { deferred, until } from '../support/wait.mjs'

const PRIORITIES = ['critical', 'high', 'normal', 'low']
const TENANTS = [undefined, 'a', 'a b', 'é', 'large', 'large', 'large']
const KINDS = ['first', 'second'].map((name) => defineJob({ name }))
const LOWER_EVERY = 20
const STEPS = 260

class Model {
  waiting = []
  running = []
  /** How many starts in a row have passed over a lower level. */
  passedOver = 0
  lowerStarts = 0
  #servedAt = new Map()
  #starts = 0

  constructor(limits) {
    this.limits = limits
  }

  #runningOf(tenant) {
    return this.running.filter((job) => job.tenant === tenant).length
  }

  /** The jobs that no limit holds back, in the order added. */
  startable() {
    const { queueConcurrency, tenantConcurrency = Infinity } = this.limits
    const hasRoom = ({ tenant }) => tenant === undefined || this.#runningOf(tenant) < tenantConcurrency
    return this.running.length < queueConcurrency ? this.waiting.filter(hasRoom) : []
  }

  start(job) {
    const startable = this.startable()
    assert.ok(startable.includes(job), 'a limit was passed')
    this.#checkLevel(job, startable)
    const peers = startable.filter(({ level }) => level === job.level)
    assert.equal(peers.find(({ tenant }) => tenant === job.tenant).n, job.n, "a tenant's jobs start in order")
    for (const { tenant } of peers) this.#checkTurn(job.tenant, tenant)
    this.waiting.splice(this.waiting.indexOf(job), 1)
    this.running.push(job)
    this.#servedAt.set(job.tenant, ++this.#starts)
  }

  #checkLevel(job, startable) {
    const levels = startable.map(({ level }) => level)
    if (job.level > Math.min(...levels)) {
      this.lowerStarts++
      assert.ok(this.lowerStarts <= (this.#starts + 1) / LOWER_EVERY, 'a lower level starts too often')
    }
    const passesOver = job.level === Math.min(...levels) && job.level < Math.max(...levels)
    this.passedOver = passesOver ? this.passedOver + 1 : 0
    assert.ok(this.passedOver < LOWER_EVERY, 'a lower level starves')
  }

  #checkTurn(chosen, other) {
    const [running, servedAt] = [(tenant) => this.#runningOf(tenant), (tenant) => this.#servedAt.get(tenant) ?? 0]
    const lead = running(chosen) - running(other) || servedAt(chosen) - servedAt(other)
    assert.ok(lead <= 0, `it was the turn of ${other}, and not of ${chosen}`)
  }

  /** When nothing waits, a tenant with no job is as good as new. */
  forgetIfIdle() {
    for (const tenant of this.waiting.length === 0 ? [...this.#servedAt.keys()] : []) {
      if (this.#runningOf(tenant) === 0) this.#servedAt.delete(tenant)
    }
  }
}

forEachBackend((backend) => {
  const cases = [{ queueConcurrency: 1 }, { queueConcurrency: 4 }, { queueConcurrency: 5, tenantConcurrency: 2 }]
  for (const [seed, limits] of cases.entries()) {
    it(`starts the right job, and leaves no slot idle, under ${JSON.stringify(limits)}`, async (t) => {
      const [client, random, model] = [backend.connect(t), createRandom(seed), new Model(limits)]
      const [jobs, started] = [[], []]
      for (const _ of [1, 2]) {
        const worker = client.createWorker({ concurrency: 3, ...limits })
        for (const kind of KINDS) worker.handle(kind, (n) => started.push(jobs[n]) && jobs[n].gate.promise)
        await worker.start()
      }

      async function add() {
        const job = { n: jobs.length, tenant: random.pick(TENANTS), level: random.int(4), gate: deferred() }
        jobs.push(job)
        model.waiting.push(job)
        const options = { tenant: job.tenant, priority: PRIORITIES[job.level] }
        job.handle = await client.jobs(random.pick(KINDS)).add(job.n, options)
      }
      async function end() {
        const [job] = model.running.splice(random.int(model.running.length), 1)
        job.gate.resolve()
        await until(async () => (await job.handle.status()).state === 'completed', { interval: 1 })
      }

      for (let step = 0; step < STEPS || model.running.length > 0; step++) {
        const addsMore = step < STEPS && random.chance(step < STEPS / 2 ? 0.7 : 0.4)
        await (addsMore || model.running.length === 0 ? add() : end())
        while (model.startable().length > 0) model.start(await until(() => started.shift(), { interval: 1 }))
        assert.deepEqual(started, [], 'a limit was passed')
        model.forgetIfIdle()
      }
      assert.deepEqual([model.waiting, model.lowerStarts > 0], [[], true])
    })
  }
})
