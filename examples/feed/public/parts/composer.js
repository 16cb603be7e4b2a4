import { element } from '../lib/dom.js'
import { editor } from './editor.js'
import { send } from './outbox.js'

/** What was typed and not sent, so that a look at another view does not lose it. */
const drafts = new Map()
/** Each user's choice stays with their draft, which must not turn public unnoticed. */
const audiences = new Map()

/** A first post with no `audience` gets a menu of them. */
export function composer(
  screen,
  { replyTo, audience, placeholder = 'Say something. Try a #topic or a @mention' } = {},
) {
  const key = JSON.stringify([screen.myId, replyTo, audience])
  const menu = screen.isSocial && !replyTo && !audience && audienceMenu(screen.myId)
  const submit = element('button.primary', {}, replyTo ? 'Reply' : 'Post')
  const properties = { value: drafts.get(key) ?? '', ariaLabel: replyTo ? 'Your reply' : 'Your post', placeholder }
  const { box, room, isValid, update } = editor(properties, (text, canSend) => {
    drafts.set(key, text)
    // A button that is `disabled` loses the focus.
    submit.ariaDisabled = !canSend
  })

  function onsubmit(event) {
    event.preventDefault()
    if (isValid()) {
      // The text moves to the outbox now, so no reply, however late, has to touch this box.
      send(screen, { body: box.value, replyTo, audience: menu ? menu.value || undefined : audience })
      box.value = ''
      update()
    }
    box.focus()
  }
  box.onkeydown = (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) onsubmit(event)
  }
  return element('form.composer', { onsubmit }, box, element('footer', {}, menu, room, submit))
}

function audienceMenu(myId) {
  // No audience means all who can see the user, which for a private account is only its followers.
  const options = [element('option', { value: '' }, 'Everyone'), element('option', { value: 'followers' }, 'Followers')]
  const menu = element('select', { ariaLabel: 'Audience', onchange: () => audiences.set(myId, menu.value) }, ...options)
  menu.value = audiences.get(myId) ?? ''
  return menu
}
