//! Reading streams and watching them, on a connection of one's own or on the shared one.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use redis::{Cmd, Value};
use tokio_util::sync::CancellationToken;

use super::{entries, scripts};
use crate::backend::redis::connection::{Dedicated, Effect, Link, Room};
use crate::backend::redis::reply;
use crate::duration::millis;
use crate::error::Result;
use crate::stream::Entry;
use crate::stream::port::{Member, News, Position, Reader};

pub struct RedisReader {
    link: Arc<Link>,
    member: Member,
    is_dedicated: bool,
    /// Put back only after a good reply, so that any error discards it.
    connection: Mutex<Option<Dedicated>>,
}

impl RedisReader {
    pub fn new(link: Arc<Link>, member: Member, is_dedicated: bool) -> Self {
        Self { link, member, is_dedicated, connection: Mutex::default() }
    }

    async fn connect(&self, key: &[u8]) -> Result<()> {
        if self.is_dedicated && self.connection.lock().is_none() {
            let connection = self.link.dedicated(key).await?;
            *self.connection.lock() = Some(connection);
        }
        Ok(())
    }

    /// Ends the command with its streams and sends it. Gives the entries of each key that has any, by its place.
    async fn send(
        &self,
        (effect, mut command): (Effect, Cmd),
        (keys, ids): (&[Vec<u8>], &[String]),
        block: Duration,
    ) -> Result<Vec<(usize, Value)>> {
        if !block.is_zero() {
            command.arg("BLOCK").arg(millis(block));
        }
        command.arg("STREAMS").arg(keys).arg(ids);
        let connection = self.connection.lock().take();
        let batches = match connection {
            None => self.link.run_in(Room::Reserved, effect, command).await?,
            Some(mut connection) => {
                let batches = connection.run(&command, block).await?;
                *self.connection.lock() = Some(connection);
                batches
            }
        };
        // Replies keep the order of the keys, so each search starts where the last one ended.
        let mut asked = keys.iter().enumerate().cycle();
        let place = |batch| {
            let [key, entries] = reply::tuple(batch)?;
            let key = reply::bytes(key)?;
            let found = asked.by_ref().take(keys.len()).find(|(_, asked)| **asked == key);
            Ok((found.ok_or_else(|| reply::unexpected("from a stream that was asked for"))?.0, entries))
        };
        reply::list(batches)?.into_iter().map(place).collect()
    }
}

#[async_trait]
impl Reader for RedisReader {
    async fn read(
        &self,
        streams: &[Arc<str>],
        count: usize,
        block: Duration,
        stop: &CancellationToken,
    ) -> Result<Vec<(usize, Vec<Entry>)>> {
        let keys: Vec<Vec<u8>> = streams.iter().map(|stream| self.link.key(&**stream)).collect();
        if stop.run_until_cancelled(self.connect(&keys[0])).await.transpose()?.is_none() {
            return Ok(Vec::new());
        }
        let mut command = redis::cmd("XREADGROUP");
        command.arg("GROUP").arg(&self.member.group).arg(&self.member.name).arg("COUNT").arg(count);
        let ids = vec![">".to_owned(); keys.len()];
        let read_batch = |(place, batch)| {
            Ok((place, reply::list(batch)?.into_iter().map(entries::entry).collect::<Result<_>>()?))
        };
        self.send((Effect::Once, command), (&keys, &ids), block).await?.into_iter().map(read_batch).collect()
    }

    async fn watch(&self, streams: &[(Arc<str>, Position)], block: Duration) -> Result<Vec<(usize, News)>> {
        let (mut keys, mut ids, mut meanings) = (Vec::new(), Vec::new(), Vec::new());
        for (place, (stream, position)) in streams.iter().enumerate() {
            let entries = position.entry.map(|last| (self.link.key(&**stream), last, News::Entry));
            let signal = (scripts::signal_key(&self.link, stream), position.signal, News::Signal);
            for (key, last, news) in entries.into_iter().chain([signal]) {
                keys.push(key);
                ids.push(last.to_string());
                meanings.push((place, news));
            }
        }
        self.connect(&keys[0]).await?;
        let command = redis::cmd("XREAD").arg("COUNT").arg(1).take();
        let changed = self.send((Effect::Repeatable, command), (&keys, &ids), block).await?;
        Ok(changed.into_iter().map(|(place, _)| meanings[place]).collect())
    }
}
