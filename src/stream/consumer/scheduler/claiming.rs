//! Fetches the entries that need another delivery: due retries, replays, and what other consumers let go.
//!
//! A *look* takes nothing, so it needs no room and is made whatever the consumer is doing. It shows that the member is
//! alive, and learns of what other processes have done: a pause, an entry that is due, a lease that has expired.
//! A *claim* follows when that entry is due and there is room for it. Each claim brings a fresh queue status too.

use std::time::Duration;

use super::Scheduler;
use super::backoff::Kind;
use super::closing::Stage;
use super::delivering::Origin;
use super::in_flight::{Load, SLOT};
use super::stream::{Attention, Due};
use crate::error::{Code, Error};
use crate::packed::Packer;
use crate::stream::consumer::notice::Notice;
use crate::stream::consumer::step::{GroupStep, StreamId};
use crate::stream::port::{Claim, Claimed, Poll, QueueStatus, Want};

/// Other processes' doings on a warm stream are noticed within this.
const WARM_POLL: Duration = Duration::from_millis(400);
/// Looks at cold streams are this far apart, on average, however many there are.
const COLD_POLL_SPACING: Duration = Duration::from_millis(20);
/// A consumer with no more streams than this keeps them all warm.
const FEW_STREAMS: usize = 16;
const COOLS_AFTER: Duration = Duration::from_secs(2);
/// A member with a longer `claimAfter` than ours still shows itself once a second.
const MIN_SILENCE: Duration = Duration::from_secs(3);

impl Scheduler {
    pub(super) fn plan_polling(&mut self, id: StreamId) {
        if self.stage != Stage::Running || !self.streams[id].is_open() {
            return;
        }
        self.plan_attention(id);
        let is_cold = self.streams[id].attention == Attention::Cold;
        let period =
            if is_cold { WARM_POLL.max(COLD_POLL_SPACING * self.streams.len() as u32) } else { WARM_POLL };
        let claim_after = self.settings.claim_after;

        let stream = &mut self.streams[id];
        if stream.is_ready(Kind::Poll) && stream.alarm.has_reached(stream.poll_at) {
            stream.poll_at = self.now + period;
            let absence = if is_cold { period } else { Duration::ZERO };
            self.start(id, GroupStep::Poll(Poll { claim_after, absence, wants_position: is_cold }));
        }
        let stream = &mut self.streams[id];
        let is_sweep_due =
            stream.backoffs[Kind::Sweep].failures > 0 || stream.alarm.has_reached(stream.sweep_at);
        if is_sweep_due && stream.is_ready(Kind::Sweep) {
            let silence = claim_after.max(MIN_SILENCE);
            stream.sweep_at = self.now + (silence / 3).max(if is_cold { 3 * period } else { period });
            self.start(id, GroupStep::Sweep(silence));
        }
    }

    pub(super) fn on_polled(&mut self, id: StreamId, status: &QueueStatus, asked_at: Duration) {
        let (claim_after, stream) = (self.settings.claim_after, &mut self.streams[id]);
        // Otherwise another was asked for while this one was on its way.
        if stream.poll_at > Duration::ZERO && stream.attention == Attention::Waking {
            stream.attention = Attention::Warm;
        }
        if status.has_leases {
            // No wake-up signal rings when their holder dies.
            stream.poll_at = stream.poll_at.min(self.now + WARM_POLL.max(claim_after / 4));
        }
        self.take_status(id, status, asked_at);
    }

    pub(super) fn on_poll_failed(&mut self, stream: StreamId, error: &Error) {
        self.has_progressed = true;
        self.streams[stream].poll_at = Duration::ZERO;
        if error.code == Code::ServerError {
            self.rejoin(stream);
        }
    }

    pub(super) fn plan_claim(&mut self, id: StreamId) {
        let stream = &self.streams[id];
        let reclaims = stream.due.has_expired && stream.is_renewed();
        let is_due = stream.due.at.is_some_and(|at| stream.alarm.has_reached(at));
        let is_wanted =
            reclaims || is_due || self.quarantine.awaits(id) || stream.backoffs[Kind::Claim].failures > 0;
        if !is_wanted || !stream.is_ready(Kind::Claim) || !self.may_take_from(id) {
            return;
        }
        let Some(want) = self.want(id) else { return };

        let stream = &mut self.streams[id];
        if let Want::Due { count, .. } = want {
            stream.promised_claim = count as Load * stream.weight;
            self.promised.to_claims += stream.promised_claim;
        }
        // The reply says what is due after it, and whatever is learnt meanwhile adds to that.
        let (is_urgent, has_expired) =
            (stream.due.is_urgent || reclaims, stream.due.has_expired && !reclaims);
        stream.due = Due { at: None, is_urgent, has_expired, needs_free_slot: false };
        self.first_served = id + 1;
        self.in_flight.prefetches.forget_broken(id, stream.outbox.oldest_settlement());
        let claim = Claim {
            token: self.new_token(),
            reclaim_after: reclaims.then_some(self.settings.claim_after),
            max_stalls: self.settings.policy.max_stalls,
            want,
            followers: self.follower_room(id),
            keeps_up: self.pace.keeps_up(self.now),
            first_read: self.pace.largest_read(),
            per_slot: (SLOT / self.streams[id].weight) as usize,
            in_slot: self.room_in_batch(id),
        };
        self.start(id, GroupStep::Claim(claim));
    }

