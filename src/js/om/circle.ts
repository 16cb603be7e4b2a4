import { checkArity, limitArguments } from './arity.js'
import type { Point } from './types.js'

export type Units = 'm' | 'km' | 'ft' | 'mi'

export type CircleFunction = (circle: Circle) => Circle

/** The area of a search by distance. It starts as one metre around longitude 0, latitude 0. */
export class Circle {
  longitudeOfOrigin = 0
  latitudeOfOrigin = 0
  size = 1
  units: Units = 'm'

  longitude(value: number): this {
    this.longitudeOfOrigin = value
    return this
  }

  latitude(value: number): this {
    this.latitudeOfOrigin = value
    return this
  }

  origin(point: Point): this
  origin(longitude: number, latitude: number): this
  origin(...args: [first: Point | number, latitude?: number]): this {
    const [first, latitude] = args
    const isPoint = typeof first === 'object' && first !== null
    checkArity(isPoint ? 'origin(point)' : 'origin', args, isPoint ? 1 : 2)
    if (isPoint) return this.origin(first.longitude, first.latitude)
    return this.longitude(first).latitude(latitude as number)
  }

  radius(size: number): this {
    this.size = size
    return this
  }

  get m(): this {
    return this.#in('m')
  }

  get meter(): this {
    return this.#in('m')
  }

  get meters(): this {
    return this.#in('m')
  }

  get km(): this {
    return this.#in('km')
  }

  get kilometer(): this {
    return this.#in('km')
  }

  get kilometers(): this {
    return this.#in('km')
  }

  get ft(): this {
    return this.#in('ft')
  }

  get foot(): this {
    return this.#in('ft')
  }

  get feet(): this {
    return this.#in('ft')
  }

  get mi(): this {
    return this.#in('mi')
  }

  get mile(): this {
    return this.#in('mi')
  }

  get miles(): this {
    return this.#in('mi')
  }

  #in(units: Units): this {
    this.units = units
    return this
  }
}

limitArguments(Circle.prototype, { sync: { longitude: 1, latitude: 1, radius: 1 } })
