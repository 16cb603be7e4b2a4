// A text box for a post, with the room that is left in it.
import { ask } from '../lib/dialog.js'
import { element } from '../lib/dom.js'

const MAX_BODY_LENGTH = 280

export function editor(properties, onChange) {
  const box = element('textarea', { rows: 2, dir: 'auto', ...properties })
  const room = element('span.room', { title: 'Characters left' })
  const left = () => MAX_BODY_LENGTH - box.value.trim().length
  const isValid = () => left() >= 0 && left() < MAX_BODY_LENGTH

  function update() {
    room.textContent = left() < MAX_BODY_LENGTH ? left() : ''
    room.classList.toggle('over', left() < 0)
    onChange?.(box.value, isValid())
  }
  box.oninput = update
  update()
  return { box, room, isValid, update }
}

export function askForEdit(text, save) {
  const { box, room, isValid } = editor({ value: text, ariaLabel: 'Text', rows: 6 })
  function action() {
    if (box.value.trim() === '') throw new Error('A post cannot be empty. Write something, or delete it.')
    if (!isValid()) throw new Error(`A post can have ${MAX_BODY_LENGTH} characters. Make it shorter.`)
    return save(box.value)
  }
  ask({ title: 'Edit post', content: element('div', {}, box, room), confirm: 'Save', action })
}
