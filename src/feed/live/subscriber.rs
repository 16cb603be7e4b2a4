//! One subscriber: what they want to hear of, and how far they have come.

use std::sync::Arc;

use foldhash::HashSet;

use super::change::{Change, interest};
use super::round::{Arrival, Key, Round};
use crate::feed::events::Position;
use crate::feed::refusal;
use crate::stream::EntryId;

pub struct Subscriber {
    pub user: Arc<str>,
    /// Whether it is a viewer's `live`, and not the store's `subscribe`.
    pub is_viewer: bool,
    pub interests: HashSet<Arc<str>>,
    /// `interests` was read after this entry, so the changes up to it are in there already.
    pub joined_at: EntryId,
    pub position: Position,
    /// Whether `position` was the end of the stream when it was set.
    pub is_current: bool,
}

impl Subscriber {
    pub fn interest_in(&self, followee: &str) -> String {
        if self.is_viewer { interest::user(followee) } else { followee.to_owned() }
    }

    /// The interest that an event gives this subscriber or takes away, and which of the two.
    pub fn shift(&self, change: &Change) -> Option<(String, bool)> {
        match change {
            Change::Follow { follower, followee, is_on } if **follower == *self.user => {
                Some((self.interest_in(followee), *is_on))
            }
            Change::Interest { user, interest, is_on } if self.is_viewer && **user == *self.user => {
                Some((interest.clone(), *is_on))
            }
            Change::UserDeleted { user } => Some((self.interest_in(user), false)),
            _ => None,
        }
    }

    /// Goes through events alone, up to the deletion of the user if that is among them.
    pub fn replay<'a>(&mut self, key: Key, events: impl IntoIterator<Item = &'a (EntryId, Change)>) -> Round {
        let (mut round, mut may_guess) = (Round::default(), self.is_viewer);
        for (id, change) in events.into_iter().filter(|(id, _)| *id > self.position.id) {
            match change {
                Change::News { news, interests, .. }
                    if interests.iter().any(|one| self.interests.contains(&**one)) =>
                {
                    round.arrivals.push((Arrival::new(*id, news), vec![key]));
                }
                // Nothing is left that tells whether this home had the deleted user or space.
                Change::News { news, is_deletion: true, .. } if may_guess && *id <= self.joined_at => {
                    round.arrivals.push((Arrival::new(*id, news), vec![key]));
                    may_guess = false;
                }
                _ if *id <= self.joined_at => {}
                Change::UserDeleted { user } if **user == *self.user => {
                    round.failures.push((refusal::user_not_found(user), vec![key]));
                    break;
                }
                _ => match self.shift(change) {
                    Some((interest, true)) => _ = self.interests.insert(interest.into()),
                    Some((interest, false)) => _ = self.interests.remove(&*interest),
                    None => {}
                },
            }
        }
        round
    }
}
