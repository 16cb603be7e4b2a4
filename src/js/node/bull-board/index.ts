// `feedwire/bull-board`, a bundle of its own. It uses only the public methods of the client that it is given.
export { FeedwireAdapter, groupAdapters } from './adapter.js'
export type { FeedwireAdapterOptions } from './options.js'
export { QueueAdapter } from './queue-adapter.js'
