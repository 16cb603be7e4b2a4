//! A consumer: it keeps entries flowing to handlers that it never calls, and settles their outcomes.
//!
//! The [`scheduler`] decides everything, and touches nothing. The [`driver`] is the task that feeds it, and [`ports`]
//! carries out its steps. They run off the event loop, so leases are renewed however busy that is.

mod advance;
mod driver;
mod notice;
mod ports;
mod retaining;
mod scheduler;
mod settings;
mod step;
mod waiting;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub use self::notice::{FailedAttempt, Notice, Notify, Report, Ticket};
use self::ports::Ports;
use self::scheduler::{NewStream, Scheduler};
pub use self::settings::{Settings, StreamToListen};
use super::EntryId;
use super::port::{ConsumerPort, Lease, Member, Settlement, Verdict};
use super::timers::Mover;
use super::upkeep::UpkeepPort;
use crate::clock::Clock;
use crate::error::Result;

pub struct Consumer {
    pub settings: Arc<Settings>,
    pub member: Member,
    port: Arc<dyn ConsumerPort>,
    /// What `retention` is applied through.
    upkeep: Option<Box<dyn UpkeepPort>>,
    clock: Clock,
    notify: Notify,
    scheduler: Mutex<Scheduler>,
    /// Whoever needs both locks takes this one second.
    ports: Mutex<Ports>,
    /// Tells the driver that the scheduler has heard something new.
    changed: tokio::sync::Notify,
    /// Tells `advanceTime` that something was settled, or that a poll or a claim has ended.
    progressed: tokio::sync::Notify,
    /// Set when the driver has returned.
    ended: CancellationToken,
}

impl Consumer {
    pub fn new(
        settings: Settings,
        port: Arc<dyn ConsumerPort>,
        upkeep: Option<Box<dyn UpkeepPort>>,
        clock: &Clock,
        notify: Notify,
    ) -> Arc<Self> {
        let instance = format!("{:016x}", clock.random() as u64);
        let name = settings.name.clone().unwrap_or_else(|| format!("feedwire-{instance}"));
        let member = Member {
            group: settings.group.clone(),
            name,
            instance: instance.clone(),
            concurrency: settings.concurrency,
            rules: settings.rules.clone(),
        };
        let (settings, chance) = (Arc::new(settings), clock.clone());
        let backoff = Box::new(move |failures| chance.backoff(failures));
        Arc::new(Self {
            scheduler: Mutex::new(Scheduler::new(settings.clone(), instance, backoff)),
            ports: Mutex::new(Ports::new(port.clone(), member.clone())),
            settings,
            member,
            port,
            upkeep,
            clock: clock.child(),
            notify,
            changed: tokio::sync::Notify::new(),
            progressed: tokio::sync::Notify::new(),
            ended: CancellationToken::new(),
        })
    }

    /// Starts consuming all of the streams or, on an error, none of them.
    pub async fn listen(self: &Arc<Self>, streams: &[StreamToListen]) -> Result<()> {
        let joined =
            try_join_all(streams.iter().map(|StreamToListen { name, start, batching }| async move {
                let group = self.port.group(name, &self.member);
                let joined = group.join(*start, true).await?;
                Ok((
                    NewStream { slot: self.port.slot(name), name: name.clone(), joined, batching: *batching },
                    group,
                ))
            }))
            .await?;

        self.tell(|scheduler, now| {
            if scheduler.is_closing() || joined.is_empty() {
                return;
            }
            if !scheduler.has_streams() {
                self.clock.spawn(self.clone().drive_guarded());
                if self.settings.retention.is_some() {
                    self.clock.spawn(self.clone().keep_retaining());
                }
            }
            if self.port.is_sharded() {
                scheduler.separate_slots();
            }
            for (stream, group) in joined {
                self.ports.lock().streams.push((stream.name.clone(), group));
                self.ports
                    .lock()
                    .movers
                    .push(Arc::new(Mover::new(self.port.mover(&stream.name), &self.clock)));
                scheduler.listen(stream, now);
            }
        });
        Ok(())
    }

    pub fn report(&self, report: Report) {
        self.tell(|scheduler, now| scheduler.report(report, now));
    }

    pub fn pong(&self) {
        self.tell(Scheduler::pong);
    }

    /// Acknowledges an entry on the user's word, whether it is running, waiting for a retry or someone else's.
    pub async fn dismiss(&self, stream: &str, id: EntryId) -> Result<()> {
        if self.tell(|scheduler, now| scheduler.dismiss(stream, id, now)) {
            return Ok(());
        }
        let settlement = Settlement { lease: Lease { id, token: "".into() }, verdict: Verdict::Dismissed };
        self.port.group(stream, &self.member).settle(&[settlement]).await.map(drop)
    }

    /// Stops taking entries, waits up to `limit` for the outcomes of those in hand, and settles them.
    pub async fn close(&self, limit: Duration) {
        let is_driven = self.tell(|scheduler, now| {
            scheduler.close(limit, now);
            self.ports.lock().stop.cancel();
            scheduler.has_streams()
        });
        if is_driven {
            self.ended.cancelled().await;
        }
        self.clock.stop();
    }

    /// Gives the scheduler an event, and wakes the driver to act on it.
    fn tell<T>(&self, event: impl FnOnce(&mut Scheduler, Duration) -> T) -> T {
        let answer = event(&mut self.scheduler.lock(), self.clock.uptime());
        self.changed.notify_one();
        answer
    }
}
