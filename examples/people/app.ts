import express, { type Express } from 'express'
import type { RedisClient } from 'feedwire'
import type { Repository } from 'feedwire/om'
import { docsRoutes } from './docs.js'
import { HttpError, sendError } from './errors.js'
import { peopleRoutes } from './people.js'
import type { Person } from './person.js'
import { searchRoutes } from './search.js'

export function createApp(people: Repository<Person>, client: RedisClient): Express {
  const app = express()
  // JSON only: a page on another site cannot send that type without asking first.
  app.use(express.json({ limit: '100kb' }))
  app.use(docsRoutes())
  app.use(searchRoutes(people))
  app.use(peopleRoutes(people, client))
  app.use((request) => {
    throw new HttpError('route_not_found', `There is no route for ${request.method} ${request.path}.`)
  })
  app.use(sendError)
  return app
}
