import { type Request, Router } from 'express'
import type { Repository } from 'feedwire/om'
import { HttpError } from './errors.js'
import { type Person, present } from './person.js'
import { parameters } from './requests.js'

const DEFAULT_COUNT = 20
const MAX_COUNT = 100
const CONDITIONS = ['lastName', 'minAge', 'maxAge', 'verified', 'statement', 'near', 'km']

export function searchRoutes(people: Repository<Person>): Router {
  return Router().get('/people', parameters(...CONDITIONS, 'sortBy', 'offset', 'count'), async (request, response) => {
    const search = people.search()
    const given = (name: string, use: (value: string) => unknown) => {
      const value = parameterOf(request, name)
      if (value !== undefined) use(value)
    }
    given('lastName', (name) => search.and('lastName').equals(name))
    given('minAge', (age) => search.and('age').gte(numberOf('minAge', age)))
    given('maxAge', (age) => search.and('age').lte(numberOf('maxAge', age)))
    // A boolean may be searched for as text.
    given('verified', (flag) => search.and('verified').equals(flag))
    given('statement', (words) => search.and('personalStatement').matches(words))
    given('near', (near) => {
      const [longitude, latitude] = pointOf(near)
      const km = numberOf('km', parameterOf(request, 'km') ?? '10')
      search.and('location').inRadius((circle) => circle.origin(longitude, latitude).radius(km).km)
    })
    given('km', () => {
      if (!parameterOf(request, 'near')) throw new HttpError('invalid_request', '"km" needs "near", to measure from.')
    })
    given('sortBy', (field) => search.sortBy(field))

    const offset = numberOf('offset', parameterOf(request, 'offset') ?? '0')
    const count = numberOf('count', parameterOf(request, 'count') ?? String(DEFAULT_COUNT))
    if (count > MAX_COUNT) throw new HttpError('invalid_request', `"count" may be at most ${MAX_COUNT}.`)
    const [total, page] = await Promise.all([search.return.count(), search.return.page(offset, count)])
    response.json({ total, people: page.map(present) })
  })
}

function parameterOf(request: Request, name: string): string | undefined {
  const value = request.query[name]
  if (value === undefined || typeof value === 'string') return value?.trim() || undefined
  throw new HttpError('invalid_request', `Give "${name}" only once.`)
}

function numberOf(name: string, text: string): number {
  if (Number(text) >= 0) return Number(text)
  throw new HttpError('invalid_request', `"${name}" must be a number from 0, not ${JSON.stringify(text)}.`)
}

function pointOf(text: string): [longitude: number, latitude: number] {
  const [, first, second] = /^([^,]+),([^,]+)$/.exec(text) ?? []
  const [longitude, latitude] = [Number(first), Number(second)]
  if (Math.abs(longitude) <= 180 && Math.abs(latitude) <= 90) return [longitude, latitude]
  throw new HttpError('invalid_request', '"near" must be a longitude and a latitude, such as -0.13,51.51.')
}
