import { openFeedStore, type PostView, type Reply, type UserView } from 'feedwire'

declare function expect<Type>(value: Type): void
declare const sessionId: string | null

type Types = { post: { image: string }; space: { name: string } }

export async function reading(): Promise<void> {
  const store = await openFeedStore<Types>('memory://')
  const [me, visitor, either] = [store.as('ann'), store.as(null), store.as(sessionId)]
  expect<[string, null, string | null]>([me.id, visitor.id, either.id])
  if (either.id !== null) await either.follow(me.id)
  const { items, head } = await either.home()
  expect<number>(await visitor.countNew(head))
  expect<(PostView<Types> | null)[]>(await either.getPosts([1, 'a']))
  expect<UserView<Types>[]>((await me.followers('ben')).items)
  expect<Reply<Types> | undefined>((await me.thread('p'))?.items[0]?.replies[0])
  expect<string | undefined>((await me.spaces()).items[0]?.data?.name)

  // @ts-expect-error Nobody may hold that kind.
  for (const post of items) expect<number>(post.counts.reactions.like)
  // @ts-expect-error A visitor can only read.
  await visitor.react('p')
  // @ts-expect-error It may be a visitor.
  await either.publish({ body: 'Hello' })
}
