import { freePort } from './ports.mjs'
import { startRedis } from './redis-server.mjs'
import { until } from './wait.mjs'

const SLOTS = 16_384
const HOST = '127.0.0.1'

/**
 * Starts a Cluster on loopback, with that many `replicas` for each master. `args`, `binary` and `certificates` go to
 * `startRedis`. Give a client `{ cluster: cluster.urls }`.
 */
export async function startCluster({ masters = 3, replicas = 0, nodeTimeout = 15_000, args = [], ...rest } = {}) {
  const startNode = async () => {
    let busPort
    const nodeArgs = async () => {
      busPort = await freePort()
      return [
        ...['--cluster-enabled', 'yes', '--cluster-port', busPort, '--cluster-node-timeout', nodeTimeout],
        ...['--repl-diskless-sync-delay', 0, '--cluster-allow-replica-migration', 'no'],
        ...(rest.certificates ? ['--tls-cluster', 'yes', '--tls-replication', 'yes'] : []),
        ...args,
      ]
    }
    const node = await startRedis({ ...rest, args: nodeArgs })
    return Object.assign(node, { busPort, id: await node.cli('CLUSTER', 'MYID') })
  }
  const nodes = await Promise.all(Array.from({ length: masters * (1 + replicas) }, startNode))
  const cluster = new Cluster(
    nodes,
    masters,
    args.includes('--requirepass') ? ['AUTH', args[args.indexOf('--requirepass') + 1]] : [],
  )
  await cluster.form()
  return cluster
}

class Cluster {
  #login

  constructor(nodes, masters, login) {
    this.#login = login
    this.nodes = nodes
    /** As they were at the start. `replicas[n]` follows `masters[n % masters.length]`. */
    this.masters = nodes.slice(0, masters)
    this.replicas = nodes.slice(masters)
    this.urls = this.masters.map((node) => node.url)
  }

  async form() {
    const { nodes, masters, replicas } = this
    const firstSlot = (place) => Math.round((SLOTS * place) / masters.length)
    for (const [place, node] of masters.entries()) {
      await node.cli('CLUSTER', 'ADDSLOTSRANGE', firstSlot(place), firstSlot(place + 1) - 1)
      await node.cli('CLUSTER', 'SET-CONFIG-EPOCH', place + 1)
    }
    // Each meets each, which is quicker than gossip.
    for (const [place, node] of nodes.entries()) {
      for (const other of nodes.slice(place + 1)) await node.cli('CLUSTER', 'MEET', HOST, other.port, other.busPort)
    }
    await this.#untilAll(nodes, ['CLUSTER', 'NODES'], (lines) => nodes.every(({ id }) => lines.includes(id)))
    for (const node of replicas) await node.cli('CLUSTER', 'REPLICATE', this.#masterOf(node).id)
    await this.#untilAll(nodes, ['CLUSTER', 'INFO'], (info) => info.includes('cluster_state:ok'))
    await this.#untilAll(replicas, ['INFO', 'replication'], (info) => info.includes('master_link_status:up'))
    await this.#untilAll(nodes, ['CLUSTER', 'NODES'], (lines) => lines.split('slave').length > replicas.length)
  }

  /** A Cluster lists a replica only once it has heard that the replica has data, so this follows some writes. */
  async untilReplicated() {
    const copies = this.nodes.length / this.masters.length
    await this.#untilAll(this.nodes, ['CLUSTER', 'SLOTS'], (ranges) =>
      ranges.every(({ length }) => length === 2 + copies),
    )
    const offset = async (node) => (await node.cli('INFO', 'replication')).match(/master_repl_offset:(\d+)/)[1]
    for (const node of this.replicas) {
      await until(async () => (await offset(node)) === (await offset(this.#masterOf(node))))
    }
  }

  #masterOf(replica) {
    return this.masters[this.replicas.indexOf(replica) % this.masters.length]
  }

  #untilAll(nodes, command, isDone) {
    return Promise.all(nodes.map((node) => until(async () => isDone(await node.cli(...command)), { interval: 100 })))
  }

  /** The node that serves a stored key, in the view of `witness`. */
  async ownerOf(key, witness = this.nodes[0]) {
    const slot = await witness.cli('CLUSTER', 'KEYSLOT', key)
    const [, , [, port]] = (await witness.cli('CLUSTER', 'SLOTS')).find(([from, to]) => from <= slot && slot <= to)
    return this.nodes.find((node) => node.port === port)
  }

  /** Sends one command to the node that serves `key`. */
  async cli(key, ...command) {
    return (await this.ownerOf(key)).cli(...command)
  }

  /** Moves the slot of `key` to the next master, one key at a time, and awaits `between(keysMoved)` around each. */
  async migrate(key, between = () => {}) {
    const source = await this.ownerOf(key)
    const target = this.masters[(this.masters.indexOf(source) + 1) % this.masters.length]
    const slot = await source.cli('CLUSTER', 'KEYSLOT', key)
    await target.cli('CLUSTER', 'SETSLOT', slot, 'IMPORTING', source.id)
    await source.cli('CLUSTER', 'SETSLOT', slot, 'MIGRATING', target.id)
    for (let moved = 0; ; moved++) {
      await between(moved)
      const [next] = await source.cli('CLUSTER', 'GETKEYSINSLOT', slot, 1)
      if (next === undefined) break
      await source.cli('MIGRATE', HOST, target.port, next, 0, 20_000, ...this.#login)
    }
    for (const node of new Set([target, source, ...this.masters])) {
      await node.cli('CLUSTER', 'SETSLOT', slot, 'NODE', target.id)
    }
    return target
  }

  async stop() {
    await Promise.all(this.nodes.map((node) => node.stop()))
  }
}
