import { type FeedStore, type Json, openFeedStore, type Post, type Row, type User } from 'feedwire'

interface Profile {
  name: string
}
interface Attachment {
  image: string
}
declare const profile: Profile
declare const attachment: Attachment
declare function expect<Type>(value: Type): void

export async function typed(): Promise<void> {
  const store = await openFeedStore<{ user: Profile; post?: Attachment }>('memory://', { strict: false })
  expect<User<Profile>>(await store.createUser({ id: 42, data: profile }))
  expect<Post<Attachment>>(await store.publish({ authorId: 42n, data: attachment }))
  expect<string | undefined>((await store.getUsers([1, 'a']))[0]?.data?.name)
  expect<string | undefined>((await store.feed(42, { before: new Date() }))[0]?.data?.image)
  await store.updateUser(42, { data: null })
  for await (const { post } of store.subscribe(42)) expect<Attachment | undefined>(post.data)
  for await (const row of store.export()) if (row.type === 'user') expect<Profile | undefined>(row.data)
  await store.import(store.export())
  await store.import([{ type: 'post', id: 1, authorId: 42, createdAt: '2020-01-31', data: attachment }])

  // @ts-expect-error A post's data is no profile.
  await store.publish({ authorId: 42, data: profile })
  // @ts-expect-error Data is replaced whole.
  await store.updateUser(42, { data: {} })
  // @ts-expect-error A user's data is no attachment.
  await store.import([{ type: 'user', id: 1, data: attachment }])
}

export async function untyped(store: FeedStore): Promise<void> {
  expect<Json | undefined>((await store.publish({ authorId: 'a', body: 'Hello', data: attachment })).data)
  expect<User>(await store.updateUser('a', { data: profile }))
  for await (const row of store.export()) expect<Row>(row)
}

export async function dated(): Promise<void> {
  const store = await openFeedStore<{ user: { born: Date; visits?: { at: Date }[] } }>('memory://')
  const { data } = await store.createUser({ id: 1, data: { born: new Date() } })
  expect<{ born: string; visits?: { at: string }[] } | undefined>(data)
  await store.updateUser(1, { data })
}
