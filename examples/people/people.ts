// Creates, reads, changes and removes people. The repository checks each value, so they are passed on as they came.
import { Router } from 'express'
import type { RedisClient } from 'feedwire'
import type { Point, Repository } from 'feedwire/om'
import { HttpError } from './errors.js'
import { type Person, personSchema, present } from './person.js'
import { bodyOf, parameters, refuseOthers } from './requests.js'

export function peopleRoutes(people: Repository<Person>, client: RedisClient): Router {
  const router = Router().use('/people', parameters())
  const history = client.createProducer<Point>()

  async function change(id: string, changes: Person): Promise<Person> {
    const person = await people.update(id, changes)
    if (!person) throw notFound(id)
    return person
  }

  router.post('/people', async (request, response) => {
    response.status(201).json(present(await people.save(personOf(bodyOf(request)))))
  })

  router.get('/people/:id', async ({ params: { id } }, response) => {
    const [person, exists] = await Promise.all([people.fetch(id), people.exists(id)])
    if (!exists) throw notFound(id)
    response.json(present(person))
  })

  router.patch('/people/:id', async (request, response) => {
    // A person that was fetched may be sent back whole.
    const { id = request.params.id, ...changes } = bodyOf(request) as { id?: unknown }
    if (id !== request.params.id) throw new HttpError('invalid_request', '"id" cannot be changed.')
    response.json(present(await change(id, personOf(changes))))
  })

  router.delete('/people/:id', async (request, response) => {
    // The person goes first, so that a move which is under way sees that they are gone.
    await people.remove(request.params.id)
    await client.del(historyOf(request.params.id))
    response.status(204).end()
  })

  router.put('/people/:id/location', async (request, response) => {
    const [{ id }, location] = [request.params, bodyOf(request) as Point]
    refuseOthers(location, ['longitude', 'latitude'], 'a field of a location')
    const person = await change(id, { location, locationUpdated: new Date() })
    await history.add(historyOf(id), location)
    // A deletion may have come between the two writes.
    if (!(await people.exists(id))) {
      await client.del(historyOf(id))
      throw notFound(id)
    }
    response.json(present(person))
  })

  return router
}

/** A repository also stores properties that its schema does not name, which a public API should not. */
function personOf(body: object): Person {
  refuseOthers(body, Object.keys(personSchema.definition), 'a field of a person')
  return body
}

function historyOf(id: string): string {
  return `person:${id}:locationHistory`
}

function notFound(id: string): HttpError {
  return new HttpError('person_not_found', `There is no person with the id ${JSON.stringify(id)}.`)
}
