import type { Due, Hub } from '../feed/hub.js'
import type { LiveItem } from './notifications.js'

/** Gives the function that turns news into one viewer's live items, each when its turn comes. */
export function liveItems(hub: Hub, viewer: string, countUnread: () => Promise<number>) {
  /** The last count, and how many rounds had been read before it. It answers all the news of those. */
  let badge = { rounds: 0, unread: 0 }

  return async (due: Due): Promise<LiveItem | null> => {
    const { eventId, news } = due
    if (news.kind === 'reset') return { eventId, type: 'reset' }
    if (news.kind !== 'notification') {
      const item = await hub.judge(due, viewer)
      return item && ({ eventId, ...item } as LiveItem)
    }
    if (due.round > badge.rounds) {
      const { rounds } = hub
      badge = { rounds, unread: (await hub.persist(countUnread)) ?? 0 }
    }
    return { eventId, type: 'notification', unread: badge.unread }
  }
}
