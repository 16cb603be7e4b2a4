// Those who follow a user, and those whom the user follows, newest first.
import { element } from '../lib/dom.js'
import { List } from '../lib/list.js'
import { drawnRow } from '../lib/rows.js'
import { followButton, nameLink, personRow } from '../parts/person.js'

const followList = (title, route, words) => (screen, handle) => {
  const list = new List(screen, {
    label: title,
    className: 'rows',
    load: (cursor) => screen.call(route, { handle, cursor }),
    createRow: drawnRow('li.row', (user) =>
      personRow(screen, user, user.id !== screen.myId && followButton(screen, user)),
    ),
    staleOn: ['people'],
    empty: 'Nobody to show. A private account’s lists are for its followers.',
    missing: 'There is no such user.',
  })
  const intro = element('div.intro', {}, element('p', {}, words, nameLink(screen, { handle })))
  return { title, nodes: [intro, list.node] }
}

export const followers = followList('Followers', 'GET /profiles/:handle/followers', 'Those who follow ')
export const following = followList('Following', 'GET /profiles/:handle/following', 'Those followed by ')
