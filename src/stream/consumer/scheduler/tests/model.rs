//! A server for consumers that have no rules, in which every unfinished entry is either held or waiting.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::scenario::CLAIM_AFTER;
use super::world::Server;
use crate::packed::Packer;
use crate::stream::consumer::step::{GroupStep, Reply, Step};
use crate::stream::port::{
    Applied, Claim, Claimed, History, Joined, Lease, LeaseState, Member, News, Position, QueueStatus,
    Recovered, Renewed, Settled, Settlement, Taken, Verdict, Want,
};
use crate::stream::{Entry, EntryId, Fields};

#[derive(Default)]
pub struct Model {
    logs: BTreeMap<usize, Log>,
}

/// An entry's id is its place, counted from 1.
#[derive(Default)]
struct Log {
    entries: Vec<Fields>,
    read: u64,
    signals: u64,
    unfinished: BTreeMap<u64, (Place, History)>,
}

enum Place {
    /// With no token, it is in the pending list.
    Held { consumer: usize, token: Option<Arc<str>>, renewed_at: Duration },
    /// Due at zero, it is urgent.
    Waiting { due_at: Duration },
}

fn id(ms: u64) -> EntryId {
    EntryId { ms, sequence: 0 }
}

impl Server for Model {
    fn join(&mut self, _: Member, _: usize, now: Duration) -> u64 {
        now.as_millis() as u64
    }

    fn add(&mut self, stream: usize, fields: Fields, _: Option<Duration>, _: Duration) {
        self.logs.entry(stream).or_default().entries.push(fields);
    }

    fn set_paused(&mut self, _: usize, _: bool, _: Duration) {
        unreachable!("a scenario with pauses needs the real scripts");
    }

    fn perform(&mut self, consumer: usize, step: &Step, now: Duration) -> Reply {
        match step {
            Step::Group(stream, step) => self.logs.entry(*stream).or_default().perform(consumer, step, now),
            Step::Read { streams, count, .. } => {
                let read = |stream: &usize| {
                    let entries = self.logs.get_mut(stream)?.read(consumer, *count, now);
                    (!entries.is_empty()).then(|| (*stream, entries, Packer::default()))
                };
                Reply::Entries(streams.iter().filter_map(read).collect())
            }
            Step::Watch { streams, .. } => {
                let news = |(stream, position): &(usize, Position)| {
                    let log = self.logs.get(stream)?;
                    let has_entry = position.entry.is_some_and(|last| last.ms < log.entries.len() as u64);
                    let news = has_entry
                        .then_some(News::Entry)
                        .or((position.signal.ms < log.signals).then_some(News::Signal));
                    Some((*stream, news?))
                };
                Reply::News(streams.iter().filter_map(news).collect())
            }
        }
    }

    fn is_finished(&mut self, _: Duration) -> bool {
        self.logs.values().all(|log| log.unfinished.is_empty())
    }
}

impl Log {
    fn perform(&mut self, consumer: usize, step: &GroupStep, now: Duration) -> Reply {
        match step {
            GroupStep::Join => Reply::Joined(Joined {
                created_group: false,
                has_namesake: false,
                is_ordered: false,
                at: now.as_millis() as u64,
            }),
            GroupStep::Recover(recovery) => {
                let by = Duration::from_millis(recovery.renewed_by);
                let count = self.reclaim(|holder, renewed_at| holder == consumer && renewed_at <= by);
                Reply::Recovered(Recovered { count, has_undecided: false })
            }
            GroupStep::Poll(poll) => {
                let position = poll
                    .wants_position
                    .then(|| Position { entry: Some(id(self.read)), signal: id(self.signals) });
                Reply::QueueStatus(QueueStatus { position, ..self.status(now) })
            }
            GroupStep::Claim(claim) => Reply::Claimed(self.claim(consumer, claim, now), Packer::default()),
            GroupStep::Renew(leases) => {
                let renew = |lease| match self.held(consumer, lease) {
                    Some((Place::Held { renewed_at, .. }, _)) => {
                        *renewed_at = now;
                        LeaseState::Pending
                    }
                    _ => LeaseState::Lost,
                };
                Reply::Renewed(Renewed { states: leases.iter().map(renew).collect(), has_peers: true })
            }
            GroupStep::Acknowledge { ids, .. } => {
                for id in ids.iter() {
                    if let Some((Place::Held { token: None, .. }, _)) = self.unfinished.get(&id.ms) {
                        self.unfinished.remove(&id.ms);
                    }
                }
                Reply::Done
            }
            GroupStep::Settle(batch) => {
                let applied = batch.iter().map(|settlement| self.settle(consumer, settlement, now)).collect();
                Reply::Settled(Settled { applied, has_freed: false })
            }
            GroupStep::Leave => {
                self.signals += 1;
                Reply::Done
            }
            _ => Reply::Done,
        }
    }

