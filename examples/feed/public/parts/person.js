// How a user appears wherever one does.
import { button, element } from '../lib/dom.js'

export function avatar({ handle }) {
  const initial = handle
    .replace(/^sample_(?=.)/, '')
    .charAt(0)
    .toUpperCase()
  const node = element('span.avatar', { ariaHidden: 'true' }, initial)
  const hue = [...handle].reduce((sum, letter) => (sum * 67 + letter.charCodeAt(0)) % 360, 0)
  node.style.setProperty('--hue', hue)
  return node
}

export const nameLink = (screen, { handle }) => element('a.name', { href: screen.link('user', handle) }, handle)

export const sampleTag = (screen, { id }) => screen.about.sampleUsers.includes(id) && element('span.tag', {}, 'sample')

/** A button that makes or ends a relation with `user`. */
export function relationButton(screen, user, label, route, tag = 'button.small') {
  const action = () => screen.relate(route, { userId: user.id })
  return button(tag, { ariaLabel: `${label} ${user.handle}`, action }, label)
}

export function followButton(screen, user) {
  const { blocked, following, requested } = user.viewer
  if (blocked) return relationButton(screen, user, 'Unblock', 'DELETE /blocked/:userId')
  if (following) return relationButton(screen, user, 'Unfollow', 'DELETE /following/:userId')
  if (requested) return relationButton(screen, user, 'Withdraw', 'DELETE /following/:userId')
  return relationButton(
    screen,
    user,
    user.isPrivate ? 'Request' : 'Follow',
    'PUT /following/:userId',
    'button.small.primary',
  )
}

/** What is worth knowing of a user at a glance. */
export function traitsOf(screen, { id, isPrivate, role, viewer }) {
  return [
    screen.about.sampleUsers.includes(id) && 'sample',
    role === 'admin' && 'admin',
    isPrivate && 'private',
    viewer?.requested && 'requested',
    viewer?.followedBy && 'follows you',
    viewer?.muted && 'muted',
    viewer?.blocked && 'blocked',
  ].filter(Boolean)
}

export const personRow = (screen, user, ...buttons) => [
  avatar(user),
  element('div', {}, nameLink(screen, user), element('p.quiet', {}, traitsOf(screen, user).join(' · '))),
  ...buttons,
]
