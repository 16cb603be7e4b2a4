//! Outposts are the few connections on which a consumer blocks. Each serves one purpose for the streams of one placement.

use std::collections::BTreeSet;
use std::time::Duration;

use super::effort::Kind;
use super::ledger::Load;
use super::stream::Stream;
use crate::stream::consumer::step::Route;

const MAX_OUTPOSTS: usize = 8;
/// An outpost that has gone unused for this long may be given to other streams.
const ABANDONED_AFTER: Duration = Duration::from_secs(1);

/// What streams must have in common to share an outpost: their slot, where the server minds that, and their weight.
pub type Placement = (u16, Load);
/// Reading or watching, and for which streams.
pub type Purpose = (Kind, Placement);

#[derive(Default)]
pub struct Outposts {
    pub is_sharded: bool,
    slots: BTreeSet<u16>,
    outposts: Vec<Outpost>,
}

struct Outpost {
    purpose: Purpose,
    /// `None` while it is in use.
    idle_since: Option<Duration>,
}

impl Outposts {
    pub fn note_slot(&mut self, slot: u16) {
        self.slots.insert(slot);
    }

    pub fn placement(&self, stream: &Stream) -> Placement {
        (if self.is_sharded { stream.slot } else { 0 }, stream.weight)
    }

    /// Whether there are more placements than outposts, so that none should be spent on cold streams.
    pub fn are_scarce(&self) -> bool {
        self.is_sharded && self.slots.len() > MAX_OUTPOSTS
    }

    /// The outpost for this purpose, unless it is in use or there is none to be had.
    pub fn find(&self, purpose: Purpose, now: Duration) -> Option<usize> {
        let is_abandoned =
            |outpost: &Outpost| outpost.idle_since.is_some_and(|since| now >= since + ABANDONED_AFTER);
        match self.outposts.iter().position(|outpost| outpost.purpose == purpose) {
            Some(own) => self.outposts[own].idle_since.map(|_| own),
            None if self.outposts.len() < MAX_OUTPOSTS => Some(self.outposts.len()),
            None => self.outposts.iter().position(is_abandoned),
        }
    }

    pub fn take(&mut self, outpost: usize, purpose: Purpose, block: Duration) -> Route {
        let taken = Outpost { purpose, idle_since: None };
        let is_new = self.outposts.get(outpost).is_none_or(|known| known.purpose != purpose);
        match self.outposts.get_mut(outpost) {
            Some(known) => *known = taken,
            None => self.outposts.push(taken),
        }
        Route::Outpost { outpost, is_new, block }
    }

    pub fn release(&mut self, route: Route, now: Duration) {
        if let Route::Outpost { outpost, .. } = route {
            self.outposts[outpost].idle_since = Some(now);
        }
    }
}