    fn entry(&self, place: u64) -> Entry {
        Entry { id: id(place), fields: self.entries[place as usize - 1].clone() }
    }

    fn read(&mut self, consumer: usize, count: usize, now: Duration) -> Vec<Entry> {
        let places = self.read + 1..=(self.read + count as u64).min(self.entries.len() as u64);
        for place in places.clone() {
            self.unfinished
                .insert(place, (Place::Held { consumer, token: None, renewed_at: now }, History::default()));
            self.read = place;
        }
        places.map(|place| self.entry(place)).collect()
    }

    fn held(&mut self, holder: usize, lease: &Lease) -> Option<&mut (Place, History)> {
        self.unfinished.get_mut(&lease.id.ms).filter(|(place, _)| {
            matches!(place, Place::Held { consumer, token, .. }
                if *consumer == holder && token.as_ref().is_none_or(|token| *token == lease.token))
        })
    }

    fn reclaim(&mut self, is_left: impl Fn(usize, Duration) -> bool) -> u64 {
        let places = self.unfinished.values_mut().map(|(place, _)| place);
        let left = places.filter(|place| matches!(place, Place::Held { consumer, renewed_at, .. } if is_left(*consumer, *renewed_at)));
        left.map(|place| *place = Place::Waiting { due_at: Duration::ZERO }).count() as u64
    }

    fn waiting(&self) -> impl Iterator<Item = (Duration, u64)> {
        self.unfinished.iter().filter_map(|(id, (place, _))| match place {
            Place::Waiting { due_at } => Some((*due_at, *id)),
            Place::Held { .. } => None,
        })
    }

    fn status(&self, now: Duration) -> QueueStatus {
        let first = self.waiting().min().map(|(due_at, _)| due_at);
        let renewals = self.unfinished.values().filter_map(|(place, _)| match place {
            Place::Held { renewed_at, .. } => Some(*renewed_at),
            Place::Waiting { .. } => None,
        });
        let oldest = renewals.min();
        QueueStatus {
            next_due: first.map(|due_at| due_at.saturating_sub(now)),
            is_urgent: first == Some(Duration::ZERO),
            has_expired: oldest.is_some_and(|at| at + CLAIM_AFTER <= now),
            has_leases: oldest.is_some(),
            ..QueueStatus::default()
        }
    }

    fn claim(&mut self, consumer: usize, claim: &Claim, now: Duration) -> Claimed {
        self.reclaim(|_, renewed_at| claim.reclaim_after.is_some_and(|after| renewed_at + after <= now));
        let Want::Due { count, bytes, .. } = claim.want else { return Claimed::default() };
        let mut due: Vec<_> = self.waiting().filter(|(due_at, _)| *due_at <= now).collect();
        due.sort();
        let (mut entries, mut size) = (Vec::new(), 0);
        for (_, place) in due.into_iter().take(count) {
            if size <= bytes {
                let (entry, state) = (self.entry(place), self.unfinished.get_mut(&place).unwrap());
                state.0 = Place::Held { consumer, token: Some(claim.token.clone()), renewed_at: now };
                size += entry.size();
                entries.push(Taken { history: Some(Box::new(state.1.clone())), ..entry.into() });
            }
        }
        Claimed { entries, status: self.status(now), ..Claimed::default() }
    }

    fn settle(
        &mut self,
        consumer: usize,
        Settlement { lease, verdict }: &Settlement,
        now: Duration,
    ) -> Applied {
        let Some(state) = self.held(consumer, lease) else { return Applied::No };
        match verdict {
            Verdict::Retry { after, history, .. } => {
                *state = (Place::Waiting { due_at: now + *after }, history.clone())
            }
            Verdict::HandBack => {
                state.0 = Place::Waiting { due_at: Duration::ZERO };
                self.signals += 1;
            }
            _ => drop(self.unfinished.remove(&lease.id.ms)),
        }
        Applied::Yes
    }
}
