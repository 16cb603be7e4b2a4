import { Router } from 'express'
import { HttpError } from './errors.js'
import type { Notifier } from './logic/notifier.js'
import { bodyOf, takes } from './requests.js'

export function panelRoutes(notifier: Notifier): Router {
  const routes = Router()

  routes.get('/consumer', takes(), async (_request, response) => {
    response.json(await notifier.panel())
  })

  routes.put('/consumer/failing', takes({ body: ['isFailing'] }), (request, response) => {
    const { isFailing } = bodyOf<{ isFailing: unknown }>(request)
    if (typeof isFailing !== 'boolean') throw new HttpError('invalid_request', '"isFailing" must be true or false.')
    notifier.setFailing(isFailing)
    response.status(204).end()
  })

  routes.post('/consumer/replay', takes(), async (request, response) => {
    // A form on another site could send a POST with no JSON.
    bodyOf(request)
    response.json({ replayed: await notifier.replay() })
  })

  return routes
}
