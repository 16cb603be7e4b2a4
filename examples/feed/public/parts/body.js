// A post's text, with links for its mentions and topics.
import { element } from '../lib/dom.js'
import { comparable } from './topics.js'

const MENTION_OR_HASHTAG = /(\B@\w+|#[\p{L}\p{M}\p{N}_]+)/u

export function bodyNodes(screen, { body, topics = [] }) {
  const link = (text, ...address) => element('a', { href: screen.link(...address) }, text)
  return body.split(MENTION_OR_HASHTAG).map((text, n) => {
    if (n % 2 === 0) return text
    const name = comparable(text.slice(1))
    if (text.startsWith('@')) return link(text, 'user', name)
    // Not every # starts a topic: logic/text.ts has decided which do.
    return topics.map(comparable).includes(name) ? link(text, 'topic', name) : text
  })
}
