// The links to the views, and the bell among them.
import { addressOf, readAddress } from './address.js'
import { byId, element, icon } from './lib/dom.js'

const PLACES = [
  { view: 'home', label: 'Home', symbol: 'home' },
  { view: 'top', label: 'Top', symbol: 'top', isSocial: true },
  { view: 'notifications', label: 'Notifications', symbol: 'bell', isSocial: true },
  { view: 'clubs', label: 'Clubs', symbol: 'lock', isSocial: true },
  { view: 'people', label: 'People', symbol: 'people' },
  { view: 'user', label: 'Profile', symbol: 'person' },
  { view: 'consumer', label: 'Consumer', symbol: 'pulse', isSocial: true },
]

const links = Object.fromEntries(
  PLACES.map(({ view, label, symbol }) => [
    view,
    element('a', { hidden: true }, icon(symbol), element('span', {}, label)),
  ]),
)
const unread = element('b', { id: 'unread' })
links.notifications.append(unread)
byId('navigation').append(...Object.values(links))

export function pointLinks(session, handle) {
  for (const { view, isSocial } of PLACES) {
    links[view].href = view === 'user' ? session.link(view, handle) : session.link(view)
    links[view].hidden = isSocial && !session.isSocial
  }
  markPlace()
}

export function markPlace() {
  const [, view, ...rest] = readAddress()
  const here = addressOf('', view || 'home', ...rest).slice(1)
  for (const link of Object.values(links)) link.ariaCurrent = link.hash.replace(/^[^/]*/, '') === here ? 'page' : null
}

export function showUnread(count) {
  unread.textContent = count > 99 ? '99+' : count || ''
  links.notifications.ariaLabel = count ? `Notifications, ${count} unread` : null
}
