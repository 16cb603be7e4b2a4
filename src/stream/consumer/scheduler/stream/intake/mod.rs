//! The two ways in which a stream's new entries reach a consumer.
//!
//! [`Reading`] takes them by XREADGROUP, which needs no script. But order by key, a rate limit and group concurrency
//! hold across the group, so only the server can enforce them, and a consumer under any of them is [`Claiming`].
//! The order key is the group's: a consumer that has no rules of its own claims while any other member names one.

mod claiming;
mod reading;

pub use self::claiming::Claiming;
pub use self::reading::Reading;
use crate::stream::consumer::scheduler::window::Room;
use crate::stream::consumer::settings::Settings;

pub enum Intake {
    Reading(Reading),
    Claiming(Claiming),
}

/// How much a claim should ask for.
pub struct ClaimSize {
    /// Entries that need a slot of their own. With 0, no claim is worth making now.
    pub count: usize,
    /// How many of those would start at once.
    pub in_slots: usize,
    /// Entries that may wait here behind another of their key. With `None`, a key's entries come one at a time.
    pub followers: Option<usize>,
}

impl Intake {
    pub fn new(settings: &Settings, is_ordered: bool) -> Self {
        if must_claim(settings, is_ordered) {
            Self::Claiming(Claiming::new(settings))
        } else {
            Self::Reading(Reading::default())
        }
    }

    /// Changes to the other way if the group has gained or lost its order key, and then gives true.
    pub fn follow(&mut self, settings: &Settings, is_ordered: bool) -> bool {
        let must_change = must_claim(settings, is_ordered) == self.reading().is_some();
        if must_change {
            *self = Self::new(settings, is_ordered);
        }
        must_change
    }

    pub fn reading(&self) -> Option<&Reading> {
        if let Self::Reading(reading) = self { Some(reading) } else { None }
    }

    /// `may_prefetch` is false for batches, each of which has one entry of a key.
    pub fn claim_size(&self, room: &Room, needs_free_slot: bool, may_prefetch: bool) -> ClaimSize {
        match self {
            Self::Reading(reading) => reading.claim_size(room, needs_free_slot),
            Self::Claiming(claiming) => claiming.claim_size(room, needs_free_slot, may_prefetch),
        }
    }

    /// A claim cannot block, so a watch tells when to make one.
    pub fn is_always_watched(&self) -> bool {
        matches!(self, Self::Claiming(_))
    }

    /// A key's entries must be finished in their order.
    pub fn settles_in_order(&self) -> bool {
        matches!(self, Self::Claiming(_))
    }

    /// Whether any settlement may let another entry start.
    pub fn awaits_settlements(&self) -> bool {
        matches!(self, Self::Claiming(claiming) if claiming.has_limits())
    }

    pub fn has_backlog(&self) -> bool {
        self.reading().is_some_and(Reading::has_backlog)
    }

    pub fn note_backlog(&mut self, has_backlog: bool) {
        if let Self::Reading(reading) = self {
            reading.note_backlog(has_backlog);
        }
    }
}

fn must_claim(settings: &Settings, is_ordered: bool) -> bool {
    is_ordered || settings.rules.is_some()
}
