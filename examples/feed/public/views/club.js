// A private club: its posts on one screen, and its members on another.
import { ask } from '../lib/dialog.js'
import { button, element } from '../lib/dom.js'
import { List, onePage } from '../lib/list.js'
import { drawnRow } from '../lib/rows.js'
import { composer } from '../parts/composer.js'
import { nameForm } from '../parts/name-form.js'
import { personRow } from '../parts/person.js'
import { PostList } from '../parts/post-list.js'
import { clubRow } from './clubs.js'

export function club(screen, clubId, part) {
  const readClub = () => screen.call('GET /clubs/:clubId', { clubId })
  const isOnMembers = part === 'members'
  const other = isOnMembers
    ? element('a.link', { href: screen.link('club', clubId) }, 'Posts')
    : element('a.link', { href: screen.link('club', clubId, 'members') }, 'Members')
  const head = new List(screen, {
    label: 'Club',
    className: 'head',
    load: async () => onePage(await readClub()),
    createRow: drawnRow('li.row', (club) => clubRow(screen, club, other, exitButton(screen, club))),
    staleOn: ['people'],
    missing: 'There is no such club, or you are not in it.',
  })

  /** Reads a page of the club's posts or members, with whether this user may manage them. */
  async function read(route, cursor) {
    const [{ role }, page] = await Promise.all([readClub(), screen.call(route, { clubId, cursor })])
    return { ...page, isAdmin: role === 'admin' }
  }
  return { title: 'Club', nodes: [head.node, ...(isOnMembers ? members : posts)(screen, clubId, read)] }
}

function posts(screen, clubId, read) {
  async function load(cursor) {
    const { items, next, isAdmin } = await read('GET /clubs/:clubId/posts', cursor)
    return { items: items.map((post) => ({ ...post, place: { mayHide: isAdmin } })), next }
  }
  return [
    composer(screen, { audience: { space: clubId }, placeholder: 'Only members will see this' }),
    new PostList(screen, { load, empty: 'No posts yet.', missing: '' }).node,
  ]
}

function members(screen, clubId, read) {
  const change = (method, handle) => screen.relate(`${method} /clubs/:clubId/members/:handle`, { clubId, handle })
  const form = nameForm({
    label: 'Handle of a new member',
    placeholder: '@handle',
    confirm: 'Add member',
    action: (handle) => change('PUT', handle),
    explain: ({ code }, handle) => (code === 'user_not_found' ? `Nobody is called @${handle}.` : undefined),
  })
  const strip = element('div.strip', { hidden: true }, form)

  async function load(cursor) {
    const { items, next, isAdmin } = await read('GET /clubs/:clubId/members', cursor)
    strip.hidden = !isAdmin
    return { items: items.map((user) => ({ ...user, isRemovable: isAdmin && user.id !== screen.myId })), next }
  }
  const removeButton = ({ handle }) =>
    button('button.small', { ariaLabel: `Remove ${handle}`, action: () => change('DELETE', handle) }, 'Remove')
  const list = new List(screen, {
    label: 'Members',
    className: 'rows',
    load,
    createRow: drawnRow('li.row', (user) => personRow(screen, user, user.isRemovable && removeButton(user))),
    staleOn: ['people'],
    missing: '',
  })
  return [strip, list.node]
}

function exitButton(screen, { id: clubId, role }) {
  async function leave() {
    const { handle } = await screen.call('GET /me')
    await screen.relate('DELETE /clubs/:clubId/members/:handle', { clubId, handle })
  }
  const [confirm, text, exit] =
    role === 'admin'
      ? ['Delete', 'All its posts go with it.', () => screen.relate('DELETE /clubs/:clubId', { clubId })]
      : ['Leave', 'Only its admin can add you again.', leave]
  const action = () =>
    ask({
      title: `${confirm} ${clubId}?`,
      content: element('p', {}, text),
      confirm,
      isDangerous: true,
      async action() {
        await exit()
        location.hash = screen.link('clubs')
      },
    })
  return button('button.small', { ariaLabel: `${confirm} ${clubId}`, action }, confirm)
}
