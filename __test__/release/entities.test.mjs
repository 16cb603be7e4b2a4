// A release's text index follows that release's rules for words, and must rebuild itself with no call to createIndex.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { describe, it } from 'node:test'
import { Repository, Schema } from 'feedwire/om'
import { forEachBackend } from '../support/backends.mjs'
import { PERSON_FIELDS } from './samples/basic/values.mjs'

const FIXTURES = new URL('fixtures/', import.meta.url)
const ROOT = 'om:{person}:'

forEachBackend((backend) => {
  for (const release of readdirSync(FIXTURES)) {
    describe(`the entities of ${release}`, () => {
      async function load(t) {
        const client = backend.connect(t)
        const lines = readFileSync(new URL(`${release}/server.jsonl`, FIXTURES), 'utf8').split('\n')
        for (const line of lines.filter((line) => line.includes(`"app:${ROOT}`))) {
          const [command, key, ...rest] = JSON.parse(line)
          await client[command.toLowerCase()](key.slice('app:'.length), ...rest)
        }
        return { client, open: (fields = PERSON_FIELDS) => new Repository(new Schema('person', fields), client) }
      }
      const matching = (people, text) => people.search().where('statement').matches(text)

      it('are found by words that its index left out, from the first search on', async (t) => {
        const { client, open } = await load(t)
        const people = open()
        const found = [matching(people, 'she').allIds(), matching(people, 'through').count()]
        assert.deepEqual(await Promise.all([...found, matching(people, 'garden').allIds()]), [['p1'], 1, ['p1', 'p2']])
        const gardens = (await client.zRange(`${ROOT}index`, 0, -1)).filter((entry) => entry.includes('garden'))
        assert.equal(gardens.length, 2)
      })

      it('keep every indexed field when a process that knows few of them writes first', async (t) => {
        const { open } = await load(t)
        await open({ age: PERSON_FIELDS.age }).save('p3', { name: 'Di', statement: 'Her café garden' })
        const people = open()
        assert.deepEqual(await people.search().where('name').equals('di').allIds(), ['p3'])
        assert.deepEqual(await matching(people, 'her cafe').allIds(), ['p3'])
        assert.deepEqual(await matching(people, 'garden').allIds(), ['p1', 'p2', 'p3'])
      })
    })
  }
})
