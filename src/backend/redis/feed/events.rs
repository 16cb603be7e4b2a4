//! A store's events stream on Redis: how a committing script reaches it, and how it is read.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use redis::{ToRedisArgs, Value};

use super::RedisFeed;
use super::relay::Outbox;
use super::scripts::{self, Reply, Status};
use super::shards::{Shard, Shards};
use crate::backend::redis::connection::{Dedicated, Effect, Link};
use crate::backend::redis::script::Script;
use crate::backend::redis::stream::entries;
use crate::backend::redis::{reply, slots};
use crate::clock::Clock;
use crate::duration::millis;
use crate::error::Result;
use crate::feed::{EventPort, Extent};
use crate::stream::{Entry, EntryId};

pub struct Events {
    link: Arc<Link>,
    stream: Vec<u8>,
    prefix: String,
    /// One for each shard, or none if the only shard's scripts can reach the stream.
    outboxes: Vec<Arc<Outbox>>,
    relays: Clock,
}

impl Events {
    /// Fails if the stream's key holds something else, which a relay would only find out in silence.
    pub async fn open(
        link: Arc<Link>,
        name: &str,
        prefix: &str,
        shards: &Shards,
        clock: &Clock,
    ) -> Result<Self> {
        let stream = link.key(name);
        link.run(Effect::Repeatable, redis::cmd("XLEN").arg(&stream).take()).await?;
        let is_in_reach = |shard: &Shard| !link.enforces_slots() || shard.slot() == slots::slot(&stream);
        let relays = clock.child();
        let outboxes = match shards.all() {
            [only] if is_in_reach(only) => Vec::new(),
            all => all.iter().map(|shard| Outbox::open(link.clone(), shard, name, &relays)).collect(),
        };
        Ok(Self { link, stream, prefix: prefix.to_owned(), outboxes, relays })
    }

    pub fn port(&self) -> Box<dyn EventPort> {
        Box::new(EventReader { link: self.link.clone(), stream: self.stream.clone(), idle: Mutex::default() })
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.relays.stop();
    }
}

impl RedisFeed {
    /// Runs a script that starts with `lua/lib/events.lua`. Its reply is `Ok` if it made a change.
    pub(super) async fn change(
        &self,
        shard: &Shard,
        script: &Script,
        args: impl ToRedisArgs + Sync,
    ) -> Result<Reply> {
        self.format.record().await?;
        let Some(events) = &self.events else { return shard.run(script, args).await };
        let outbox = events.outboxes.get(shard.index);
        let target = outbox.map_or(&events.stream, |outbox| &outbox.key);
        let args = (args, &events.prefix, format!("{:032x}", self.clock.random()));
        let reply = Reply::read(shard.eval(script, Some(target.as_slice()), args).await?)?;
        if let (Some(outbox), Status::Ok) = (outbox, reply.status) {
            outbox.flush().await;
        }
        Ok(reply)
    }
}

struct EventReader {
    link: Arc<Link>,
    stream: Vec<u8>,
    /// The connection for blocking, between two waits.
    idle: Mutex<Option<Dedicated>>,
}

#[async_trait]
impl EventPort for EventReader {
    async fn extent(&self) -> Result<Extent> {
        // Not a script: one that the server lacks is sent again, and would fall behind later writes.
        match self
            .link
            .run(Effect::Repeatable, redis::cmd("XINFO").arg("STREAM").arg(&self.stream).take())
            .await
        {
            Err(error) if error.message.starts_with("ERR no such key") => Ok(Extent::default()),
            info => extent(info?),
        }
    }

    async fn read(&self, id: EntryId, count: usize) -> Result<(Vec<Entry>, Extent)> {
        let found = self.link.eval(&scripts::READ_EVENTS, &[&self.stream], &(id.to_string(), count)).await?;
        let found = reply::optional(found, |found| {
            let [info, range] = reply::tuple(found)?;
            Ok((reply::list(range)?.into_iter().map(entries::entry).collect::<Result<_>>()?, extent(info)?))
        });
        Ok(found?.unwrap_or_default())
    }

    async fn wait(&self, id: EntryId, block: Duration) -> Result<()> {
        // Put back only after a good reply, so that an error or a cancellation closes it.
        let idle = self.idle.lock().take();
        let mut connection = match idle {
            Some(connection) => connection,
            None => self.link.dedicated(&self.stream).await?,
        };
        let mut command = redis::cmd("XREAD");
        command.arg("COUNT").arg(1).arg("BLOCK").arg(millis(block));
        command.arg("STREAMS").arg(&self.stream).arg(id.to_string());
        connection.run(&command, block).await?;
        *self.idle.lock() = Some(connection);
        Ok(())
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
