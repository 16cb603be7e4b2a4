// Shows what the address asks for.
import { readAddress } from './address.js'
import * as api from './api.js'
import { showFrame } from './frame.js'
import { byId, element } from './lib/dom.js'
import { persist } from './lib/retry.js'
import { showError } from './lib/toast.js'
import { markPlace } from './navigation.js'
import { directory } from './parts/directory.js'
import { openSession } from './session.js'
import { showStatus } from './status.js'
import { club } from './views/club.js'
import { clubs } from './views/clubs.js'
import { consumer } from './views/consumer.js'
import { followers, following } from './views/follows.js'
import { home } from './views/home.js'
import { notifications } from './views/notifications.js'
import { profile } from './views/profile.js'
import { thread } from './views/thread.js'
import { top } from './views/top.js'
import { topic } from './views/topic.js'
import { currentVisit } from './visits.js'

let about, firstUserId, session, people, leaving, visit

/** A view takes the screen and the rest of the address, and gives `{ title, nodes }`. */
const PLAIN_VIEWS = { home, user: profile, people: () => ({ title: 'People', nodes: [people] }) }
const VIEWS = { ...PLAIN_VIEWS, top, topic, post: thread, notifications, clubs, club, followers, following, consumer }

function viewNamed(name) {
  if (Object.hasOwn(about.socialOff ? PLAIN_VIEWS : VIEWS, name)) return VIEWS[name]
  const text = Object.hasOwn(VIEWS, name) ? 'This page is off on Cassandra.' : 'There is no such page.'
  return () => ({ title: 'Not here', nodes: [element('p.end', {}, text)] })
}

function show() {
  const [typedId, name, ...rest] = readAddress()
  const myId = typedId || firstUserId
  const wasInView = byId('view').contains(document.activeElement) || byId('side').contains(document.activeElement)
  const isFirst = !session
  const isSameUser = session?.myId === myId

  if (visit) visit.scrollY = scrollY
  visit = currentVisit()
  leaving?.abort()
  leaving = new AbortController()
  document.querySelector('dialog')?.close()
  if (!isSameUser) {
    session?.close()
    session = openSession(myId, about)
    people = directory(session)
    showFrame(session)
  }
  markPlace()

  const screen = { ...session.until(leaving.signal), lists: visit.lists }
  const { title, nodes, focus } = viewNamed(name || 'home')(screen, ...rest)
  byId('title').textContent = title
  document.title = `${title} · ${myId} · feedwire`
  byId('view').replaceChildren(...nodes.filter(Boolean))
  if (nodes.includes(people)) byId('side').replaceChildren()
  else if (people.parentNode !== byId('side')) byId('side').replaceChildren(people)
  scrollTo(0, visit.scrollY)
  // Whoever has just chosen a user from the menu stays on it.
  if (!isFirst && (isSameUser || wasInView)) (focus ?? byId('title')).focus({ preventScroll: visit.scrollY > 0 })
}

async function main() {
  about = await persist(api.about, { onRetry: () => showStatus('lost') })
  // In a store with no users, the page says that this one does not exist, and offers to add one.
  firstUserId = about.sampleUsers[0] ?? (await persist(api.users))[0]?.id ?? 'nobody'
  byId('storage').textContent = `Stored in ${about.storage}`
  byId('skip').onclick = () => byId('title').focus()
  addEventListener('hashchange', show)
  show()
}

main().catch(showError)
