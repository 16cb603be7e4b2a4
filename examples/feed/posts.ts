import { Router } from 'express'
import type { FeedStore, Post } from 'feedwire'
import { HttpError } from './errors.js'
import { bodyOf, flagOf, formatCursor, pageOf, takes } from './requests.js'

type Draft = Parameters<FeedStore['publish']>[0]

const PAGE = ['limit', 'before', 'after']

const noSuchPost = () => new HttpError('post_not_found', 'There is no such post. It may have expired.')

export function postRoutes(store: FeedStore): Router {
  const routes = Router()

  routes.post('/users/:id/posts', takes({ body: ['id', 'body', 'data', 'ttl'] }), async (request, response) => {
    const { id, body, data, ttl } = bodyOf<Draft>(request)
    response.status(201).json(await store.publish({ id, authorId: request.params.id, body, data, ttl }))
  })

  routes.get('/users/:id/posts', takes({ query: PAGE }), async (request, response) => {
    response.json(withCursors(await store.postsByAuthor(request.params.id, pageOf(request))))
  })

  routes.get('/users/:id/feed', takes({ query: [...PAGE, 'includeOwn'] }), async (request, response) => {
    const includeOwn = flagOf(request, 'includeOwn')
    response.json(withCursors(await store.feed(request.params.id, { ...pageOf(request), includeOwn })))
  })

  routes.get('/posts/:id', takes(), async (request, response) => {
    const post = await store.getPost(request.params.id)
    if (!post) throw noSuchPost()
    response.json(post)
  })

  routes.delete('/posts/:id', takes(), async (request, response) => {
    if (!(await store.deletePost(request.params.id))) throw noSuchPost()
    response.status(204).end()
  })

  return routes
}

/** `?before=` with the cursor `before` gives older posts, and `?after=` with `after` gives newer ones. */
function withCursors(posts: Post[]): { posts: Post[]; before: string | null; after: string | null } {
  const [newest, oldest] = [posts.at(0), posts.at(-1)]
  return { posts, before: oldest ? formatCursor(oldest) : null, after: newest ? formatCursor(newest) : null }
}
