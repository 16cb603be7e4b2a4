//! Stands for a consumer's JavaScript: it queues deliveries, starts them in free slots, and reports how they end.

use std::collections::{BTreeSet, VecDeque};

use super::scenario::{PAUSE_TIME, RETRY_TIME, Setback};
use crate::duration::millis;
use crate::stream::EntryId;
use crate::stream::consumer::notice::{
    BROKEN_PREFETCH, FailedAttempt, Later, NO_PREFETCH, Notice, PrefetchId, Report, Ticket,
};

#[derive(Clone)]
pub struct Delivery {
    pub ticket: Ticket,
    pub id: EntryId,
    pub job: usize,
    pub stream: usize,
    pub prefetch: PrefetchId,
}

/// What one handler is given: an entry, or a batch.
pub type Call = Vec<Delivery>;

#[derive(Default)]
pub struct Handlers {
    queue: VecDeque<Call>,
    pub running: Vec<Call>,
    broken: BTreeSet<PrefetchId>,
    /// The streams that a handler has paused, each with the ticket whose verdict is awaited.
    pausing: Vec<(Ticket, usize)>,
    pub is_closing: bool,
    pub report: Report,
}

impl Handlers {
    /// `deliveries` are those that the notice brings.
    pub fn hear(&mut self, notice: &Notice, deliveries: Vec<Delivery>) {
        match notice {
            Notice::Batch { .. } => self.queue.push_back(deliveries),
            Notice::Entries { .. } => {
                self.queue.extend(deliveries.into_iter().map(|delivery| vec![delivery]))
            }
            Notice::PrefetchesBroken { prefetches } => {
                self.broken.retain(|prefetch| !prefetches.contains(prefetch))
            }
            Notice::Settled { verdicts } => {
                self.pausing.retain(|(own, _)| verdicts.iter().all(|(ticket, _)| own != ticket))
            }
            Notice::Recall { .. } => self.hand_back(|_| true),
            Notice::HandBack { stream } => self.hand_back(|delivery| delivery.stream.to_string() == *stream),
            Notice::Revoked { tickets } => self.hand_back(|delivery| tickets.contains(&delivery.ticket)),
            Notice::Abort => {
                let aborted: Vec<_> = self.running.drain(..).flatten().collect();
                self.report.unstarted.extend(aborted.iter().map(|delivery| delivery.ticket));
            }
            _ => {}
        }
    }

    /// Reports how each delivery of a call has ended.
    pub fn end(&mut self, call: &Call, setbacks: Vec<Option<Setback>>) {
        for (delivery, setback) in call.iter().zip(setbacks) {
            let ticket = delivery.ticket;
            let later = match setback {
                None => {
                    self.report.done.push(ticket);
                    continue;
                }
                Some(Setback::Fails | Setback::Throws) => None,
                Some(Setback::Later) => Some(Later { after: millis(RETRY_TIME), pauses_group: false }),
                Some(Setback::Pauses) => {
                    self.pausing.push((ticket, delivery.stream));
                    Some(Later { after: millis(PAUSE_TIME), pauses_group: true })
                }
            };
            self.break_prefetch(delivery);
            let is_shared = setback == Some(Setback::Throws) && call.len() > 1;
            self.report.failed.push(FailedAttempt { ticket, later, is_shared, ..FailedAttempt::default() });
        }
    }

    /// Nothing more of its prefetch may start.
    fn break_prefetch(&mut self, delivery: &Delivery) {
        self.broken.extend((delivery.prefetch > BROKEN_PREFETCH).then_some(delivery.prefetch));
        self.hand_back(|other| other.prefetch == delivery.prefetch && other.prefetch != NO_PREFETCH);
    }

    /// Hands back what may not start, and gives the calls that now do.
    pub fn fill(&mut self, slots: usize, fresh: usize) -> Vec<Call> {
        if self.is_closing || !self.pausing.is_empty() || fresh > 0 {
            let (is_closing, pausing) = (self.is_closing, self.pausing.clone());
            let newest = self.queue.iter().rev().take(fresh).map(|call| &call[0]);
            let late: Vec<_> = newest
                .filter(|new| new.prefetch == BROKEN_PREFETCH || self.broken.contains(&new.prefetch))
                .map(|new| new.ticket)
                .collect();
            self.hand_back(|delivery| {
                is_closing
                    || late.contains(&delivery.ticket)
                    || pausing.iter().any(|(_, stream)| *stream == delivery.stream)
            });
        }
        let mut started = Vec::new();
        while self.running.len() < slots {
            let is_free = |call: &Call| {
                call[0].prefetch == NO_PREFETCH
                    || self.running.iter().all(|other| other[0].prefetch != call[0].prefetch)
            };
            let Some(call) = self.queue.iter().position(is_free).and_then(|at| self.queue.remove(at)) else {
                break;
            };
            self.report.started.extend(call.iter().map(|delivery| delivery.ticket));
            self.running.push(call.clone());
            started.push(call);
        }
        started
    }

    /// What is behind one of them in a prefetch goes too.
    pub fn hand_back(&mut self, matches: impl Fn(&Delivery) -> bool) {
        let mut cut = BTreeSet::new();
        self.queue.retain(|call| {
            let goes = cut.contains(&call[0].prefetch) || call.iter().any(&matches);
            if goes {
                cut.extend((call[0].prefetch > BROKEN_PREFETCH).then_some(call[0].prefetch));
                self.report.unstarted.extend(call.iter().map(|delivery| delivery.ticket));
            }
            !goes
        });
        self.broken.append(&mut cut);
    }
}
