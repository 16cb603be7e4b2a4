import { fileURLToPath } from 'node:url'
import express, { type Express } from 'express'
import { HttpError, sendError } from './errors.js'
import { liveRoutes } from './live.js'
import { SOCIAL_OFF } from './logic/routes.js'
import { SAMPLE_TOPICS, SAMPLE_USERS } from './logic/samples.js'
import { panelRoutes } from './panel.js'
import { postRoutes } from './posts.js'
import { takes } from './requests.js'
import { socialRoutes } from './social.js'
import { EVENTS_OFF, type Storage } from './storage.js'
import { userRoutes } from './users.js'

/** Seen from the bundle, which is in dist/. */
const PAGE = fileURLToPath(new URL('../public', import.meta.url))

/** `stopping` ends the live feeds, which would otherwise keep the server open. */
export function createApp(
  { store, notifier, pulse, name }: Storage,
  hasSamples: boolean,
  stopping: AbortSignal,
): Express {
  const app = express()
  // JSON only: a page on another site cannot send that type without asking first.
  app.use(express.json({ limit: '100kb' }))
  app.use(express.static(PAGE))
  app.get('/about', takes(), (_request, response) => {
    response.json({
      storage: name,
      sampleUsers: hasSamples ? SAMPLE_USERS : [],
      sampleTopics: hasSamples ? SAMPLE_TOPICS : [],
      eventsOff: notifier ? null : EVENTS_OFF,
      socialOff: store.capabilities.social ? null : SOCIAL_OFF,
    })
  })
  app.use(socialRoutes(store, pulse))
  app.use(userRoutes(store))
  app.use(postRoutes(store))
  if (notifier) {
    app.use(liveRoutes(store, stopping), panelRoutes(notifier))
  } else {
    app.use(['/users/:id/live', '/consumer'], () => {
      throw new HttpError('events_off', EVENTS_OFF)
    })
  }
  app.use((request) => {
    throw new HttpError('route_not_found', `There is no route for ${request.method} ${request.path}.`)
  })
  app.use(sendError)
  return app
}
