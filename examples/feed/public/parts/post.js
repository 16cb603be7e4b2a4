// One post. Its buttons are made once and then updated, so a live change never takes a click or the focus away.
import { ask } from '../lib/dialog.js'
import { button, element, icon } from '../lib/dom.js'
import { time } from '../lib/time.js'
import { bodyNodes } from './body.js'
import { askForEdit } from './editor.js'
import { avatar, nameLink, sampleTag } from './person.js'

/**
 * `list` is told of this user's own changes, by `replace(post)` and `remove(postId)`. A view may add `place` to a post:
 * its `depth` in a thread, whether it `hasMore` replies than are shown, and whether this user `mayHide` it.
 */
export function postRow(screen, list, post) {
  const { id: postId, author } = post

  async function change(route, input) {
    const before = post
    const after = await screen.call(route, { postId, ...input })
    // If the post has changed meanwhile, this reply may be the older news, and a live message will bring the latest.
    if (post === before) list.replace(after)
  }
  const toggle = (what, isOn) => change(`${isOn ? 'DELETE' : 'PUT'} /posts/:postId/${what}`)
  const isLiked = () => post.viewer.reactions.includes('like')

  const edit = () => askForEdit(post.body, (body) => change('PATCH /posts/:postId', { body }))
  const remove = () =>
    ask({
      title: 'Delete this post?',
      content: element(
        'div',
        {},
        element('blockquote', { dir: 'auto' }, post.body),
        post.counts?.replies > 0 && element('p.quiet', {}, 'Its replies go with it.'),
      ),
      confirm: 'Delete',
      isDangerous: true,
      action: async () => {
        await screen.call('DELETE /posts/:postId', { postId }).catch(unlessGone)
        list.remove(postId)
      },
    })

  const href = screen.link('post', postId, 'reply')
  // A link to the address that the page already has would do nothing.
  function onclick() {
    if (location.hash === href) document.querySelector('.composer textarea').focus()
  }
  const reply = counter(element('a.action', { href, onclick }), 'Reply')
  const repost = counter(
    button('button.action.repost', { action: () => toggle('repost', post.viewer.reposted) }),
    'Repost',
  )
  const like = counter(button('button.action.like', { action: () => toggle('like', isLiked()) }), 'Like')
  const tool = (label, action) =>
    button('button.action', { ariaLabel: label, title: label, action }, icon(label.toLowerCase()))
  async function toggleHidden() {
    await screen.call(`${post.isHidden ? 'DELETE' : 'PUT'} /posts/:postId/hidden`, { postId })
    list.refresh()
  }
  const hide = button('button.action', { action: toggleHidden })
  const isMine = author.id === screen.myId
  const ownTools = [screen.isSocial && tool('Edit', edit), tool('Delete', remove)]
  const tools = element('span.tools', {}, ...(isMine ? ownTools : [hide]))

  const reposters = element('p.reposters')
  const edited = element('span.quiet')
  const hidden = element('span.tag', {}, 'hidden')
  const more = element('a.link.more', { href: screen.link('post', postId) }, 'More replies')
  const text = element('p.body', { dir: 'auto' })
  const age = screen.isSocial
    ? element('a.quiet', { href: screen.link('post', postId) }, time(post.createdAt))
    : time(post.createdAt)
  const mayRepost = !post.replyTo && post.audience === 'public'
  const counters = screen.isSocial ? [reply.node, mayRepost && repost.node, like.node] : []
  const node = element(
    'li.post',
    {},
    reposters,
    avatar(author),
    element(
      'div',
      {},
      element(
        'header',
        {},
        nameLink(screen, author),
        sampleTag(screen, author),
        age,
        edited,
        audienceTag(screen, post),
        hidden,
      ),
      text,
      element('footer', {}, ...counters, tools),
      more,
    ),
  )

  function show(latest) {
    if (latest.body !== text.textContent) text.replaceChildren(...bodyNodes(screen, latest))
    post = latest
    edited.textContent = post.editedAt ? 'edited' : ''
    const names = post.repostedBy?.map(({ id, handle }) => (id === screen.myId ? 'You' : handle)) ?? []
    reposters.replaceChildren(...(names.length > 0 ? [icon('repost'), `${names.join(', ')} reposted`] : []))
    const { depth = 0, hasMore, mayHide } = post.place ?? {}
    node.style.setProperty('--depth', depth)
    more.hidden = !hasMore
    hidden.hidden = !post.isHidden
    node.classList.toggle('hidden', Boolean(post.isHidden))
    Object.assign(hide, { hidden: !mayHide, textContent: post.isHidden ? 'Unhide' : 'Hide' })
    if (!screen.isSocial) return
    reply.show(post.counts.replies)
    repost.show(post.counts.reposts, post.viewer.reposted)
    like.show(post.counts.reactions.like ?? 0, isLiked())
  }
  return { node, show }
}

function audienceTag(screen, { audience, replyTo }) {
  if (replyTo) return
  if (audience === 'followers') return element('span.audience', {}, icon('lock'), 'Followers only')
  if (audience?.space)
    return element('a.audience', { href: screen.link('club', audience.space) }, icon('lock'), audience.space)
}

function counter(node, label) {
  const number = element('span')
  node.append(icon(label.toLowerCase()), number)
  node.title = label
  function show(count, isPressed) {
    number.textContent = count > 0 ? count.toLocaleString() : ''
    node.ariaLabel = `${label}, ${count}`
    node.ariaPressed = isPressed ?? null
  }
  return { node, show }
}

export function unlessGone(error) {
  if (error.code !== 'post_not_found' && error.code !== 'space_not_found') throw error
}
