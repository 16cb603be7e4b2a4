// A list that keeps itself right: it reads more as its end comes near, reads again when told, and outlasts failures.
import { element } from './dom.js'
import { reader } from './retry.js'
import { rowsIn } from './rows.js'

export class List {
  node
  items = []
  #options
  #end = element('p.end', { role: 'status' }, 'Loading…')
  #showRows
  #read
  /** The cursor of the next page, or null at the end. */
  #next = null
  #isStale = true
  #wantsMore = false
  /** The changes made during a read. Its reply may be older than they are, so they are made to it again. */
  #changes = []
  #nearEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && this.#readMore(), {
    rootMargin: '400px',
  })

  /**
   *   label, className   of the list
   *   load(cursor)       gives `{ items, next }`
   *   createRow(item, list)  see rows.js
   *   staleOn            the session's messages that make it read again
   *   arrange(items)     may reorder what was read
   *   empty, end         said below no items, and below the last one
   *   missing            said in place of the server's words when what it lists does not exist
   */
  constructor(screen, options) {
    this.#options = options
    const list = element('ol', { ariaLabel: options.label })
    this.node = element('div', { className: `list ${options.className ?? ''}` }, list, this.#end)
    this.#showRows = rowsIn(list, (item) => options.createRow(item, this))
    this.#read = reader(() => this.#readPages(), {
      signal: screen.signal,
      onRetry: () => this.#say('Could not load this. Trying again…'),
      onRefusal: (error) => this.#showRefusal(error),
    })
    screen.on(['start', 'gone', ...options.staleOn], () => this.refresh())
    screen.signal.addEventListener('abort', () => this.#nearEnd.disconnect())
    this.#resume(screen)
    this.#read()
  }

  refresh() {
    this.#isStale = true
    this.#read()
  }

  /** `change` takes the items and gives new ones. It must be safe to repeat. */
  change(change) {
    this.#changes.push(change)
    this.#show(change(this.items))
  }

  /** On a screen that Back has led to, it starts with what it showed then. */
  #resume({ lists, signal }) {
    const { label } = this.#options
    const kept = lists?.get(label)
    if (kept?.length > 0) this.#show(kept)
    signal.addEventListener('abort', () => lists?.set(label, this.items))
  }

  #readMore() {
    this.#nearEnd.disconnect()
    this.#wantsMore = true
    this.#read()
  }

  /** A stale list is read from its top, as far down as it reached before. */
  async #readPages() {
    const wanted = this.items.length + (this.#wantsMore ? 1 : 0)
    let { items, next } = this.#isStale ? { items: [], next: undefined } : { items: this.items, next: this.#next }
    this.#isStale = false
    this.#changes = []
    try {
      while (next === undefined || (next !== null && items.length < wanted)) {
        const page = await this.#options.load(next)
        items = [...items, ...page.items.filter(({ id }) => !items.some((item) => item.id === id))]
        next = page.next
      }
    } catch (error) {
      this.#isStale = true
      throw error.code === 'cursor_expired' ? Object.assign(new Error(error.message), { retryable: true }) : error
    }
    this.node.classList.remove('refused')
    this.#next = next
    this.#wantsMore = false
    items = this.#changes.reduce((changed, change) => change(changed), items)
    this.#show(this.#options.arrange?.(items) ?? items)
    this.#nearEnd.disconnect()
    if (next) this.#nearEnd.observe(this.#end)
  }

  #show(items) {
    this.items = items
    this.#showRows(items)
    if (this.#next) this.#say('Loading…')
    else this.#say(items.length > 0 ? this.#options.end : this.#options.empty)
  }

  #showRefusal(error) {
    this.node.classList.add('refused')
    this.#next = null
    this.#show([])
    this.#say(error.code?.endsWith('_not_found') ? (this.#options.missing ?? error.message) : error.message)
  }

  #say(text = '') {
    if (this.#end.textContent !== text) this.#end.textContent = text
  }
}

/** For a list of what comes all at once. */
export const onePage = (...items) => ({ items, next: null })
