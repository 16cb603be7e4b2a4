// Compiled, and never run.
import { createClient, type Message } from 'feedwire'

const producer = createClient().createProducer()
const messages: Message[] = [{ order: { at: new Date(), files: [new Uint8Array()] } }]

messages.map((message) => producer.add('jobs', message))
producer.add('jobs', { n: 1 }, { key: 1n, at: '2030-01-31T12:00:00Z' })

// @ts-expect-error A delay is an option.
producer.add('jobs', { n: 1 }, 5000)
// @ts-expect-error So it is here.
producer.addMany('jobs', messages, '5m')
