//! Outposts are the few connections on which a consumer blocks. Each serves one purpose for the streams of one placement.

use std::collections::BTreeSet;
use std::time::Duration;

use super::backoff::Kind;
use super::in_flight::Load;
use super::stream::Stream;
use crate::stream::consumer::step::Route;

const MAX_CONNECTIONS: usize = 8;
/// An outpost that has gone unused for this long may be given to other streams.
const ABANDONED_AFTER: Duration = Duration::from_secs(1);

/// What streams must have in common to share an outpost: their slot, where the server minds that, and their weight.
pub type Placement = (u16, Load);
/// Reading or watching, and for which streams.
pub type Purpose = (Kind, Placement);

#[derive(Default)]
pub struct BlockingConnections {
    pub is_sharded: bool,
    slots: BTreeSet<u16>,
    connections: Vec<Connection>,
}

struct Connection {
    purpose: Purpose,
    /// `None` while it is in use.
    idle_since: Option<Duration>,
}

impl BlockingConnections {
    pub fn note_slot(&mut self, slot: u16) {
        self.slots.insert(slot);
    }

    pub fn placement(&self, stream: &Stream) -> Placement {
        (if self.is_sharded { stream.slot } else { 0 }, stream.weight)
    }

    /// Whether there are more placements than outposts, so that none should be spent on cold streams.
    pub fn are_scarce(&self) -> bool {
        self.is_sharded && self.slots.len() > MAX_CONNECTIONS
    }

    /// The outpost for this purpose, unless it is in use or there is none to be had.
    pub fn find(&self, purpose: Purpose, now: Duration) -> Option<usize> {
        let is_abandoned = |connection: &Connection| {
            connection.idle_since.is_some_and(|since| now >= since + ABANDONED_AFTER)
        };
        match self.connections.iter().position(|connection| connection.purpose == purpose) {
            Some(own) => self.connections[own].idle_since.map(|_| own),
            None if self.connections.len() < MAX_CONNECTIONS => Some(self.connections.len()),
            None => self.connections.iter().position(is_abandoned),
        }
    }

    pub fn take(&mut self, connection: usize, purpose: Purpose, block: Duration) -> Route {
        let taken = Connection { purpose, idle_since: None };
        let is_new = self.connections.get(connection).is_none_or(|known| known.purpose != purpose);
        match self.connections.get_mut(connection) {
            Some(known) => *known = taken,
            None => self.connections.push(taken),
        }
        Route::Blocking { connection, is_new, block }
    }

    pub fn release(&mut self, route: Route, now: Duration) {
        if let Route::Blocking { connection, .. } = route {
            self.connections[connection].idle_since = Some(now);
        }
    }
}
