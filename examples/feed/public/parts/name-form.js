// A form of one name, such as a handle.
import { element } from '../lib/dom.js'

/** `action` gets the name in lower case, without an @. `explain(error, name)` may give better words for its failure. */
export function nameForm({ label, placeholder, confirm, action, explain }) {
  const input = element('input', {
    ariaLabel: label,
    placeholder,
    autocomplete: 'off',
    autocapitalize: 'none',
    required: true,
  })
  const problem = element('p.problem', { role: 'alert' })
  input.oninput = () => problem.replaceChildren()

  async function onsubmit(event) {
    event.preventDefault()
    const name = input.value.trim().replace(/^@/, '').toLowerCase()
    try {
      await action(name)
      input.value = ''
    } catch (error) {
      problem.textContent = explain(error, name) ?? error.message
    }
  }
  return element('form.name-form', { onsubmit }, input, element('button', {}, confirm), problem)
}
