//! What the sink needs from storage.

use std::time::Duration;

use async_trait::async_trait;

use super::Entry;
use crate::error::{Error, Result};

/// The stream to add to.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub key: &'a str,
    /// An entry that is out of order goes at the end, under another id, and stops nothing.
    pub takes_late: bool,
}

#[derive(Clone, Copy)]
pub struct Attempt {
    /// How long to wait for the reply.
    pub timeout: Duration,
    /// An earlier attempt got no reply, so its connection cannot be trusted.
    pub follows_lost_reply: bool,
}

/// How far a run got. If that is short of its end, the next entry was refused or else is out of order.
#[derive(Default)]
pub struct Progress {
    pub written: usize,
    pub duplicates: usize,
    pub refusal: Option<Error>,
}

#[async_trait]
pub trait Port: Send + Sync {
    /// Adds the entries in order and in one step, and stops at the first that cannot be added. It records the time, if
    /// their ids do not tell it.
    ///
    /// An entry whose id is not above the stream's top is a duplicate if it is stored, or lies below the first
    /// entry of a stream that has been trimmed. Otherwise it is out of order.
    async fn append(&self, target: Target<'_>, entries: &[Entry<'_>], attempt: Attempt) -> Result<Progress>;
}
