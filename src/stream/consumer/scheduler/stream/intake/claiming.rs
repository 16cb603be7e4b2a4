//! Every entry comes by a claim, which gives only what the group's rules let start.
//!
//! It may ask for more than its slots, even under a limit. The server reserves a permit for each entry until it starts,
//! and lets a member read ahead under `groupConcurrency` only while all of that member's slots are within the limit.

use super::ClaimSize;
use crate::stream::consumer::scheduler::window::Room;
use crate::stream::consumer::settings::Settings;
use crate::stream::rules::Rules;

pub struct Claiming {
    has_limits: bool,
}

impl Claiming {
    pub fn new(settings: &Settings) -> Self {
        Self { has_limits: settings.rules.as_ref().is_some_and(Rules::limits_starts) }
    }

    pub fn has_limits(&self) -> bool {
        self.has_limits
    }

    /// As a read does, it waits until a slot is free or a worthwhile batch fits.
    pub fn claim_size(&self, room: &Room, needs_free_slot: bool, may_prefetch: bool) -> ClaimSize {
        let in_flight = &room.window.in_flight;
        let taken = in_flight.load() + room.window.reserved.for_claims;
        let in_slots = room.in_slots(taken).max(room.for_a_batch(0, taken));
        let count = room.in_window(taken).min(room.in_bytes()).max(in_slots);
        let followers = may_prefetch
            .then(|| room.ahead.saturating_sub(in_flight.prefetches.followers()).min(room.in_bytes()));
        let is_worthwhile = count.min(followers.unwrap_or(0)) * 2 >= room.ahead.max(1) && !needs_free_slot;
        ClaimSize { count: if in_slots > 0 || is_worthwhile { count } else { 0 }, in_slots, followers }
    }
}
