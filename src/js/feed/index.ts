export type * from './events.js'
export * from './open.js'
export type * from './rows.js'
export { FeedStore } from './store.js'
export type {
  Cursor,
  DataInput,
  DataOf,
  FeedCapabilities,
  FeedPage,
  FeedStoreOptions,
  FeedTypes,
  FollowCounts,
  IdInput,
  IdPage,
  LivePost,
  Page,
  Post,
  PostChanges,
  PostInput,
  Space,
  SpaceInput,
  SpaceRole,
  SubscribeOptions,
  Subscription,
  User,
  UserChanges,
  UserInput,
} from './types.js'
