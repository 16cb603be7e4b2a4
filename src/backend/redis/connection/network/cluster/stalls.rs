//! Slots whose commands are held up. A command with several keys is refused for as long as its slot migrates, and all
//! that follow it wait too. One with a single key would be answered, so a caller can still ask whether to wait at all.

use std::sync::Arc;

use redis::{Cmd, Value};
use tokio::time::Instant;

use super::Cluster;
use super::keys::first_key;
use super::request::{Payload, Request};
use super::slot_queue::SlotQueue;
use crate::backend::redis::connection::network::Effect;
use crate::backend::redis::connection::network::request::{Eviction, Terms};
use crate::backend::redis::{reply, slots};
use crate::error::{Error, Result};

impl Cluster {
    /// `Link::peek_when_stalled` says what this promises.
    pub async fn peek_when_stalled(self: &Arc<Self>, read: Cmd) -> Result<Value> {
        let slot = first_key(&read).map(slots::slot);
        let _ = self.stalled.subscribe().wait_for(|stalled| stalled.contains(&slot)).await;
        let deadline = Instant::now() + self.settings.limits.timeout;
        let terms =
            Terms { effect: Effect::Repeatable, eviction: Eviction::Allowed, not_on_kvrocks: None, deadline };
        let (request, answer) = Request::new(Payload::Command(read, None), terms);
        self.clock.spawn(SlotQueue::overtake(self.clone(), slot, request));
        reply::checked(answer.await.unwrap_or_else(|_| Err(Error::closed()))?)
    }
}
