//! Keeps one stream's leases alive.
//!
//! A round takes the leases that are old enough to need it, and sends them in batches of neighbouring ids. Those are
//! the leases of what is running or unstarted, and of outcomes that the back end has been slow to take. Without the
//! latter, an entry that is finished could run again.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::steps::Steps;
use crate::stream::consumer::notice::Notice;
use crate::stream::consumer::scheduler::backoff::Kind;
use crate::stream::consumer::scheduler::context::Context;
use crate::stream::consumer::step::{GroupStep, StreamId};
use crate::stream::port::{Lease, LeaseState, Renewed};

/// Keeps each script short.
pub const MAX_RENEWAL: usize = 1000;
const MAX_IN_FLIGHT: usize = 4;

#[derive(Default)]
pub struct Renewals {
    /// What this round has yet to send.
    unsent: VecDeque<Lease>,
    /// Some lease of this round has been held for long enough to be recalled.
    has_stale: bool,
}

impl Renewals {
    /// Whether no renewal is waiting, in flight or failing.
    pub fn is_done(&self, steps: &Steps) -> bool {
        !self.is_under_way(steps) && !steps[Kind::Renew].is_failing()
    }

    /// True if that begins a round. One that is under way goes on instead, or its last leases would never be reached.
    pub fn offer(&mut self, leases: Vec<Lease>, steps: &mut Steps, cx: &mut Context) -> bool {
        let begins = !self.is_under_way(steps) && (!leases.is_empty() || steps[Kind::Renew].is_failing());
        if begins {
            self.begin_round(leases, steps, cx);
        }
        begins
    }

    pub fn begin_round(&mut self, mut leases: Vec<Lease>, steps: &mut Steps, cx: &mut Context) {
        if leases.is_empty() {
            steps.forgive(Kind::Renew, cx);
        }
        leases.sort_unstable_by_key(|lease| lease.id);
        self.unsent = leases.into();
    }

    /// After a failure, the next round starts afresh.
    pub fn abandon_round(&mut self) {
        self.unsent.clear();
    }

    pub fn plan(&mut self, steps: &mut Steps, cx: &mut Context) {
        while !self.unsent.is_empty() && steps[Kind::Renew].in_flight() < MAX_IN_FLIGHT {
            let count = steps[Kind::Renew].share_of(MAX_RENEWAL).min(self.unsent.len());
            steps.start(GroupStep::Renew(self.unsent.drain(..count).collect()), cx);
        }
    }

    pub fn note_stale(&mut self) {
        self.has_stale = true;
    }

    pub fn take_stale(&mut self) -> bool {
        std::mem::take(&mut self.has_stale)
    }

    fn is_under_way(&self, steps: &Steps) -> bool {
        !self.unsent.is_empty() || !steps[Kind::Renew].is_idle()
    }
}

/// Voids the deliveries whose leases a renewal has found lost, and tells JavaScript.
pub fn revoke_lost(stream: StreamId, leases: &[Lease], renewed: &Renewed, cx: &mut Context) {
    let lost = leases.iter().zip(&renewed.states).filter(|(_, state)| **state == LeaseState::Lost);
    let lost: HashSet<_> = lost.map(|(lease, _)| (lease.id, &*lease.token)).collect();
    if lost.is_empty() {
        return;
    }
    let in_flight = &mut cx.window.in_flight;
    let tickets =
        in_flight.void(|held| held.stream == stream && lost.contains(&(held.entry.id, &*held.token)), cx.now);
    if !tickets.is_empty() {
        cx.tell(Notice::Revoked { tickets });
    }
}
