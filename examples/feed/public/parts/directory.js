// People and topics to follow, and the form that adds a user. It stands beside the view, or is the view.
import { addressOf } from '../address.js'
import * as api from '../api.js'
import { element } from '../lib/dom.js'
import { List, onePage } from '../lib/list.js'
import { drawnRow } from '../lib/rows.js'
import { nameForm } from './name-form.js'
import { followButton, personRow } from './person.js'
import { followedTopics, topicRow } from './topics.js'

export function directory(session) {
  const search = element('input.search', {
    type: 'search',
    ariaLabel: 'Find people',
    placeholder: 'Find people',
    autocomplete: 'off',
    autocapitalize: 'none',
    oninput: () => people.refresh(),
  })
  const people = new List(session, {
    label: 'People',
    load: () => session.call('GET /people', { search: search.value || undefined }),
    createRow: drawnRow('li.row', (user) => personRow(session, user, followButton(session, user))),
    staleOn: ['people'],
    empty: 'Nobody was found.',
    missing: '',
  })
  const section = (title, ...nodes) => element('section', {}, element('h2', {}, title), ...nodes)
  return element(
    'div.directory',
    {},
    section('Who to follow', search, people.node),
    session.isSocial && section('Topics', topics(session).node),
    section('Add a user', newUserForm()),
  )
}

function topics(session) {
  async function load() {
    const followed = await followedTopics(session)
    const names = [...new Set([...session.about.sampleTopics, ...followed])]
    return onePage(...names.map((id) => ({ id, isFollowed: followed.includes(id) })))
  }
  return new List(session, { label: 'Topics', load, createRow: topicRow(session), staleOn: ['people'], missing: '' })
}

const newUserForm = () =>
  nameForm({
    label: 'Handle',
    placeholder: 'New handle',
    confirm: 'Add',
    async action(handle) {
      location.hash = addressOf((await api.createUser({ id: handle, handle })).id)
    },
    explain({ code }, handle) {
      if (code === 'user_exists' || code === 'handle_taken') return `@${handle} is taken. Choose another handle.`
      if (code === 'invalid_id' || code === 'invalid_handle')
        return 'A handle is a letter, then up to 19 letters, digits or _.'
    },
  })
