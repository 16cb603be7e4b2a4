//! What a consumer's user can wait for: a server that is down at boot, and the end of the work.

use std::time::Duration;

use futures_util::future::try_join_all;

use super::{Consumer, Notice};
use crate::clock::give_way;
use crate::error::{Code, Error, Result};

/// Others' work is polled for, at first this soon and at last this seldom.
const MIN_POLL_WAIT: Duration = Duration::from_millis(5);
const MAX_POLL_WAIT: Duration = Duration::from_millis(200);
/// Polls of a consumer's streams are this far apart, on average, however many there are.
const POLL_SPACING: Duration = Duration::from_millis(5);

impl Consumer {
    /// With `waitForServer`, makes the attempt again for as long as it fails in a way that may pass.
    pub async fn outlast_outage<F>(&self, attempt: impl Fn() -> F) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        if !self.settings.waits_for_server {
            return attempt().await;
        }
        self.until_closing(async {
            let mut failures = 0;
            loop {
                match attempt().await {
                    Err(error) if error.retryable => (self.notify)(Notice::Fault { error }, None),
                    result => return result,
                }
                failures += 1;
                self.clock.sleep(self.clock.backoff(failures)).await;
            }
        })
        .await
    }

    /// Waits until the group has nothing unread, running or due in any of the consumer's streams.
    /// Without `waits_for_limits`, what a rate limit holds back counts as due later.
    pub async fn drain(&self, limit: Option<Duration>, waits_for_limits: bool) -> Result<()> {
        self.tell(|scheduler, _| scheduler.note_drain(true));
        let drained = self.until_closing(self.until_idle(waits_for_limits));
        let result = match limit {
            None => drained.await,
            Some(limit) => self.clock.timeout(limit, drained).await.unwrap_or_else(|| {
                let message = format!("The group still had work after {limit:?}. The consumer carries on.");
                Err(Error::new(Code::Timeout, message))
            }),
        };
        self.tell(|scheduler, _| scheduler.note_drain(false));
        result
    }

    async fn until_idle(&self, waits_for_limits: bool) -> Result<()> {
        // From here on it shares the driver's thread, and so cannot overtake a notice.
        give_way().await;
        let mut pause = MIN_POLL_WAIT;
        loop {
            let progressed = self.progressed.notified();
            let Some(mark) = self.scheduler.lock().idle_mark() else {
                progressed.await;
                pause = MIN_POLL_WAIT;
                continue;
            };
            let groups = self.groups();
            match try_join_all(groups.iter().map(|group| group.has_work(waits_for_limits))).await {
                // A handler that ran meanwhile may have added to a stream that had been found empty.
                Ok(found) if !found.contains(&true) && self.scheduler.lock().idle_mark() == Some(mark) => {
                    return Ok(());
                }
                // The scheduler meets the same outage, and reports it.
                Err(error) if !error.retryable => return Err(error),
                _ => self.clock.sleep(pause.max(POLL_SPACING * groups.len() as u32)).await,
            }
            pause = (pause * 2).min(MAX_POLL_WAIT);
        }
    }

    async fn until_closing(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let stop = self.ports.lock().stop.clone();
        let closed =
            || Err(Error::new(Code::ClientClosed, "The consumer was closed while this call waited."));
        stop.run_until_cancelled(self.ended.run_until_cancelled(work)).await.flatten().unwrap_or_else(closed)
    }
}
