// What the fixtures hold. The release stored these values, and the tests expect them back.

/** Keeps an expiry or a retry ahead for as long as anybody runs the tests. */
export const CENTURY_MS = 100 * 365 * 86_400_000

export const KEY_PREFIX = 'app:'
export const EVENTS = 'feed-events'

const START = Date.UTC(2024, 0, 1)

export const USERS = [
  { id: 'ann', handle: 'ann_a', createdAt: START },
  { id: 'ben', handle: 'ben_b', createdAt: START + 1 },
  { id: 'org:7', handle: 'seven', createdAt: START + 2 },
]

export const FOLLOWS = [
  ['ann', 'ben'],
  ['ann', 'org:7'],
  ['ben', 'ann'],
]

/** Oldest first. */
export const POSTS = [
  { id: 'plain', authorId: 'ann', body: 'Hello', createdAt: START + 10 },
  { id: 'text', authorId: 'ben', body: 'Grüße, 世界 🌍\n"it\'s" \\', createdAt: START + 20 },
  { id: 'data', authorId: 'org:7', body: 'Data', createdAt: START + 30, data: { a: [], b: {}, c: [0.1, null, 'é'] } },
  { id: 'expiring', authorId: 'ben', body: 'For a century', createdAt: START + 40, data: 9007199254740991 },
]

/** A message with a value of each stored type. `state` is what became of it in the group `workers`. */
export const job = (state) => ({
  state,
  count: 3,
  nested: { list: [1, 'two', null], empty: [] },
  at: new Date(START),
  bytes: Buffer.from([0, 255, 128]),
})

/** In stream order. */
export const JOB_STATES = ['done', 'dead', 'replayed', 'far', 'due', 'leased', 'pending', 'unread']

export const SOURCE = { stream: 'log', topic: 'orders:eu', partition: 2 }

export const RECORDS = [
  { offset: 0, payload: '{"total":5}' },
  { offset: '9007199254740993', payload: '[1]', timestamp: START, headers: { trace: 'abc' } },
]

export const PERSON_FIELDS = {
  name: { type: 'string' },
  code: { type: 'string', caseSensitive: true },
  age: { type: 'number' },
  verified: { type: 'boolean' },
  born: { type: 'date' },
  home: { type: 'point' },
  skills: { type: 'string[]' },
  scores: { type: 'number[]' },
  statement: { type: 'text' },
  city: { type: 'string', path: '$.address.city' },
}

export const PEOPLE = {
  p1: {
    name: 'Änne',
    code: 'Ab',
    age: 36,
    verified: true,
    born: new Date('1988-03-04T05:06:07.008Z'),
    home: { longitude: 13.4, latitude: 52.52 },
    skills: ['rust', 'lua'],
    scores: [-1.5, 7],
    statement: 'She was running through the gardens',
    address: { city: 'Berlin' },
  },
  p2: {
    name: 'Bo',
    code: 'ab',
    age: -0.5,
    verified: false,
    born: new Date('1960-01-01T00:00:00Z'),
    home: { longitude: -74, latitude: 40.7 },
    skills: ['lua'],
    statement: 'The garden runs wild',
  },
  expiring: { name: 'Cy' },
}

/** Several pieces long. The line's length is odd, so that no two pieces are alike. */
export const LARGE_VALUE = Buffer.from('One line of a large value: é.\n'.repeat(25_000))
