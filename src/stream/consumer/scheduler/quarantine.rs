//! A poison entry is one that may be killing its consumers. It is run with nothing beside it, so that it takes no
//! other entry with it to the dead letters. Each phase of that holds other work back only briefly.

use std::time::Duration;

use super::in_flight::InFlight;
use super::timers::{Timer, Timers};
use crate::stream::consumer::notice::Ticket;
use crate::stream::consumer::step::StreamId;

/// The longest that either phase holds other work back.
const MAX_HOLD: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Quarantine(Phase);

#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    None,
    /// Nothing else is taken, and what is in flight gets time to finish.
    Clearing(StreamId),
    /// `next` is a stream that is known to have another poison entry.
    Running { ticket: Ticket, next: Option<StreamId> },
}

/// What a quarantine lets a stream claim.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    Anything,
    PoisonEntry,
    Nothing,
}

impl Quarantine {
    /// The stream whose poison entry is to be claimed next.
    pub fn awaited_stream(&self) -> Option<StreamId> {
        if let Phase::Clearing(stream) = self.0 { Some(stream) } else { None }
    }

    pub fn is_running_alone(&self, timers: &Timers, now: Duration) -> bool {
        matches!(self.0, Phase::Running { .. }) && timers.is_running(Timer::Quarantine, now)
    }

    /// The stream has a poison entry.
    pub fn request(&mut self, stream: StreamId, timers: &mut Timers, now: Duration) {
        match &mut self.0 {
            Phase::None => {
                self.0 = Phase::Clearing(stream);
                timers.set(Timer::Quarantine, now + MAX_HOLD);
            }
            Phase::Running { next, .. } => *next = Some(stream),
            Phase::Clearing(_) => {}
        }
    }

    /// The stream can give nothing for now.
    pub fn withdraw(&mut self, stream: StreamId) {
        if self.awaited_stream() == Some(stream) {
            self.0 = Phase::None;
        }
    }

    /// The claim of a poison entry has ended, with its ticket if it got one.
    pub fn on_claimed(&mut self, ticket: Option<Ticket>, timers: &mut Timers, now: Duration) {
        self.0 = ticket.map_or(Phase::None, |ticket| Phase::Running { ticket, next: None });
        timers.set(Timer::Quarantine, now + MAX_HOLD);
    }

    /// To be called after a report. Gives the stream that is next, if the poison entry has finished.
    pub fn end_if_finished(&mut self, in_flight: &InFlight) -> Option<StreamId> {
        let Phase::Running { ticket, next } = self.0 else { return None };
        if in_flight.get(ticket).is_some() {
            return None;
        }
        self.0 = Phase::None;
        next
    }
}
