// The notifications of viewer-model.mjs.

/** A group that goes does not come back unread. */
function takeOut(group, actor) {
  group.actors.delete(actor)
  group.isUnread &&= group.actors.size > 0
}

export class InboxModel {
  #world
  /** Each has an `owner`, a `type`, the `subject` by which it groups, its `actors`, and in order all who have ever `alerted`. */
  #groups = []
  /** Counts the alerts so far, and is what `markRead` takes as `upTo`. */
  alerts = 0

  constructor(world) {
    this.#world = world
  }

  notify(owner, actor, type, subject, at) {
    if (owner === actor || owner.mutes.has(actor) || this.#world.areApart(owner, actor)) return
    if (owner.silenced?.has(type) || (subject.shown && !this.#world.sees(owner, subject))) return
    if (type === 'follow_accepted') this.forget(owner, type, subject)
    const alike = this.#of(owner).filter((each) => each.type === type)
    // To follow again is to do the same again, on whichever day.
    let group = type === 'follow' && alike.find(({ alerted }) => alerted.has(actor))
    // The application's own stand alone.
    group ||= type !== 'rsvp' && alike.find((each) => each.subject === subject)
    if (!group) {
      group = { owner, type, subject, actors: new Set(), alerted: new Set() }
      this.#groups.push(group)
    }
    group.actors.add(actor)
    if (group.alerted.has(actor)) return
    group.alerted.add(actor)
    Object.assign(group, { at, alert: ++this.alerts, isUnread: true })
  }

  /** Without a `subject`, from all groups of the type. */
  withdraw(owner, actor, type, subject) {
    for (const group of this.#of(owner)) {
      if (group.type === type && (!subject || group.subject === subject)) takeOut(group, actor)
    }
  }

  /** Unlike a group that has been emptied, this one is news when it comes again. */
  forget(owner, type, subject) {
    this.#groups = this.#groups.filter((each) => each.owner !== owner || each.type !== type || each.subject !== subject)
  }

  withdrawAll(owner, actor) {
    for (const group of this.#of(owner)) takeOut(group, actor)
  }

  markRead(owner, upTo = Infinity) {
    for (const group of this.#of(owner)) if (group.alert <= upTo) group.isUnread = false
  }

  list(owner) {
    const isShown = ({ actors, subject }) =>
      [...actors].some((user) => !user.isSuspended) && (!subject.shown || this.#world.sees(owner, subject))
    return this.#of(owner)
      .filter(isShown)
      .sort((a, b) => b.alert - a.alert)
      .map(({ type, subject, actors, alerted, at, isUnread }) => {
        const shown = [...alerted].filter((user) => actors.has(user) && !user.isSuspended).reverse()
        const held = type === 'reaction' ? subject.reactions.filter(({ user }) => shown.includes(user)) : []
        return {
          type,
          ...(subject.shown && { post: { ...this.#world.show(owner, subject), author: subject.author.profile } }),
          actors: shown.slice(0, 3).map((user) => user.profile),
          actorCount: actors.size,
          ...(type === 'reaction' && { kinds: [...new Set(held.map(({ kind }) => kind))].sort() }),
          at,
          isUnread,
        }
      })
  }

  #of(owner) {
    return this.#groups.filter((group) => group.owner === owner)
  }
}
