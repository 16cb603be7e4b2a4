//! What the scheduler asks to have done, and what it is told of the result.

use std::sync::Arc;
use std::time::Duration;

use super::notice::Notice;
use crate::packed::Packer;
use crate::stream::port::{
    Claim, Claimed, Joined, Lease, News, Poll, Position, QueueStatus, Recovered, Recovery, Renewed, Settled,
    Settlement,
};
use crate::stream::{Entry, EntryId};

/// A stream's place among the consumer's.
pub type StreamId = usize;

pub enum Action {
    Start(Step),
    /// For the handlers' side, which must hear these in order.
    Tell(Notice, Option<Packer>),
}

/// One exchange with the back end. It comes back to the scheduler with its reply.
pub enum Step {
    Group(StreamId, GroupStep),
    /// With positions in `after`, one for each stream, it first watches from those.
    Read {
        streams: Vec<StreamId>,
        count: usize,
        route: Route,
        after: Vec<Position>,
    },
    Watch {
        streams: Vec<(StreamId, Position)>,
        route: Route,
    },
}

/// A method of `GroupPort`, with its arguments.
pub enum GroupStep {
    Join,
    Recover(Recovery),
    Poll(Poll),
    Claim(Claim),
    Renew(Vec<Lease>),
    NoteStarts(Vec<(Lease, Arc<str>)>),
    Acknowledge {
        ids: Arc<Vec<EntryId>>,
        may_be_claimed: bool,
    },
    Settle(Arc<Vec<Settlement>>),
    Sweep(Duration),
    Signal,
    Leave,
    /// This one is the stream's `Mover`'s.
    MoveTimers,
}

#[derive(Clone, Copy)]
pub enum Route {
    /// On the client's shared connection, and so without blocking.
    Shared,
    /// On a connection of the consumer's own. With `is_new`, not the one that this number had before.
    Blocking { connection: usize, is_new: bool, block: Duration },
}

impl Route {
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Shared)
    }
}

/// Entries come packed for the handlers' side too, which is work that the scheduler's lock need not cover.
pub enum Reply {
    Joined(Joined),
    Recovered(Recovered),
    QueueStatus(QueueStatus),
    Claimed(Claimed, Packer),
    Renewed(Renewed),
    Settled(Settled),
    Entries(Vec<(StreamId, Vec<Entry>, Packer)>, Vec<(StreamId, News)>),
    News(Vec<(StreamId, News)>),
    /// When to move timers again.
    TimersMoved(Option<Duration>),
    Done,
}
