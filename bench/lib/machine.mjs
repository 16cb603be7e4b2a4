import { spawnSync } from 'node:child_process'
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os'
import { root } from '../../scripts/lib/project.mjs'
import { capture } from '../../scripts/lib/run.mjs'
import { redisServer } from '../../scripts/lib/tools.mjs'

/** What a result was measured on. Docs are no part of what is measured, and publishing changes them. */
export function describeRun() {
  const git = (...args) => spawnSync('git', args, { cwd: root, encoding: 'utf8' }).stdout?.trim()
  return {
    commit: git('rev-parse', '--short', 'HEAD'),
    isChanged: Boolean(git('status', '--porcelain', '--', '.', ':!docs', ':!*.md')),
    machine: describeMachine(),
    load: loadavg()[0],
    startedAt: new Date().toISOString(),
  }
}

function describeMachine() {
  return {
    cpu: cpus()[0]?.model ?? 'unknown',
    cores: availableParallelism(),
    memoryGiB: Math.round(totalmem() / 2 ** 30),
    platform: `${process.platform}-${process.arch}`,
    node: process.versions.node,
    server: capture(redisServer(), ['--version']).replace(/ server v=(\S+).*/s, ' $1'),
  }
}
