//! A consumer's part in `advanceTime`.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;

use super::scheduler::MAX_RENEWAL;
use super::{Consumer, Notice};
use crate::advance::{Activity, Participant};
use crate::stream::port::GroupPort;

#[async_trait]
impl Participant for Consumer {
    fn is_stopped(&self) -> bool {
        self.clock.is_stopped()
    }

    async fn activity(&self, since: Duration) -> Activity {
        let is_rate_limited = self.settings.rules.as_ref().is_some_and(|rules| rules.rate.is_some());
        let (mut activity, is_closing, has_free_slot) = {
            let scheduler = self.scheduler.lock();
            let (has_work, has_due_work) = (scheduler.has_work(), scheduler.has_due_work(since));
            let next_due = scheduler.next_batch_due(self.clock.uptime());
            // A partial batch waits for the clock.
            let is_running = has_work && next_due.is_none();
            let activity =
                Activity { has_work, is_running, additions: 0, has_due_work, next_due, is_rate_limited };
            (activity, scheduler.is_closing(), scheduler.has_free_slot())
        };
        for group in self.groups().into_iter().filter(|_| !is_closing) {
            // The scheduler meets the same error, and reports it.
            let prospects = group.prospects().await.unwrap_or_default();
            activity.has_work |= prospects.has_unread;
            // An unread entry has no due time of its own, but falls due with the permit that it has waited for.
            activity.has_due_work |= prospects.has_unread && is_rate_limited && has_free_slot;
            activity.expect(prospects.next_due);
            activity.expect(prospects.timers_due);
        }
        activity.additions = self.ports.lock().movers.iter().map(|mover| mover.additions()).sum();
        activity
    }

    /// The driver's turn comes too late for the leases, so they are renewed from here.
    async fn keep_up(&self, skipped: Duration) {
        let leases = self.tell(|scheduler, _| scheduler.clock_jumped(skipped));
        for (group, leases) in self.groups().into_iter().zip(leases) {
            // An empty renewal still shows that the member is alive.
            for batch in leases.chunks(MAX_RENEWAL).chain(leases.is_empty().then_some(&[][..])) {
                if let Err(error) = group.renew(batch).await {
                    (self.notify)(Notice::Fault { error }, None);
                }
            }
        }
        self.retain().await;
    }

    fn progressed(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.progressed.notified())
    }
}

impl Consumer {
    pub(super) fn groups(&self) -> Vec<Arc<dyn GroupPort>> {
        self.ports.lock().streams.iter().map(|(_, group)| group.clone()).collect()
    }
}
