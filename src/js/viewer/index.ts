export type * from './notifications.js'
export type * from './types.js'
export { Viewer, type Visitor } from './viewer.js'
