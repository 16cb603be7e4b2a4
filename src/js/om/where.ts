import { FeedwireError } from 'feedwire'
import type { Condition, Operator } from '../wire/entity.js'
import { addAliases } from './aliases.js'
import { limitArguments } from './arity.js'
import { Circle, type CircleFunction } from './circle.js'
import type { Search } from './search.js'
import { argument } from './values.js'

/** A number, or a date in any of its forms. */
export type Bound = number | string | Date

export interface MatchOptions {
  /** `true` is `unsupported`. */
  fuzzyMatching?: boolean | undefined
  /** Only for `fuzzyMatching`, and so refused. */
  levenshteinDistance?: 1 | 2 | 3 | undefined
}

/** A condition on one field, which its comparison completes. */
export class WhereField<T extends object, Name extends string = string> {
  readonly #field: string
  readonly #complete: (condition: Condition) => Search<T, Name>
  #negated = false
  #isExact = false

  /** @internal */
  constructor(field: string, complete: (condition: Condition) => Search<T, Name>) {
    this.#field = field
    this.#complete = complete
  }

  get is(): this {
    return this
  }

  get does(): this {
    return this
  }

  /** Also finds the entities that have no value in this field. */
  get not(): this {
    this.#negated = !this.#negated
    return this
  }

  /** Makes `matches` mean `matchesExactly`. */
  get exactly(): this {
    this.#isExact = true
    return this
  }

  get exact(): this {
    return this.exactly
  }

  equals(value: Bound | boolean): Search<T, Name> {
    return this.#compare('equals', [value])
  }

  /** For a string, or any element of a `string[]`. Like `equals`, it takes every character literally. */
  startsWith(prefix: string): Search<T, Name> {
    return this.#compare('startsWith', [prefix])
  }

  true(): Search<T, Name> {
    return this.equals(true)
  }

  false(): Search<T, Name> {
    return this.equals(false)
  }

  gt(value: Bound): Search<T, Name> {
    return this.#compare('gt', [value])
  }

  gte(value: Bound): Search<T, Name> {
    return this.#compare('gte', [value])
  }

  lt(value: Bound): Search<T, Name> {
    return this.#compare('lt', [value])
  }

  lte(value: Bound): Search<T, Name> {
    return this.#compare('lte', [value])
  }

  /** Includes both ends. A day alone, such as `'2030-01-31'`, is that whole day in UTC, in every comparison. */
  between(lower: Bound, upper: Bound): Search<T, Name> {
    return this.#compare('between', [lower, upper])
  }

  contains(value: string | number): Search<T, Name> {
    return this.#compare('contains', [value])
  }

  containsOneOf(...values: (string | number | readonly (string | number)[])[]): Search<T, Name> {
    return this.#compare('contains', values.flat())
  }

  /** Needs every word that is not a stop word, in any order and any inflection. `br*` is any word that starts so. */
  matches(text: string, options?: MatchOptions): Search<T, Name> {
    if (isFuzzy(options)) return this.#compare('matchesFuzzily', [text])
    return this.#compare(this.#isExact ? 'matchesExactly' : 'matches', [text])
  }

  /** Needs these words, one after the other. Letter case, accents and punctuation do not count. */
  matchesExactly(phrase: string): Search<T, Name> {
    return this.#compare('matchesExactly', [phrase])
  }

  inRadius(describe: CircleFunction): Search<T, Name> {
    if (typeof describe !== 'function') {
      throw new FeedwireError(
        'invalid_query',
        'inRadius takes a function: (circle) => circle.origin(x, y).radius(5).km',
      )
    }
    const circle = new Circle()
    const { longitudeOfOrigin, latitudeOfOrigin, size, units } = describe(circle) ?? circle
    return this.#compare('inRadius', [longitudeOfOrigin, latitudeOfOrigin, size, units])
  }

  declare eq: WhereField<T, Name>['equals']
  declare equal: WhereField<T, Name>['equals']
  declare equalTo: WhereField<T, Name>['equals']
  declare on: WhereField<T, Name>['equals']
  declare greaterThan: WhereField<T, Name>['gt']
  declare after: WhereField<T, Name>['gt']
  declare greaterThanOrEqualTo: WhereField<T, Name>['gte']
  declare onOrAfter: WhereField<T, Name>['gte']
  declare lessThan: WhereField<T, Name>['lt']
  declare before: WhereField<T, Name>['lt']
  declare lessThanOrEqualTo: WhereField<T, Name>['lte']
  declare onOrBefore: WhereField<T, Name>['lte']
  declare contain: WhereField<T, Name>['contains']
  declare containOneOf: WhereField<T, Name>['containsOneOf']
  declare match: WhereField<T, Name>['matches']
  declare matchExact: WhereField<T, Name>['matchesExactly']
  declare matchExactly: WhereField<T, Name>['matchesExactly']
  declare inCircle: WhereField<T, Name>['inRadius']

  #compare(operator: Operator, values: unknown[]): Search<T, Name> {
    if (this.#isExact && !/^(matches|equals)/.test(operator)) {
      throw new FeedwireError('invalid_query', 'exactly goes only with matches and equals. Leave it out.')
    }
    const where = { field: this.#field, operator, values: values.map(argument), negated: this.#negated }
    return this.#complete({ where })
  }
}

function isFuzzy(options: MatchOptions | undefined): boolean {
  const { fuzzyMatching, levenshteinDistance, ...others } = options ?? {}
  if (typeof (options ?? {}) === 'object' && Object.values(others).every((value) => value === undefined)) {
    return Boolean(fuzzyMatching) || levenshteinDistance !== undefined
  }
  throw new FeedwireError('invalid_option', 'matches takes one text, which may have several words, and no options.')
}

limitArguments(WhereField.prototype, {
  sync: {
    equals: 1,
    startsWith: 1,
    true: 0,
    false: 0,
    gt: 1,
    gte: 1,
    lt: 1,
    lte: 1,
    between: 2,
    contains: 1,
    matches: 2,
    matchesExactly: 1,
    inRadius: 1,
  },
})

addAliases(WhereField.prototype, {
  equals: ['eq', 'equal', 'equalTo', 'on'],
  gt: ['greaterThan', 'after'],
  gte: ['greaterThanOrEqualTo', 'onOrAfter'],
  lt: ['lessThan', 'before'],
  lte: ['lessThanOrEqualTo', 'onOrBefore'],
  contains: ['contain'],
  containsOneOf: ['containOneOf'],
  matches: ['match'],
  matchesExactly: ['matchExact', 'matchExactly'],
  inRadius: ['inCircle'],
})
