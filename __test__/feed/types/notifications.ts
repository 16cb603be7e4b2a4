import { type FeedEvent, type FeedStore, openFeedStore } from 'feedwire'

interface Badge {
  level: number
}
declare function expect<Type>(value: Type): void

export async function typed(): Promise<void> {
  const store = await openFeedStore<{ notifications: { badge: Badge; ping: undefined } }>('memory://')
  await store.notify([1, 'a'], { type: 'badge', key: 7, data: { level: 1 } })
  await store.notify('a', { type: 'ping', actorId: 1 })
  // @ts-expect-error A badge needs its data.
  await store.notify('a', { type: 'badge' })
  // @ts-expect-error The store has no such type.
  await store.notify('a', { type: 'bagde', data: { level: 1 } })

  for (const item of (await store.as('a').notifications()).items) {
    if (item.type === 'badge') expect<number | undefined>(item.data?.level)
    // @ts-expect-error The data goes with an actor who is blocked.
    if (item.type === 'badge') expect<number>(item.data.level)
    if (item.type === 'reply') expect<string>(item.post.author.handle)
    if (item.type === 'reaction') expect<string[]>(item.kinds)
    // @ts-expect-error A follow has no post.
    if (item.type === 'follow') expect<object>(item.post)
  }
  await store.as('a').setNotifications({ badge: false, reply: true })
  expect<boolean>((await store.as('a').notificationSettings()).follow_accepted)
}

export async function untyped(store: FeedStore, event: FeedEvent): Promise<void> {
  await store.notify('a', { type: 'anything', data: { level: 1 } })
  for (const item of (await store.as('a').notifications()).items) expect<string | undefined>(item.post?.body)
  for await (const item of store.as('a').live()) if (item.type === 'reset') expect<string>(item.eventId)
  if (event.type === 'member.added') expect<'member' | 'admin'>(event.role)
}
