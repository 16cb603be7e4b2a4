//! An entry that may be killing its consumers is run with nothing beside it, so that it takes no other entry with it
//! to the dead letters. Each phase of such a trial holds other work back only briefly.

use std::time::Duration;

use super::Scheduler;
use crate::stream::consumer::notice::Ticket;
use crate::stream::consumer::step::StreamId;
use crate::stream::port::Want;

/// The longest that either phase holds other work back.
const QUIET: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub enum Quarantine {
    None,
    /// Nothing else is taken, and what is in hand gets time to finish.
    Clearing {
        stream: StreamId,
        until: Duration,
    },
    /// `next` is a stream that is known to have another suspect.
    Running {
        ticket: Ticket,
        until: Duration,
        next: Option<StreamId>,
    },
}

impl Quarantine {
    pub fn awaits(self, from: StreamId) -> bool {
        matches!(self, Self::Clearing { stream, .. } if stream == from)
    }
}

impl Scheduler {
    pub(super) fn note_poison(&mut self, stream: StreamId, has_poison: bool) {
        if !has_poison {
            return;
        }
        self.streams[stream].wake(self.now);
        self.awake.insert(stream);
        match &mut self.quarantine {
            Quarantine::None if self.streams[stream].is_open() => {
                self.quarantine = Quarantine::Clearing { stream, until: self.now + QUIET };
            }
            Quarantine::Running { next, .. } => *next = Some(stream),
            _ => {}
        }
    }

    /// The claim of a suspect has ended, with its ticket if it got one.
    pub(super) fn open_quarantine(&mut self, ticket: Option<Ticket>) {
        let until = self.now + QUIET;
        self.quarantine =
            ticket.map_or(Quarantine::None, |ticket| Quarantine::Running { ticket, until, next: None });
    }

    /// To be called when deliveries have left the ledger.
    pub(super) fn close_quarantine(&mut self) {
        if let Quarantine::Running { ticket, next, .. } = self.quarantine
            && !self.in_flight.contains(ticket)
        {
            self.quarantine = Quarantine::None;
            next.into_iter().for_each(|stream| self.note_poison(stream, true));
        }
    }

    /// Whether a trial holds other work back now.
    pub(super) fn is_quiet(&self) -> bool {
        match self.quarantine {
            Quarantine::None => false,
            Quarantine::Clearing { stream, .. } => self.may_take_from(stream),
            Quarantine::Running { until, .. } => !self.alarm.has_reached(until),
        }
    }

    /// What to claim from a stream now, if anything.
    pub(super) fn want(&self, from: StreamId) -> Option<Want> {
        match self.quarantine {
            Quarantine::Clearing { stream, until } if stream == from => {
                let is_clear = self.in_flight.is_empty()
                    && self.promised.to_reads + self.promised.to_claims == 0
                    && self.streams.iter().all(|stream| stream.outbox.len() == 0);
                (is_clear || (self.alarm.has_reached(until) && self.has_free_slot())).then_some(Want::Poison)
            }
            _ if self.is_quiet() => None,
            _ => self.want_due(from),
        }
    }
}
