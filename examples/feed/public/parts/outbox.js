// Posts on their way. Each gets its id here and is sent until the server answers, so it is neither lost nor doubled.
import { button, byId, element } from '../lib/dom.js'
import { persist } from '../lib/retry.js'
import { askForEdit } from './editor.js'
import { unlessGone } from './post.js'

const newId = () => [Date.now(), ...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join('-')

export async function send(screen, draft) {
  const id = newId()
  const stop = new AbortController()
  const state = element('p.quiet', { role: 'status' }, `Sending as ${screen.myId}…`)
  const discardButton = button('button.small', { action: discard }, 'Discard')
  const node = element('li', {}, element('div', {}, element('p', { dir: 'auto' }, draft.body), state), discardButton)
  byId('outbox').append(node)
  let [isDiscarded, isRefused] = [false, false]

  function close() {
    if (node.contains(document.activeElement)) byId('title').focus({ preventScroll: true })
    stop.abort()
    node.remove()
  }

  function onSent(post) {
    close()
    screen.tell({ type: 'sent', post })
  }

  /** A request cannot be called back, so this waits for it to end, and deletes what it may have stored. */
  async function discard() {
    if (isRefused) return close()
    if (isDiscarded) return
    isDiscarded = true
    stop.abort()
    state.textContent = 'It may already have been sent. Taking it back…'
    discardButton.ariaDisabled = true
    await sending.catch(() => {})
    await takeBack().finally(close)
  }
  const takeBack = () => persist(() => screen.call('DELETE /posts/:postId', { postId: id })).catch(unlessGone)

  // The post may come back live before its reply does, or even after its request was given up.
  screen.on(['post'], ({ post }) => post.id === id && (isDiscarded ? takeBack() : close()))

  function onRetry() {
    if (!isDiscarded) state.textContent = `No answer yet. Trying again as ${screen.myId}…`
  }
  const sending = persist(() => screen.call('POST /posts', { id, ...draft }), { signal: stop.signal, onRetry })
  try {
    const post = await sending
    if (!stop.signal.aborted) onSent(post)
  } catch (error) {
    isRefused = true
    Object.assign(state, { className: 'problem', textContent: `Not sent. ${error.message}` })
    const sendAgain = (body) => {
      close()
      send(screen, { ...draft, body })
    }
    discardButton.before(button('button.small', { action: () => askForEdit(draft.body, sendAgain) }, 'Edit'))
  }
}

addEventListener('beforeunload', (event) => {
  if (byId('outbox').children.length > 0) event.preventDefault()
})
