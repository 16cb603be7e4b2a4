// What each entry of the tab's history last showed, so that Back comes to the same place without waiting for a read.

const MAX_REMEMBERED = 20

const visits = new Map()

// The browser would scroll before the view is there.
history.scrollRestoration = 'manual'

/** The current entry's `{ scrollY, lists }`, for the page to keep up to date. `lists` has each list's items. */
export function currentVisit() {
  if (!history.state) history.replaceState({ key: Math.random() }, '')
  const { key } = history.state
  const visit = visits.get(key) ?? { scrollY: 0, lists: new Map() }
  visits.delete(key)
  visits.set(key, visit)
  if (visits.size > MAX_REMEMBERED) visits.delete(visits.keys().next().value)
  return visit
}
