import type { Gateway } from '../core/gateway.js'
import { Packer } from '../core/packed.js'
import { Gatherer } from './gatherer.js'
import { pairsOf, unpackLists } from './records.js'

/** A request of `lua/write.lua` and its value, or that script's answer and its value. */
export type Write = [json: string, value: string]

/** Takes the progress and the steps of a queue's running attempts to the server. */
export function createWriter(gateway: Gateway, queue: string): Gatherer<Write, Write> {
  const packer = new Packer()
  return new Gatherer(gateway, async (writes) => {
    for (const text of writes.flat()) packer.text(text)
    const [, packed] = await gateway.callPacked('job.write', queue, packer.take())
    return pairsOf(unpackLists(packed).flat())
  })
}
