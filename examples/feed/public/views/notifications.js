import { button, element, icon, plural } from '../lib/dom.js'
import { List } from '../lib/list.js'
import { drawnRow } from '../lib/rows.js'
import { time } from '../lib/time.js'
import { nameLink, personRow, relationButton } from '../parts/person.js'

const KINDS = {
  reaction: ['like', 'liked your post'],
  repost: ['repost', 'reposted your post'],
  reply: ['reply', 'replied to you'],
  mention: ['mention', 'mentioned you'],
  follow: ['person', 'followed you'],
  follow_request: ['lock', 'asked to follow you'],
  follow_accepted: ['person', 'accepted your request'],
  club: ['lock', 'added you to a club'],
}

export function notifications(screen) {
  const requests = new List(screen, {
    label: 'Requests to follow you',
    className: 'requests',
    load: (cursor) => screen.call('GET /requests', { cursor }),
    createRow: drawnRow('li.row', (user) =>
      personRow(
        screen,
        user,
        relationButton(screen, user, 'Accept', 'PUT /requests/:userId', 'button.small.primary'),
        relationButton(screen, user, 'Reject', 'DELETE /requests/:userId'),
      ),
    ),
    staleOn: ['people'],
    missing: '',
  })

  // Only what has been shown is marked: whatever comes after `upTo` stays unread.
  let upTo
  const summary = element('p.quiet')
  async function action() {
    if (!upTo) return
    const { unread } = await screen.call('PUT /notifications/read', { upTo })
    screen.tell({ type: 'notification', unread })
  }
  const markRead = button('button.small', { action, ariaDisabled: true }, 'Mark all as read')

  async function load(cursor) {
    const page = await screen.call('GET /notifications', { cursor })
    if (cursor) return page
    upTo = page.upTo
    summary.textContent = page.unread > 0 ? `${page.unread} unread` : 'Nothing unread'
    markRead.ariaDisabled = page.unread === 0
    return page
  }
  const groups = new List(screen, {
    label: 'Notifications',
    load,
    createRow: drawnRow('li.notification', (group) => describe(screen, group)),
    staleOn: ['notification', 'posts', 'counts', 'people'],
    empty: 'Likes, replies, reposts, mentions and follows show up here.',
  })
  return { title: 'Notifications', nodes: [requests.node, element('div.intro', {}, summary, markRead), groups.node] }
}

function describe(screen, { type, actors, actorCount, post, data, at, isUnread }) {
  const [symbol, deed] = KINDS[type]
  const others = actorCount - actors.length
  const who = [...actors.map((actor) => nameLink(screen, actor)), ...(others > 0 ? [plural(others, 'other')] : [])]
  const names = who.flatMap((name, n) => [n > 0 && (n === who.length - 1 ? ' and ' : ', '), name])
  return [
    element(`span.kind.${symbol}`, {}, icon(symbol)),
    element(
      'div',
      {},
      element('p', {}, ...names, ` ${deed} `, time(at)),
      post && element('a.excerpt', { href: screen.link('post', post.id), dir: 'auto' }, post.body),
      type === 'club' && element('a.excerpt', { href: screen.link('club', data.clubId) }, data.clubId),
    ),
    isUnread && element('span.dot', { role: 'img', ariaLabel: 'Unread' }),
  ]
}
