//! Keeps the events stream from growing without bound. It never trims what a group has yet to finish.

use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{BoxFuture, pending};

use super::events::EventPort;
use crate::advance::{Activity, Participant};
use crate::clock::Clock;
use crate::error::Result;
use crate::stream::upkeep::{Keep, UpkeepPort, trim_acknowledged};

const LENGTH_INTERVAL: Duration = Duration::from_secs(1);
/// Every store with events trims by age, and some servers bill by the command.
const AGE_INTERVAL: Duration = Duration::from_secs(60);

/// Trims until it is dropped.
pub struct Retention(Arc<Trimmer>);

struct Trimmer {
    events: Arc<dyn EventPort>,
    upkeep: Box<dyn UpkeepPort>,
    clock: Clock,
}

#[derive(Clone, Copy)]
enum Bound {
    Length(u64),
    /// As the store has it recorded at that moment.
    Age,
}

impl Retention {
    pub fn start(
        events: Arc<dyn EventPort>,
        upkeep: Box<dyn UpkeepPort>,
        max_len: Option<u64>,
        clock: &Clock,
    ) -> Self {
        let trimmer = Arc::new(Trimmer { events, upkeep, clock: clock.child() });
        trimmer.clock.spawn(trimmer.clone().run(Bound::Age, AGE_INTERVAL));
        if let Some(max_len) = max_len {
            trimmer.clock.spawn(trimmer.clone().run(Bound::Length(max_len), LENGTH_INTERVAL));
        }
        Self(trimmer)
    }

    /// Lets `advanceTime` trim what has grown too old.
    pub fn participant(&self) -> Weak<dyn Participant> {
        Arc::<Trimmer>::downgrade(&self.0)
    }
}

impl Drop for Retention {
    fn drop(&mut self) {
        self.0.clock.stop();
    }
}

impl Trimmer {
    async fn run(self: Arc<Self>, bound: Bound, interval: Duration) {
        loop {
            self.trim(bound).await;
            self.clock.sleep(interval).await;
        }
    }

    /// After a failure the stream is only longer than it need be, until the next turn.
    async fn trim(&self, bound: Bound) {
        if let Err(error) = self.try_to_trim(bound).await {
            self.clock.log().failure("event_retention", &error);
        }
    }

    async fn try_to_trim(&self, bound: Bound) -> Result<()> {
        let Some(stream) = self.events.stream() else { return Ok(()) };
        let keep = match bound {
            Bound::Length(max_len) => Some(Keep::Newest(max_len)),
            Bound::Age => self.events.max_age().await?.limit().map(Keep::Recent),
        };
        let Some(keep) = keep else { return Ok(()) };
        trim_acknowledged(&*self.upkeep, stream, keep).await.map(drop)
    }
}

#[async_trait]
impl Participant for Trimmer {
    fn is_stopped(&self) -> bool {
        self.clock.is_stopped()
    }

    async fn activity(&self, _since: Duration) -> Activity {
        Activity::default()
    }

    async fn keep_up(&self, _skipped: Duration) {
        self.trim(Bound::Age).await;
    }

    fn progressed(&self) -> BoxFuture<'_, ()> {
        Box::pin(pending())
    }
}
