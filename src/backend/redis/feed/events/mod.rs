//! A store's events stream on Redis: how a store learns of it, and how a committing script reaches it.
//!
//! The stream belongs to the stored data, not to a process. So a store that knows of none has each change check the
//! shard's `has-events` (`lua/lib/events.lua`). If that is set the script stops, and runs again with the stream.

mod reader;
mod record;
mod relay;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use redis::ToRedisArgs;

pub use self::reader::EventReader;
use self::record::{EventRecord, Recorded};
use self::relay::Outbox;
use super::reply::{Reply, Status};
use super::shards::{Shard, Shards};
use crate::backend::redis::connection::{Effect, Link};
use crate::backend::redis::lua::feed_events as lua;
use crate::backend::redis::script::Script;
use crate::backend::redis::stream::scripts::stream_keys;
use crate::backend::redis::{reply, slots};
use crate::clock::Clock;
use crate::error::{Error, Result, quoted};
use crate::feed::EventSettings;

pub struct Events {
    pub link: Arc<Link>,
    pub shards: Shards,
    pub record: EventRecord,
    prefix: String,
    /// What the store was opened with.
    wanted: Option<EventSettings>,
    /// `wanted` has yet to be recorded, because the server took no writes.
    is_unrecorded: AtomicBool,
    stream: OnceLock<Stream>,
    relays: Clock,
}

pub struct Stream {
    /// Without the client's key prefix.
    pub name: String,
    pub key: Vec<u8>,
    /// One for each shard, or none if the only shard's scripts can reach the stream.
    outboxes: Vec<Arc<Outbox>>,
}

impl Events {
    pub async fn open(
        link: Arc<Link>,
        prefix: &str,
        wanted: Option<&EventSettings>,
        shards: &Shards,
        clock: &Clock,
    ) -> Result<Self> {
        let events = Self {
            record: EventRecord::new(link.clone(), prefix),
            link,
            shards: shards.clone(),
            prefix: prefix.to_owned(),
            wanted: wanted.cloned(),
            is_unrecorded: AtomicBool::new(wanted.is_some()),
            stream: OnceLock::new(),
            relays: clock.child(),
        };
        let Some(wanted) = wanted else {
            events.find_stream().await?;
            return Ok(events);
        };
        // A relay would only find out in silence that the key holds something else.
        let length = redis::cmd("XLEN").arg(events.link.key(&wanted.stream)).take();
        events.link.run(Effect::Repeatable, length).await?;
        match events.ensure_recorded().await {
            Err(error) if !reply::refuses_writes(&error) => return Err(error),
            _ => events.attach(&wanted.stream),
        };
        Ok(events)
    }

    pub fn known_stream(&self) -> Option<&Stream> {
        self.stream.get()
    }

    /// Asks the server unless the stream is known, since another process may have given the store one.
    pub async fn find_stream(&self) -> Result<Option<&Stream>> {
        match self.known_stream() {
            None => Ok(self.record.read().await?.map(|recorded| self.attach(&recorded.stream))),
            known => Ok(known),
        }
    }

    /// Removes the entries in which an earlier format holds this user's handle or topics.
    pub async fn forget(&self, user: &str) -> Result<()> {
        let Some(stream) = self.known_stream() else { return Ok(()) };
        if self.record.read().await?.is_some_and(|recorded| recorded.is_inherited) {
            let (keys, args) = (stream_keys(&self.link, &stream.name), (&self.prefix, user));
            while Reply::read(self.link.eval(&lua::FORGET_EVENTS, &keys, &args).await?)?.status
                == Status::Again
            {}
        }
        Ok(())
    }

    async fn ensure_recorded(&self) -> Result<()> {
        if let Some(wanted) = self.wanted.as_ref().filter(|_| self.is_unrecorded.load(Ordering::Relaxed)) {
            let Recorded { stream, .. } = Box::pin(self.record.write(wanted, &self.shards)).await?;
            if stream != wanted.stream {
                return Err(Error::invalid_option(format!(
                    "This store's events go to {}, whose readers would miss those sent to {}. Leave events out, \
                     or choose another prefix for another store.",
                    quoted(&stream),
                    quoted(&wanted.stream)
                )));
            }
            self.is_unrecorded.store(false, Ordering::Relaxed);
        }
        Ok(())
    }

    fn attach(&self, name: &str) -> &Stream {
        self.stream.get_or_init(|| {
            let key = self.link.key(name);
            let is_in_reach =
                |shard: &Shard| !self.link.enforces_slots() || shard.slot() == slots::slot(&key);
            let open = |shard| Outbox::open(self.link.clone(), shard, name, &self.relays);
            let outboxes = match self.shards.all() {
                [only] if is_in_reach(only) => Vec::new(),
                all => all.iter().map(open).collect(),
            };
            Stream { name: name.to_owned(), key, outboxes }
        })
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.relays.stop();
    }
}

impl Events {
    /// Runs a script that starts with `lua/lib/events.lua`. Its reply is `Ok` if it made a change.
    pub(super) async fn change(
        &self,
        shard: &Shard,
        script: &Script,
        args: impl ToRedisArgs + Sync,
    ) -> Result<Reply> {
        self.ensure_recorded().await?;
        let stream = match self.known_stream() {
            Some(stream) => stream,
            None => {
                let marker = shard.own_key(&["has-events"]);
                let reply = Reply::read(shard.eval(script, Some(marker.as_bytes()), &args).await?)?;
                if reply.status != Status::HasEvents {
                    return Ok(reply);
                }
                let found = Box::pin(self.find_stream()).await?;
                found.ok_or_else(|| self.record.missing())?
            }
        };
        let outbox = stream.outboxes.get(shard.index);
        let target = outbox.map_or(&stream.key, |outbox| &outbox.key);
        let args = (args, &self.prefix, format!("{:032x}", self.relays.random()));
        let reply = Reply::read(shard.eval(script, Some(target.as_slice()), args).await?)?;
        if let (Some(outbox), Status::Ok) = (outbox, reply.status) {
            outbox.flush().await;
        }
        Ok(reply)
    }
}
