//! What a consumer and the code that runs its handlers tell each other. A delivery is known by its ticket.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::packed::Packer;

pub type Ticket = u32;

/// Names the deliveries of one key that must start in their order, each when the one before has succeeded.
pub type PrefetchId = u32;
pub const NO_PREFETCH: PrefetchId = 0;
/// One before it has not succeeded, so it must be handed back.
pub const BROKEN_PREFETCH: PrefetchId = 1;
pub const FIRST_PREFETCH: PrefetchId = 2;

pub type Notify = Box<dyn Fn(Notice, Option<Packer>) + Send + Sync>;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Notice {
    /// Packed entries, whose tickets count up from `first_ticket`. `again` and `prefetches` are empty if a read gave them.
    Entries {
        stream: String,
        first_ticket: Ticket,
        again: Vec<Option<Redelivery>>,
        prefetches: Vec<PrefetchId>,
    },
    /// Nothing more will come under these ids.
    PrefetchesBroken {
        prefetches: Vec<PrefetchId>,
    },
    /// An entry has no value at the path that this option names.
    KeyMissing {
        stream: String,
        option: &'static str,
        path: String,
    },
    /// As `Entries`, for one call of a batch handler.
    Batch {
        stream: String,
        first_ticket: Ticket,
        again: Vec<Option<Redelivery>>,
    },
    /// These reported failures are stored. Each that made a dead letter has the times of its retries.
    Settled {
        verdicts: Vec<(Ticket, Option<Vec<u64>>)>,
    },
    /// These deliveries now belong to someone else.
    Revoked {
        tickets: Vec<Ticket>,
    },
    /// If any entry has waited this many milliseconds for a slot, another consumer might start them all sooner.
    Recall {
        waited: u32,
    },
    /// To be answered at once, to show that the event loop is running.
    Ping,
    /// The stream's unstarted entries must be handed back.
    HandBack {
        stream: String,
    },
    /// `close` waits no longer. Handlers are to be signalled, and those that then end reported as unstarted.
    Abort,
    EntryLost {
        stream: String,
        id: String,
    },
    GroupRecreated {
        stream: String,
    },
    /// By `retention`.
    LettersDropped {
        stream: String,
        count: u64,
    },
    Fault {
        error: Error,
    },
    Health {
        is_healthy: bool,
    },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Redelivery {
    pub attempt: u32,
    pub at: u64,
    /// It has stalled too often, and is to be reported as failed without being run.
    pub is_given_up: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(Default, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FailedAttempt {
    pub ticket: Ticket,
    pub error: String,
    /// Its name, stack and cause, as JSON.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub details: String,
    pub is_fatal: bool,
    /// Its whole batch failed, so the fault may be another entry's.
    pub is_shared: bool,
    /// The milliseconds that a `retryTime` function has asked for.
    pub retry_after: Option<u64>,
    /// Set for a `RetryLater`, which is no failure.
    pub later: Option<Later>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Later {
    /// In milliseconds.
    pub after: u64,
    pub pauses_group: bool,
}

#[derive(Default)]
pub struct Report {
    /// Only under a rate limit.
    pub started: Vec<Ticket>,
    pub done: Vec<Ticket>,
    /// Outcomes that only the port understands, such as a job's.
    pub answered: Vec<(Ticket, Arc<[u8]>)>,
    pub failed: Vec<FailedAttempt>,
    pub unstarted: Vec<Ticket>,
}
