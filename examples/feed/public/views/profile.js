import { addressOf } from '../address.js'
import { ask } from '../lib/dialog.js'
import { button, element, plural } from '../lib/dom.js'
import { List, onePage } from '../lib/list.js'
import { drawnRow } from '../lib/rows.js'
import { avatar, followButton, relationButton, traitsOf } from '../parts/person.js'
import { PostList } from '../parts/post-list.js'

export function profile(screen, handle) {
  const head = new List(screen, {
    label: 'Profile',
    className: 'head',
    load: async () => onePage(await screen.call('GET /profiles/:handle', { handle })),
    createRow: drawnRow('li.profile', (user) => card(screen, user)),
    staleOn: ['people'],
    missing: 'There is no such user.',
  })
  const posts = new PostList(screen, {
    route: 'GET /profiles/:handle/posts',
    input: { handle },
    empty: 'No posts to show.',
    missing: '',
  })
  return { title: 'Profile', nodes: [head.node, posts.node] }
}

function card(screen, user) {
  const isMe = user.id === screen.myId
  const { following, followers } = user.counts
  const count = (view, text) =>
    screen.isSocial ? element('a.link', { href: screen.link(view, user.handle) }, text) : text
  const explanation = !isMe && explain(user)
  return [
    avatar(user),
    element(
      'div',
      {},
      element('h2', {}, user.handle, ...traitsOf(screen, user).map((trait) => element('span.tag', {}, trait))),
      element(
        'p.quiet',
        {},
        count('followers', plural(followers, 'follower')),
        ' · ',
        count('following', `${following.toLocaleString()} following`),
      ),
      !isMe && element('a.link', { href: addressOf(user.id) }, 'Act as this user'),
    ),
    element('footer', {}, ...(isMe ? [screen.isSocial && privacySwitch(screen, user)] : relations(screen, user))),
    explanation && element('p.note', {}, explanation),
  ]
}

function explain({ isPrivate, viewer }) {
  if (viewer.blocked) return 'You have blocked this user. Neither of you sees the other’s posts.'
  if (isPrivate && !viewer.following) return 'This account is private. Only the followers it accepts see its posts.'
  if (viewer.muted) return 'You have muted this user. Their posts stay out of your home, and they are not told.'
}

function privacySwitch(screen, { isPrivate }) {
  const action = () => screen.relate('PUT /me/private', { isPrivate: !isPrivate })
  const hint = element('span.quiet', {}, 'Only followers see your posts, and new ones must ask.')
  return button(
    'button.switch',
    { role: 'switch', ariaChecked: isPrivate, action },
    element('span', {}, 'Private account', hint),
  )
}

function relations(screen, user) {
  const { blocked, muted, followedBy } = user.viewer
  if (blocked || !screen.isSocial) return [followButton(screen, user)]
  const block = () =>
    ask({
      title: `Block ${user.handle}?`,
      content: element('p', {}, 'You stop following each other, and neither sees the other’s posts.'),
      confirm: 'Block',
      isDangerous: true,
      action: () => screen.relate('PUT /blocked/:userId', { userId: user.id }),
    })
  return [
    followButton(screen, user),
    muted
      ? relationButton(screen, user, 'Unmute', 'DELETE /muted/:userId')
      : relationButton(screen, user, 'Mute', 'PUT /muted/:userId'),
    followedBy && relationButton(screen, user, 'Remove follower', 'DELETE /followers/:userId'),
    button('button.small', { ariaLabel: `Block ${user.handle}`, action: block }, 'Block'),
  ]
}
