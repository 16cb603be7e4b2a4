//! `runTimers`: moves the timers of streams that no consumer of ours reads.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{BoxFuture, join_all};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{Mover, TimerPort};
use crate::advance::{Activity, Participant};
use crate::clock::Clock;

/// A new timer is noticed within this, as it is by a consumer.
const POLL: Duration = Duration::from_millis(400);

pub struct Runner {
    ports: Vec<Arc<dyn TimerPort>>,
    /// One for each port.
    movers: Vec<Mover>,
    clock: Clock,
    clock_jumped: Notify,
    progressed: Notify,
    closing: CancellationToken,
    ended: CancellationToken,
}

impl Runner {
    pub fn start(streams: Vec<Arc<dyn TimerPort>>, clock: &Clock) -> Arc<Self> {
        let runner = Arc::new(Self {
            movers: streams.iter().map(|port| Mover::new(port.clone(), clock)).collect(),
            ports: streams,
            clock: clock.clone(),
            clock_jumped: Notify::new(),
            progressed: Notify::new(),
            closing: CancellationToken::new(),
            ended: CancellationToken::new(),
        });
        let running = runner.clone();
        clock.spawn(async move {
            let _ends = running.ended.clone().drop_guard();
            join_all(running.movers.iter().map(|mover| running.run(mover))).await;
        });
        runner
    }

    /// Waits for the steps that are under way, so that nothing is moved afterwards.
    pub async fn close(&self) {
        self.closing.cancel();
        self.ended.cancelled().await;
    }

    async fn run(&self, mover: &Mover) {
        let mut failures = 0;
        while !self.closing.is_cancelled() {
            let clock_jumped = self.clock_jumped.notified();
            let stepped = mover.step().await.inspect_err(|error| self.clock.log().failure("timers", error));
            failures = if stepped.is_ok() { 0 } else { failures + 1 };
            let pause =
                stepped.map_or_else(|_| self.clock.backoff(failures), |next| next.unwrap_or(POLL).min(POLL));
            self.progressed.notify_waiters();
            self.closing.run_until_cancelled(self.clock.timeout(pause, clock_jumped)).await;
        }
    }
}

#[async_trait]
impl Participant for Runner {
    fn is_stopped(&self) -> bool {
        self.closing.is_cancelled() || self.clock.is_stopped()
    }

    async fn activity(&self, _since: Duration) -> Activity {
        let mut activity = Activity::default();
        for (port, mover) in self.ports.iter().zip(&self.movers) {
            // Its task meets the same error, and reports it.
            activity.expect(port.next_due().await.unwrap_or_default());
            activity.additions += mover.additions();
        }
        activity
    }

    async fn keep_up(&self, _skipped: Duration) {
        self.clock_jumped.notify_waiters();
    }

    fn progressed(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.progressed.notified())
    }
}
