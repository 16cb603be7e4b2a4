//! What waits on the server to be claimed: due retries, replays, what other consumers let go and, where the group has
//! rules, new entries. Polls tell of it, and so does the reply to each claim.

use std::time::Duration;

use super::steps::Steps;
use crate::stream::consumer::notice::Notice;
use crate::stream::consumer::scheduler::backoff::Kind;
use crate::stream::consumer::scheduler::context::Context;
use crate::stream::consumer::scheduler::in_flight::Load;
use crate::stream::consumer::scheduler::timers::StreamTimer;
use crate::stream::consumer::step::GroupStep;
use crate::stream::port::{Claim, Claimed, QueueStatus};

/// Keeps each script short.
pub const MAX_CLAIM: usize = 512;

#[derive(Default)]
pub struct Claims {
    /// The next entry was recovered, handed back or stalled, so it goes before any new one.
    is_urgent: bool,
    /// Some member's lease has expired.
    has_expired: bool,
    /// The next entry has just stalled, and such entries are not read ahead.
    needs_free_slot: bool,
    /// The load that the claim in flight is expected to bring.
    reserved: Load,
}

impl Claims {
    pub fn is_urgent(&self) -> bool {
        self.is_urgent
    }

    pub fn has_expired(&self) -> bool {
        self.has_expired
    }

    pub fn needs_free_slot(&self) -> bool {
        self.needs_free_slot
    }

    pub fn expects_entries(&self) -> bool {
        self.reserved > 0
    }

    pub fn is_due(&self, steps: &Steps, now: Duration) -> bool {
        steps.is_due(Kind::Claim, StreamTimer::Claim, now)
    }

    /// Something can be claimed after `wait`.
    pub fn expect(&self, wait: Duration, steps: &mut Steps, now: Duration) {
        steps.timers.set_by(StreamTimer::Claim, now.saturating_add(wait));
    }

    pub fn take_status(&mut self, status: &QueueStatus, steps: &mut Steps, now: Duration) {
        status.next_due.into_iter().for_each(|wait| self.expect(wait, steps, now));
        self.is_urgent |= status.is_urgent;
        self.has_expired |= status.has_expired;
    }

    /// The reply says what is due after this claim, and whatever is learnt meanwhile adds to that.
    pub fn start(&mut self, claim: Claim, load: Load, steps: &mut Steps, cx: &mut Context) {
        let reclaims = claim.reclaim_after.is_some();
        *self = Self {
            is_urgent: self.is_urgent || reclaims,
            has_expired: self.has_expired && !reclaims,
            needs_free_slot: false,
            reserved: load,
        };
        cx.window.reserved.for_claims += load;
        // If another member gets the entry instead, that one may die with it.
        cx.note_activity();
        steps.timers.stop(StreamTimer::Claim);
        steps.start(GroupStep::Claim(claim), cx);
    }

    pub fn release_room(&mut self, cx: &mut Context) {
        cx.window.reserved.for_claims -= std::mem::take(&mut self.reserved);
    }

    pub fn on_claimed(&mut self, claimed: &Claimed, stream: &str, cx: &mut Context) {
        self.release_room(cx);
        (self.is_urgent, self.needs_free_slot) = (false, claimed.needs_free_slot);
        for id in &claimed.lost {
            cx.tell(Notice::EntryLost { stream: stream.into(), id: id.to_string() });
        }
        let settings = cx.settings.clone();
        let order = claimed.lacks_order_key.as_ref().map(|key| ("orderBy", key));
        let rate = settings.rules.as_ref().and_then(|rules| rules.rate.as_ref()?.by.as_ref());
        let rate = rate.filter(|_| claimed.lacks_rate_key);
        for (option, path) in order.into_iter().chain(rate.map(|by| ("rateLimit", by))) {
            cx.tell(Notice::KeyMissing { stream: stream.into(), option, path: path.clone() });
        }
    }
}
