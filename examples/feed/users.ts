import { Router } from 'express'
import type { FeedStore } from 'feedwire'
import { HttpError } from './errors.js'
import { listUsers } from './logic/users.js'
import { bodyOf, limitOf, parameterOf, takes } from './requests.js'

const DEFAULT_LIMIT = 100

const noSuchUser = () => new HttpError('user_not_found', 'There is no such user. Create one with POST /users.')

export function userRoutes(store: FeedStore): Router {
  const routes = Router()

  routes.post('/users', takes({ body: ['id', 'handle'] }), async (request, response) => {
    const { id, handle } = bodyOf<{ id: string; handle: string }>(request)
    response.status(201).json(await store.createUser({ id, handle }))
  })

  routes.get('/users', takes(), async (_request, response) => {
    response.json({ users: await listUsers(store) })
  })

  routes.get('/users/:id', takes(), async (request, response) => {
    const user = await store.getUser(request.params.id)
    if (!user) throw noSuchUser()
    response.json({ ...user, ...(await store.followCounts(user.id)) })
  })

  routes.get('/handles/:handle', takes(), async (request, response) => {
    const user = await store.getUserByHandle(request.params.handle)
    if (!user) throw noSuchUser()
    response.json(user)
  })

  routes.delete('/users/:id', takes(), async (request, response) => {
    if (!(await store.deleteUser(request.params.id))) throw noSuchUser()
    response.status(204).end()
  })

  routes.put('/users/:id/following/:followeeId', takes(), async (request, response) => {
    await store.follow(request.params.id, request.params.followeeId)
    response.status(204).end()
  })

  routes.delete('/users/:id/following/:followeeId', takes(), async (request, response) => {
    await store.unfollow(request.params.id, request.params.followeeId)
    response.status(204).end()
  })

  for (const direction of ['following', 'followers'] as const) {
    routes.get(`/users/:id/${direction}`, takes({ query: ['limit', 'after'] }), async (request, response) => {
      const page = { limit: limitOf(request) ?? DEFAULT_LIMIT, after: parameterOf(request, 'after') }
      response.json({ ids: await store[direction](request.params.id, page) })
    })
  }

  return routes
}
