//! Export and import.

mod export;
mod import;
mod notifications;

use std::sync::Arc;

use super::calls::Calls;
use super::reads::Reads;
use super::shards::Shards;
use super::writes::Writes;

pub struct Transfer {
    shards: Shards,
    calls: Calls,
    reads: Arc<Reads>,
    writes: Arc<Writes>,
}

impl Transfer {
    pub fn new(calls: &Calls, reads: &Arc<Reads>, writes: &Arc<Writes>) -> Self {
        Self {
            shards: calls.shards.clone(),
            writes: writes.clone(),
            calls: calls.clone(),
            reads: reads.clone(),
        }
    }
}
