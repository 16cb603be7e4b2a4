//! The timer port on Redis: one script for each step.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use redis::{ToRedisArgs, Value};
use serde::Serialize;

use super::entries;
use super::scripts::{self, Keys};
use crate::backend::redis::connection::Link;
use crate::backend::redis::reply;
use crate::backend::redis::script::Script;
use crate::duration::millis;
use crate::error::Result;
use crate::stream::message::Message;
use crate::stream::timers::{DueSchedule, MovePort, Moved, StoredSchedule, Timer, TimerPort};
use crate::stream::upkeep::LISTED_BYTES;

pub struct RedisTimers {
    link: Arc<Link>,
    keys: Keys,
}

#[derive(Serialize)]
struct TimerListOptions<'a> {
    /// The key to start after, and the time to start at if no such timer waits.
    after: &'a str,
    from: u64,
    offset: u64,
    limit: usize,
    /// The page ends once it has this much.
    bytes: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ScheduleOptions<'a> {
    name: &'a str,
    definition: &'a str,
    /// The ms from now at which a new timing starts.
    first_wait: u64,
    /// How many schedules the stream may have.
    most: u64,
}

#[derive(Serialize)]
struct TickOptions<'a> {
    name: &'a str,
    definition: &'a str,
    /// Where the schedule stood, and where it now stands.
    from: u64,
    next: u64,
    ticks: &'a [u64],
}

fn json(options: impl Serialize) -> String {
    serde_json::json!(options).to_string()
}

impl RedisTimers {
    pub fn new(link: Arc<Link>, stream: &str) -> Self {
        Self { keys: scripts::stream_keys(&link, stream), link }
    }

    async fn run(&self, script: &Script, args: impl ToRedisArgs) -> Result<Value> {
        self.link.eval(script, &self.keys, &args).await
    }

    async fn count_and_wait(&self) -> Result<[Value; 2]> {
        reply::tuple(self.run(&scripts::COUNT_TIMERS, None::<u8>).await?)
    }
}

#[async_trait]
impl MovePort for RedisTimers {
    async fn move_due(&self) -> Result<Moved> {
        let [now, timers, next_due, schedules] =
            reply::tuple(self.run(&scripts::MOVE_TIMERS, None::<u8>).await?)?;
        Ok(Moved {
            now: reply::number(now)?,
            timers: reply::number(timers)?,
            next_due: wait(next_due)?,
            schedules: reply::list(schedules)?.into_iter().map(schedule).collect::<Result<_>>()?,
        })
    }

    async fn add_ticks(&self, schedule: &DueSchedule, ticks: &[u64], next: u64) -> Result<()> {
        let DueSchedule { name, definition, from } = schedule;
        self.run(&scripts::ADD_TICKS, json(TickOptions { name, definition, from: *from, next, ticks }))
            .await
            .map(drop)
    }
}

#[async_trait]
impl TimerPort for RedisTimers {
    async fn cancel(&self, key: &str) -> Result<bool> {
        Ok(reply::number(self.run(&scripts::CANCEL_TIMER, key).await?)? == 1)
    }

    async fn count(&self) -> Result<u64> {
        let [count, _] = self.count_and_wait().await?;
        reply::number(count)
    }

    async fn list(&self, after: &str, from: u64, offset: u64, limit: usize) -> Result<Vec<Timer>> {
        let timer = |row| {
            let [key, due_at, body] = reply::tuple(row)?;
            let due_at = reply::number(due_at)?;
            Ok(Timer { key: reply::text(key)?, due_at, fields: entries::read_timer_body(body, due_at)? })
        };
        let options = TimerListOptions { after, from, offset, limit, bytes: LISTED_BYTES };
        let rows = self.run(&scripts::LIST_TIMERS, json(options)).await?;
        reply::list(rows)?.into_iter().map(timer).collect()
    }

    async fn next_due(&self) -> Result<Option<Duration>> {
        let [_, next_due] = self.count_and_wait().await?;
        wait(next_due)
    }

    async fn set_schedule(
        &self,
        name: &str,
        definition: &str,
        message: &Message<'_>,
        first_wait: Duration,
        most: u64,
    ) -> Result<bool> {
        let options = ScheduleOptions { name, definition, first_wait: millis(first_wait), most };
        let args = (json(options), entries::write_timer_body(None, message));
        Ok(reply::number(self.run(&scripts::SET_SCHEDULE, args).await?)? == 1)
    }

    async fn remove_schedule(&self, name: &str) -> Result<bool> {
        Ok(reply::number(self.run(&scripts::REMOVE_SCHEDULE, name).await?)? == 1)
    }

    async fn scan_schedules(&self, cursor: u64) -> Result<(Vec<StoredSchedule>, u64)> {
        let stored = |row| {
            let [head, body] = reply::tuple(row)?;
            Ok(StoredSchedule { schedule: schedule(head)?, fields: entries::read_timer_body(body, 0)? })
        };
        let [cursor, rows] = reply::tuple(self.run(&scripts::SCAN_SCHEDULES, cursor).await?)?;
        Ok((reply::list(rows)?.into_iter().map(stored).collect::<Result<_>>()?, reply::number(cursor)?))
    }
}

pub fn wait(reply: Value) -> Result<Option<Duration>> {
    Ok(reply::optional(reply, reply::number)?.map(Duration::from_millis))
}

fn schedule(row: Value) -> Result<DueSchedule> {
    let [name, definition, from] = reply::tuple(row)?;
    Ok(DueSchedule {
        name: reply::text(name)?,
        definition: reply::text(definition)?,
        from: reply::number(from)?,
    })
}
