//! The few connections on which a consumer blocks. Each either reads or watches, for the streams of one placement.

use std::time::Duration;

use super::backoff::Kind;
use super::in_flight::Load;
use crate::stream::consumer::step::Route;

pub const MAX_CONNECTIONS: usize = 8;
/// A connection that has gone unused for this long may be given to other streams.
const ABANDONED_AFTER: Duration = Duration::from_secs(1);

/// What streams must have in common to share a connection: their slot, where the server minds that, and their weight.
pub type Placement = (u16, Load);
/// Reading or watching, and for which streams.
pub type Purpose = (Kind, Placement);

#[derive(Default)]
pub struct BlockingConnections(Vec<Connection>);

struct Connection {
    purpose: Purpose,
    /// `None` while it is in use.
    idle_since: Option<Duration>,
}

impl BlockingConnections {
    /// The connection for this purpose, unless it is in use or there is none to be had.
    pub fn find(&self, purpose: Purpose, now: Duration) -> Option<usize> {
        let is_abandoned =
            |one: &Connection| one.idle_since.is_some_and(|since| now >= since + ABANDONED_AFTER);
        match self.0.iter().position(|one| one.purpose == purpose) {
            Some(own) => self.0[own].idle_since.map(|_| own),
            None if self.0.len() < MAX_CONNECTIONS => Some(self.0.len()),
            None => self.0.iter().position(is_abandoned),
        }
    }

    pub fn take(&mut self, connection: usize, purpose: Purpose, block: Duration) -> Route {
        let taken = Connection { purpose, idle_since: None };
        let is_new = self.0.get(connection).is_none_or(|known| known.purpose != purpose);
        match self.0.get_mut(connection) {
            Some(known) => *known = taken,
            None => self.0.push(taken),
        }
        Route::Blocking { connection, is_new, block }
    }

    pub fn release(&mut self, route: Route, now: Duration) {
        if let Route::Blocking { connection, .. } = route {
            self.0[connection].idle_since = Some(now);
        }
    }
}
