// The user's clubs, and a form that starts one.
import { element, icon } from '../lib/dom.js'
import { List } from '../lib/list.js'
import { drawnRow } from '../lib/rows.js'
import { nameForm } from '../parts/name-form.js'

export function clubs(screen) {
  const list = new List(screen, {
    label: 'Clubs',
    className: 'rows',
    load: (cursor) => screen.call('GET /clubs', { cursor }),
    createRow: drawnRow('li.row', (club) => clubRow(screen, club)),
    staleOn: ['people'],
    empty: 'You are in no club. Start one, or ask a club’s admin to add you.',
    missing: '',
  })
  const form = nameForm({
    label: 'Name of a new club',
    placeholder: 'Name of a new club',
    confirm: 'Start',
    async action(name) {
      const { id } = await screen.call('POST /clubs', { clubId: name.replace(/\s+/g, '-') })
      location.hash = screen.link('club', id)
    },
    explain({ code }) {
      if (code === 'space_exists') return 'That name is taken. Choose another.'
      if (code === 'invalid_id') return 'A club’s name is up to 64 letters, digits, _ or -.'
    },
  })
  return { title: 'Clubs', nodes: [element('div.strip', {}, form), list.node] }
}

export const clubRow = (screen, { id, role }, ...buttons) => [
  element('span.avatar.hash', {}, icon('lock')),
  element(
    'div',
    {},
    element('a.name', { href: screen.link('club', id) }, id),
    element('p.quiet', {}, role === 'admin' ? 'You are its admin' : 'You are a member'),
  ),
  ...buttons,
]
