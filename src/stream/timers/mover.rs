//! Makes entries of one stream's due timers and ticks.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::schedule::Definition;
use super::{DueSchedule, MovePort};
use crate::clock::Clock;
use crate::duration::millis;
use crate::error::Result;

/// A tick that is later than this was missed, even by a mover that existed: it was cut off, or asleep.
const LATEST_ON_TIME: Duration = Duration::from_secs(5);
/// A tick this shortly before a mover began may be one that another mover is just adding.
const HANDOVER: Duration = Duration::from_millis(50);
/// Nothing announces a new timer. So while a stream's timers are in use it is asked often, and short ones are prompt.
const BUSY_POLL: Duration = Duration::from_millis(50);
const BUSY_FOR: Duration = Duration::from_secs(10);

pub struct Mover {
    port: Arc<dyn MovePort>,
    clock: Clock,
    began_at: Duration,
    /// The uptime at which it last moved a timer.
    moved_at: Mutex<Option<Duration>>,
    additions: AtomicU64,
}

impl Mover {
    pub fn new(port: Arc<dyn MovePort>, clock: &Clock) -> Self {
        Self {
            port,
            clock: clock.clone(),
            began_at: clock.uptime(),
            moved_at: Mutex::default(),
            additions: AtomicU64::default(),
        }
    }

    /// Moves some of what is due, and says when to do so again. `None` if nothing waits.
    pub async fn step(&self) -> Result<Option<Duration>> {
        let moved = self.port.move_due().await?;
        let uptime = self.clock.uptime();
        if moved.timers > 0 {
            *self.moved_at.lock() = Some(uptime);
            self.additions.fetch_add(moved.timers, Relaxed);
        }
        if !moved.schedules.is_empty() {
            let attended_from = moved.now - millis((uptime - self.began_at + HANDOVER).min(LATEST_ON_TIME));
            let ticking =
                moved.schedules.iter().map(|schedule| self.tick(schedule, attended_from, moved.now));
            // All are tried, so that one which cannot be read stops no other.
            join_all(ticking).await.into_iter().collect::<Result<()>>()?;
            return Ok(Some(Duration::ZERO));
        }
        let is_busy = self.moved_at.lock().is_some_and(|at| uptime - at < BUSY_FOR);
        Ok(moved.next_due.into_iter().chain(is_busy.then_some(BUSY_POLL)).min())
    }

    /// About how many entries it has added.
    pub fn additions(&self) -> u64 {
        self.additions.load(Relaxed)
    }

    async fn tick(&self, schedule: &DueSchedule, attended_from: u64, now: u64) -> Result<()> {
        let (ticks, next) =
            Definition::parse(&schedule.definition)?.ticks(schedule.from, attended_from, now)?;
        self.additions.fetch_add(ticks.len() as u64, Relaxed);
        self.port.add_ticks(schedule, &ticks, next).await
    }
}