    pub(super) fn on_claimed(
        &mut self,
        id: StreamId,
        claim: Claim,
        (claimed, packed): (Claimed, Packer),
        asked_at: Duration,
    ) {
        let stream = &mut self.streams[id];
        self.promised.to_claims -= std::mem::take(&mut stream.promised_claim);
        (stream.due.is_urgent, stream.due.needs_free_slot) = (false, claimed.needs_free_slot);
        self.tell_of_oddities(id, &claimed);
        self.note_pause(id, claimed.status.is_paused, asked_at);
        let origin = Origin { stream: id, token: claim.token, claimed_at: Some(claimed.at) };
        let first_ticket = self.deliver(origin, claimed.entries.into_iter(), packed);
        if claim.want == Want::Poison {
            self.open_quarantine(first_ticket);
        }
        self.take_status(id, &claimed.status, asked_at);
    }

    /// The step may have taken entries whose reply was lost.
    pub(super) fn on_claim_failed(&mut self, stream: StreamId) {
        self.has_progressed = true;
        self.promised.to_claims -= std::mem::take(&mut self.streams[stream].promised_claim);
        self.rejoin(stream);
    }

    /// Whether earlier entries of this stream await room, so that no stream's new entries may take it.
    pub(super) fn has_priority(&self, id: StreamId) -> bool {
        let stream = &self.streams[id];
        (stream.due.is_urgent || (stream.due.has_expired && stream.is_renewed()))
            && stream.backoffs[Kind::Claim].failures == 0
            && self.may_take_from(id)
    }

    pub(super) fn take_status(&mut self, id: StreamId, status: &QueueStatus, asked_at: Duration) {
        self.has_progressed = true;
        let stream = &mut self.streams[id];
        if let Some(wait) = status.next_due {
            stream.due.by(self.now + wait);
        }
        stream.partial.is_limited = status.holds_back;
        stream.due.is_urgent |= status.is_urgent;
        stream.due.has_expired |= status.has_expired;
        if status.position.is_some() || self.settings.rules.is_some() {
            stream.position = status.position;
        }
        self.note_pause(id, status.is_paused, asked_at);
        self.note_poison(id, status.has_poison);
    }

    fn tell_of_oddities(&mut self, id: StreamId, claimed: &Claimed) {
        let (name, settings) = (self.streams[id].name.clone(), self.settings.clone());
        for id in &claimed.lost {
            self.tell(Notice::EntryLost { stream: name.to_string(), id: id.to_string() });
        }
        let order = claimed.lacks_order_key.as_ref().map(|key| ("orderBy", key));
        let rate = settings.rules.as_ref().and_then(|rules| rules.rate.as_ref());
        let rate = rate.filter(|_| claimed.lacks_rate_key).and_then(|rate| rate.by.as_ref());
        for (option, path) in order.into_iter().chain(rate.map(|by| ("rateLimit", by))) {
            self.tell(Notice::KeyMissing { stream: name.to_string(), option, path: path.clone() });
        }
    }

    fn plan_attention(&mut self, id: StreamId) {
        let (is_one_of_few, stream) = (self.streams.len() <= FEW_STREAMS, &mut self.streams[id]);
        match stream.attention {
            Attention::Cold if is_one_of_few => stream.wake(self.now),
            Attention::Warm
                if !is_one_of_few
                    && (!stream.supply.has_backlog || stream.pause.is_on)
                    && !stream.is_taking()
                    && self.in_flight.count_from(id) == 0
                    && stream.alarm.has_reached(stream.supply.flowed_at + COOLS_AFTER) =>
            {
                (stream.attention, stream.poll_at, stream.position) = (Attention::Cold, Duration::ZERO, None);
            }
            _ => {}
        }
    }
}
