// Serves the page's routes under /as/:myId. A real app takes `myId` from its session, and never from the address.
import { Router } from 'express'
import type { FeedStore } from 'feedwire'
import { INPUTS } from './logic/inputs.js'
import type { Pulse } from './logic/pulse.js'
import { ROUTES, runRoute } from './logic/routes.js'
import { bodyOf, takes } from './requests.js'

type Method = 'get' | 'post' | 'put' | 'patch' | 'delete'

export function socialRoutes(store: FeedStore, pulse: Pulse | undefined): Router {
  const routes = Router()

  // A call would wait five seconds for Redis to return, and hold one of the browser's six connections all that time.
  routes.use('/as', (_request, response, next) => {
    if (pulse?.isUp() === false)
      response.status(503).json({ error: { code: 'connection_failed', message: 'Redis is down.' } })
    else next()
  })

  for (const route of ROUTES) {
    const [method, path] = route.split(' ') as [string, string]
    const names = INPUTS[route] ?? []
    const checked = takes(method === 'GET' ? { query: names } : { body: names })
    routes[method.toLowerCase() as Method](`/as/:myId${path}`, checked, async (request, response) => {
      // A form on another site could send a POST with no JSON.
      const body = method === 'POST' || request.body ? bodyOf<object>(request) : {}
      const input = { ...request.query, ...body, ...request.params }
      const reply = await runRoute(store, request.params.myId as string, route, input as never)
      if (reply === undefined) response.status(204).end()
      else response.status(method === 'POST' ? 201 : 200).json(reply)
    })
  }

  return routes
}
