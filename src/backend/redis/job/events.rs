//! Reads a queue's stream of events.

use std::time::Duration;

use async_trait::async_trait;

use super::{RedisQueue, scripts, texts, wait};
use crate::backend::redis::connection::{Dedicated, Effect, Room};
use crate::backend::redis::reply;
use crate::duration::millis;
use crate::error::Result;
use crate::job::port::{EventReader, Subscription, View};

const MAX_EVENTS: usize = 256;

pub struct RedisEvents {
    queue: RedisQueue,
    key: Vec<u8>,
    is_dedicated: bool,
    /// Put back only after a good reply, so that any error discards it.
    connection: Option<Dedicated>,
}

impl RedisEvents {
    pub fn new(queue: RedisQueue, is_dedicated: bool) -> Self {
        Self { key: [&queue.keys[1][..], b"jobs:events"].concat(), queue, is_dedicated, connection: None }
    }
}

#[async_trait]
impl EventReader for RedisEvents {
    async fn subscribe(&mut self, anchor: Option<&str>) -> Result<Subscription> {
        let subscribed = self.queue.run_reserved(&scripts::SUBSCRIBE, anchor.unwrap_or_default()).await?;
        let [restart_at, maintenance_in] = reply::tuple(subscribed)?;
        Ok(Subscription {
            restart_at: reply::optional(restart_at, reply::text)?,
            maintenance_in: wait(maintenance_in)?,
        })
    }

    async fn read(&mut self, after: &str, block: Duration) -> Result<Vec<(String, View)>> {
        let mut command = redis::cmd("XREAD");
        command.arg("COUNT").arg(MAX_EVENTS).arg(self.is_dedicated.then(|| ("BLOCK", millis(block))));
        command.arg("STREAMS").arg(&self.key).arg(after);
        let streams = if self.is_dedicated {
            let mut connection = match self.connection.take() {
                Some(connection) => connection,
                None => self.queue.link.dedicated(&self.key).await?,
            };
            let streams = connection.run(&command, block).await?;
            self.connection = Some(connection);
            streams
        } else {
            self.queue.link.run_in(Room::Reserved, Effect::Repeatable, command).await?
        };
        let Some(stream) = reply::list(streams)?.pop() else { return Ok(Vec::new()) };
        let [_, entries] = reply::tuple(stream)?;
        let event = |entry| {
            let [id, fields] = reply::tuple(entry)?;
            Ok((reply::text(id)?, texts(fields)?))
        };
        reply::list(entries)?.into_iter().map(event).collect()
    }
}
