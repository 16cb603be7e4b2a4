//! What timers and schedules need from storage. All times are the back end's, in epoch milliseconds.

use std::time::Duration;

use async_trait::async_trait;

use crate::error::Result;
use crate::stream::Fields;
use crate::stream::message::Message;

/// What a [`Mover`](super::Mover) needs. A job queue has this too.
#[async_trait]
pub trait MovePort: Send + Sync {
    /// Adds some of the due timers to the stream, and clears some expired keys. It is safe for any number of
    /// processes to do so.
    async fn move_due(&self) -> Result<Moved>;

    /// Adds an entry for each tick and moves the schedule on to `next`, unless it has changed or moved since it was
    /// found due. So no tick is added twice. Unless every tick is to run, they replace the earlier ones that have not started.
    async fn add_ticks(&self, schedule: &DueSchedule, ticks: &[u64], next: u64) -> Result<()>;
}

/// One stream's. Each step is atomic.
#[async_trait]
pub trait TimerPort: MovePort {
    /// False if no timer of that key waits. Otherwise the key is free again.
    async fn cancel(&self, key: &str) -> Result<bool>;

    async fn count(&self) -> Result<u64>;

    /// Up to `limit`, soonest first, and fewer if they are large. They follow the timer called `after` or, if that has
    /// gone, begin at the time `from`. The first `offset` of those are passed over.
    async fn list(&self, after: &str, from: u64, offset: u64, limit: usize) -> Result<Vec<Timer>>;

    /// Until the first timer or tick is due.
    async fn next_due(&self) -> Result<Option<Duration>>;

    /// Keeps the schedule's place if its timing is as it was, and otherwise starts it `first_wait` from now.
    /// False if it is new, and the stream has `most` already.
    async fn set_schedule(
        &self,
        name: &str,
        definition: &str,
        message: &Message<'_>,
        first_wait: Duration,
        most: u64,
    ) -> Result<bool>;

    async fn remove_schedule(&self, name: &str) -> Result<bool>;

    /// Some of the schedules, and the cursor for more. The first cursor and the last are 0. One may come twice.
    async fn scan_schedules(&self, cursor: u64) -> Result<(Vec<StoredSchedule>, u64)>;
}

pub struct Timer {
    pub key: String,
    pub due_at: u64,
    pub fields: Fields,
}

pub struct Moved {
    pub now: u64,
    pub timers: u64,
    /// Until there is more to move or to clear.
    pub next_due: Option<Duration>,
    pub schedules: Vec<DueSchedule>,
}

pub struct DueSchedule {
    pub name: String,
    pub definition: String,
    /// Every tick before this time has been dealt with.
    pub from: u64,
}

pub struct StoredSchedule {
    pub schedule: DueSchedule,
    pub fields: Fields,
}
