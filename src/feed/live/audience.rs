//! The subscribers that the shared reader serves, indexed so that an event costs only as much as it concerns.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use tokio_util::sync::CancellationToken;

use super::change::{Change, interest};
use super::round::{Arrival, Key, Round};
use super::subscriber::Subscriber;
use crate::error::{Code, Error};
use crate::feed::events::Position;
use crate::feed::refusal;
use crate::stream::EntryId;

/// How many events are remembered, so that a subscriber who is a moment behind a busy reader can still join it.
const RECENT: usize = 512;

/// How the shared reader starts its next round.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// There may be more events already.
    Read,
    Wait,
    /// It lets some events gather before it waits.
    Pause,
}

pub struct Audience {
    /// How far the shared reader has come.
    pub position: Position,
    pub pace: Pace,
    /// Ends the reader's wait when the last member has left.
    pub disbanded: CancellationToken,
    members: HashMap<Key, Subscriber>,
    by_user: Index,
    by_interest: Index,
    /// All the events after `recent_from`.
    recent: VecDeque<(EntryId, Change)>,
    recent_from: EntryId,
}

impl Audience {
    pub fn new(position: Position) -> Self {
        Self {
            position,
            pace: Pace::Read,
            disbanded: CancellationToken::new(),
            members: HashMap::default(),
            by_user: Index::default(),
            by_interest: Index::default(),
            recent: VecDeque::new(),
            recent_from: position.id,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn is_in_reach_of(&self, subscriber: &Subscriber) -> bool {
        let own = subscriber.position.id;
        own >= self.recent_from && own.max(self.position.id) >= subscriber.joined_at
    }

    /// Takes in a subscriber who is in reach, and gives the posts that the reader has passed meanwhile.
    pub fn admit(&mut self, key: Key, mut subscriber: Subscriber) -> Round {
        let missed = subscriber.replay(key, &self.recent);
        if !missed.failures.is_empty() {
            return missed;
        }
        self.by_user.add(&subscriber.user, key);
        subscriber.interests = subscriber.interests.iter().map(|id| self.by_interest.add(id, key)).collect();
        self.members.insert(key, subscriber);
        missed
    }

    pub fn remove(&mut self, key: Key) -> Option<Subscriber> {
        let mut subscriber = self.members.remove(&key)?;
        self.by_user.remove(&subscriber.user, key);
        for interest in &subscriber.interests {
            self.by_interest.remove(interest, key);
        }
        subscriber.position = subscriber.position.max(self.position);
        subscriber.is_current = false;
        Some(subscriber)
    }

    pub fn advance(&mut self, events: Vec<(EntryId, Change)>, position: Position, is_last: bool) -> Round {
        let mut round = Round::default();
        for (id, change) in events {
            self.apply(id, &change, &mut round);
            self.recent.push_back((id, change));
        }
        let excess = self.recent.len().saturating_sub(RECENT);
        self.recent_from = self.recent.drain(..excess).next_back().map_or(self.recent_from, |(id, _)| id);
        self.position = position;
        self.pace = match (is_last, round.has_posts()) {
            (false, _) => Pace::Read,
            (true, true) => Pace::Wait,
            (true, false) => Pace::Pause,
        };
        round
    }

    /// Drops the members that a failed read concerns. Those who are ahead of a lost position go on from theirs.
    pub fn fail(&mut self, error: Error) -> Round {
        let is_spared =
            |member: &Subscriber| error.code == Code::PositionLost && member.position.id > self.position.id;
        let keys: Vec<Key> =
            self.members.iter().filter(|(_, member)| !is_spared(member)).map(|(key, _)| *key).collect();
        for key in &keys {
            self.remove(*key);
        }
        self.position = self.members.values().map(|member| member.position).min().unwrap_or(self.position);
        self.pace = Pace::Read;
        self.recent.clear();
        self.recent_from = self.position.id;
        Round { arrivals: Vec::new(), failures: vec![(error, keys)] }
    }

    fn apply(&mut self, id: EntryId, change: &Change, round: &mut Round) {
        // A member can be ahead of the reader, and has then dealt with this event already.
        let concerned = |index: &Index, name: &str| -> Vec<Key> {
            let is_due = |key: &Key| self.members.get(key).is_some_and(|member| member.position.id < id);
            index.get(name).filter(is_due).collect()
        };
        match change {
            Change::News { news, interests, .. } => {
                let mut keys: Vec<Key> =
                    interests.iter().flat_map(|one| concerned(&self.by_interest, one)).collect();
                keys.sort_unstable();
                keys.dedup();
                round.arrivals.extend((!keys.is_empty()).then(|| (Arrival::new(id, news), keys)));
            }
            Change::Follow { follower: user, .. } | Change::Interest { user, .. } => {
                for key in concerned(&self.by_user, user) {
                    self.shift(key, change);
                }
            }
            Change::UserDeleted { user } => {
                let followers =
                    [concerned(&self.by_interest, user), concerned(&self.by_interest, &interest::user(user))];
                let own = concerned(&self.by_user, user);
                for key in followers.concat() {
                    self.shift(key, change);
                }
                for key in &own {
                    self.remove(*key);
                }
                round.failures.extend((!own.is_empty()).then(|| (refusal::user_not_found(user), own)));
            }
        }
    }

    fn shift(&mut self, key: Key, change: &Change) {
        let Some(member) = self.members.get_mut(&key) else { return };
        match member.shift(change) {
            Some((interest, true)) => _ = member.interests.insert(self.by_interest.add(&interest, key)),
            Some((interest, false)) => {
                member.interests.remove(&*interest);
                self.by_interest.remove(&interest, key);
            }
            None => {}
        }
    }
}

impl Drop for Audience {
    fn drop(&mut self) {
        self.disbanded.cancel();
    }
}

/// Members by a user's id, or by an interest.
#[derive(Default)]
struct Index(HashMap<Arc<str>, HashSet<Key>>);

impl Index {
    /// Gives the index's own copy of `id`, so that all of a user's followers share one.
    fn add(&mut self, id: &str, key: Key) -> Arc<str> {
        let id = self.0.get_key_value(id).map_or_else(|| id.into(), |(known, _)| known.clone());
        self.0.entry(id.clone()).or_default().insert(key);
        id
    }

    fn remove(&mut self, id: &str, key: Key) {
        if self.0.get_mut(id).is_some_and(|keys| keys.remove(&key) && keys.is_empty()) {
            self.0.remove(id);
        }
    }

    fn get(&self, id: &str) -> impl Iterator<Item = Key> {
        self.0.get(id).into_iter().flatten().copied()
    }
}
