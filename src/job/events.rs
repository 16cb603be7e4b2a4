//! Follows the changes to a queue's watched jobs, for all of a client's waiters on that queue.
//!
//! Events are only a hint that saves polling. Whenever some may have been missed, as at the start or after an error,
//! the waiters are told to read their jobs again, which they do together.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::maintenance::maintain;
use super::port::{EventReader, QueuePort};
use crate::clock::Clock;
use crate::error::Result;
use crate::packed::Packer;

const SUBSCRIBE_EVERY: Duration = Duration::from_secs(1);
/// For a follower with no connection of its own. It also spaces a follower's rounds of maintenance.
const POLL: Duration = Duration::from_millis(50);

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum News {
    /// Beside it, packed: each run and its news.
    Changed,
    Gap,
}

/// It follows until it is dropped.
pub struct Follower(Clock);

impl Drop for Follower {
    fn drop(&mut self) {
        self.0.stop();
    }
}

struct Task<Notify> {
    queue: Arc<dyn QueuePort>,
    reader: Box<dyn EventReader>,
    is_dedicated: bool,
    clock: Clock,
    notify: Notify,
}

impl Follower {
    pub fn start(
        queue: Arc<dyn QueuePort>,
        is_dedicated: bool,
        clock: &Clock,
        notify: impl Fn(News, Option<Packer>) + Send + 'static,
    ) -> Self {
        let clock = clock.child();
        let mut task =
            Task { reader: queue.events(is_dedicated), queue, is_dedicated, clock: clock.clone(), notify };
        clock.spawn(async move {
            let mut failures = 0;
            loop {
                if let Err(error) = task.follow(&mut failures).await {
                    task.clock.log().failure("job_events", &error);
                }
                failures += 1;
                task.clock.sleep(task.clock.backoff(failures)).await;
            }
        });
        Self(clock)
    }
}

impl<Notify: Fn(News, Option<Packer>) + Send> Task<Notify> {
    /// Returns only with an error.
    async fn follow(&mut self, failures: &mut u32) -> Result<()> {
        let (mut anchor, mut position) = (None::<String>, String::new());
        loop {
            let subscription = self.reader.subscribe(anchor.as_deref()).await?;
            if let Some(restart_at) = subscription.restart_at {
                position = restart_at;
                (self.notify)(News::Gap, None);
            }
            anchor = Some(position.clone());
            let mut wait = subscription.maintenance_in;
            // With no worker, nothing else would expire a job.
            if wait == Some(Duration::ZERO) {
                wait = maintain(&*self.queue).await?.next_due;
            }
            let round = wait.unwrap_or(SUBSCRIBE_EVERY).clamp(POLL, SUBSCRIBE_EVERY);
            self.read_until(self.clock.uptime() + round, &mut position).await?;
            *failures = 0;
        }
    }

    async fn read_until(&mut self, end: Duration, position: &mut String) -> Result<()> {
        while let Some(left) = end.checked_sub(self.clock.uptime()).filter(|left| left.as_millis() > 0) {
            let events =
                self.reader.read(position, if self.is_dedicated { left } else { Duration::ZERO }).await?;
            let mut packer = Packer::default();
            let is_quiet = events.is_empty();
            for (id, texts) in events {
                *position = id;
                texts.iter().for_each(|text| packer.text(text));
            }
            if !is_quiet {
                (self.notify)(News::Changed, Some(packer));
            } else if !self.is_dedicated {
                self.clock.sleep(POLL).await;
            }
        }
        Ok(())
    }
}
