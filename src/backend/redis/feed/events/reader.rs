//! Reads a store's events stream, and what its entries refer to.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use redis::Value;

use super::Events;
use crate::backend::redis::connection::{Dedicated, Effect};
use crate::backend::redis::lua::feed_events as lua;
use crate::backend::redis::reply;
use crate::backend::redis::stream::entries;
use crate::duration::millis;
use crate::error::Result;
use crate::feed::{EventPort, Extent, MaxAge, Reach, refusal};
use crate::stream::{Entry, EntryId};

pub struct EventReader {
    events: Arc<Events>,
    /// The connection for blocking, between two waits.
    idle: Mutex<Option<Dedicated>>,
}

impl EventReader {
    pub fn new(events: Arc<Events>) -> Self {
        Self { events, idle: Mutex::default() }
    }

    async fn key(&self) -> Result<&[u8]> {
        Ok(&self.events.find_stream().await?.ok_or_else(refusal::no_events)?.key)
    }
}

#[async_trait]
impl EventPort for EventReader {
    fn stream(&self) -> Option<&str> {
        self.events.known_stream().map(|stream| &*stream.name)
    }

    async fn max_age(&self) -> Result<MaxAge> {
        Ok(self.events.record.read().await?.map_or(MaxAge::Unlimited, |recorded| recorded.max_age))
    }

    async fn extent(&self) -> Result<Extent> {
        // Not a script: one that the server lacks is sent again, and would fall behind later writes.
        let command = redis::cmd("XINFO").arg("STREAM").arg(self.key().await?).take();
        match self.events.link.run(Effect::Repeatable, command).await {
            Err(error) if error.message.starts_with("ERR no such key") => Ok(Extent::default()),
            info => extent(info?),
        }
    }

    async fn read(&self, id: EntryId, count: usize) -> Result<(Vec<Entry>, Extent)> {
        let (keys, args) = ([self.key().await?], (id.to_string(), count));
        let found = self.events.link.eval(&lua::READ_EVENTS, &keys, &args).await?;
        let found = reply::optional(found, |found| {
            let [info, range] = reply::tuple(found)?;
            Ok((reply::list(range)?.into_iter().map(entries::entry).collect::<Result<_>>()?, extent(info)?))
        });
        Ok(found?.unwrap_or_default())
    }

    async fn wait(&self, id: EntryId, block: Duration) -> Result<()> {
        let stream = self.key().await?;
        // Put back only after a good reply, so that an error or a cancellation closes it.
        let idle = self.idle.lock().take();
        let mut connection = match idle {
            Some(connection) => connection,
            None => self.events.link.dedicated(stream).await?,
        };
        let mut command = redis::cmd("XREAD");
        command.arg("COUNT").arg(1).arg("BLOCK").arg(millis(block));
        command.arg("STREAMS").arg(stream).arg(id.to_string());
        connection.run(&command, block).await?;
        *self.idle.lock() = Some(connection);
        Ok(())
    }

    async fn topics(&self, user: &str, refs: &[String]) -> Result<Vec<String>> {
        // Not a script, which would hold up every subscriber while this one slot migrates.
        let command =
            redis::cmd("HMGET").arg(self.events.shards.of(user).key("topic-names", user)).arg(refs).take();
        let names = reply::list(self.events.link.run(Effect::Repeatable, command).await?)?;
        names.into_iter().filter_map(|name| reply::optional(name, reply::text).transpose()).collect()
    }

    async fn reach(&self, user: &str) -> Result<Reach> {
        let mut reply = self.events.shards.of(user).run(&lua::REACH, user).await?;
        Ok(Reach { topic_keys: reply.list()?, space_ids: reply.list()?, reposters: reply.list()? })
    }
}

/// Reads the reply to `XINFO STREAM`.
fn extent(info: Value) -> Result<Extent> {
    let mut extent = Extent::default();
    let mut parts = reply::list(info)?.into_iter();
    while let (Some(name), Some(value)) = (parts.next(), parts.next()) {
        match reply::text(name)?.as_str() {
            "length" => extent.length = reply::number(value)?,
            "entries-added" => extent.added = reply::number(value)?,
            "last-generated-id" => extent.last = entries::id(value)?,
            "first-entry" => extent.first = reply::optional(value, entries::entry)?.map(|entry| entry.id),
            _ => {}
        }
    }
    Ok(extent)
}
