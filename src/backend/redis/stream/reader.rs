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
use crate::stream::port::{Member, News, Position, Read, Reader};

pub struct RedisReader {
    link: Arc<Link>,
    member: Member,
    is_dedicated: bool,
    /// Put back only after a good reply, so that any error discards it.
    connection: Mutex<Option<Dedicated>>,
}

/// An XREAD, and for each of its keys, the place of the stream that it belongs to and what a new entry there means.
struct Watch {
    command: Cmd,
    keys: Vec<Vec<u8>>,
    meanings: Vec<(usize, News)>,
}

impl RedisReader {
    pub fn new(link: Arc<Link>, member: Member, is_dedicated: bool) -> Self {
        Self { link, member, is_dedicated, connection: Mutex::default() }
    }

    /// Gives the reader's own connection, if it is to have one.
    async fn connect(&self, key: &[u8]) -> Result<Option<Dedicated>> {
        let connection = self.connection.lock().take();
        match connection {
            None if self.is_dedicated => self.link.dedicated(key).await.map(Some),
            connection => Ok(connection),
        }
    }

    async fn send(
        &self,
        connection: Option<Dedicated>,
        effect: Effect,
        command: Cmd,
        block: Duration,
    ) -> Result<Value> {
        let Some(mut connection) = connection else {
            return self.link.run_in(Room::Reserved, effect, command).await;
        };
        let batches = connection.run(&command, block).await?;
        *self.connection.lock() = Some(connection);
        Ok(batches)
    }

    fn read_command(&self, keys: &[Vec<u8>], count: usize, block: Duration) -> Cmd {
        let mut command = redis::cmd("XREADGROUP");
        command.arg("GROUP").arg(&self.member.group).arg(&self.member.name).arg("COUNT").arg(count);
        with_streams(command, block, keys, &vec![">".to_owned(); keys.len()])
    }

    fn watch_of<'a>(
        &self,
        streams: impl Iterator<Item = (&'a Arc<str>, Position)>,
        block: Duration,
    ) -> Watch {
        let (mut keys, mut ids, mut meanings) = (Vec::new(), Vec::new(), Vec::new());
        for (place, (stream, position)) in streams.enumerate() {
            let entries = position.entry.map(|last| (self.link.key(&**stream), last, News::Entry));
            let signal = (scripts::signal_key(&self.link, stream), position.signal, News::Signal);
            for (key, last, news) in entries.into_iter().chain([signal]) {
                keys.push(key);
                ids.push(last.to_string());
                meanings.push((place, news));
            }
        }
        let command = with_streams(redis::cmd("XREAD").arg("COUNT").arg(1).take(), block, &keys, &ids);
        Watch { command, keys, meanings }
    }
}

#[async_trait]
impl Reader for RedisReader {
    async fn read(
        &self,
        streams: &[Arc<str>],
        after: &[Position],
        count: usize,
        block: Duration,
        stop: &CancellationToken,
    ) -> Result<Read> {
        let keys: Vec<Vec<u8>> = streams.iter().map(|stream| self.link.key(&**stream)).collect();
        let mut connection = match stop.run_until_cancelled(self.connect(&keys[0])).await.transpose()? {
            None => return Ok(Read::default()),
            Some(Some(connection)) if !after.is_empty() => connection,
            Some(connection) => {
                let read = self
                    .send(connection, Effect::Once, self.read_command(&keys, count, block), block)
                    .await?;
                return Ok(Read { batches: batches(read, &keys)?, news: Vec::new() });
            }
        };
        let watch = self.watch_of(streams.iter().zip(after.iter().copied()), block);
        let command = self.read_command(&keys, count, Duration::ZERO);
        let [watched, read] = connection.run_pair([&watch.command, &command], block).await?;
        *self.connection.lock() = Some(connection);
        // A refusal, such as a redirect, counts as news. The plain read that follows then meets it, and deals with it.
        let news = match watched {
            Ok(watched) if read.is_ok() => watch.news(watched)?,
            _ => vec![(0, News::Entry)],
        };
        Ok(Read { batches: batches(read.unwrap_or_default(), &keys)?, news })
    }

    async fn watch(&self, streams: &[(Arc<str>, Position)], block: Duration) -> Result<Vec<(usize, News)>> {
        let mut watch = self.watch_of(streams.iter().map(|(stream, position)| (stream, *position)), block);
        let connection = self.connect(&watch.keys[0]).await?;
        let watched = self.send(connection, Effect::Repeatable, watch.command.take(), block).await?;
        watch.news(watched)
    }
}

impl Watch {
    fn news(&self, reply: Value) -> Result<Vec<(usize, News)>> {
        Ok(by_place(reply, &self.keys)?.into_iter().map(|(place, _)| self.meanings[place]).collect())
    }
}

fn with_streams(mut command: Cmd, block: Duration, keys: &[Vec<u8>], ids: &[String]) -> Cmd {
    if !block.is_zero() {
        command.arg("BLOCK").arg(millis(block));
    }
    command.arg("STREAMS").arg(keys).arg(ids);
    command
}

fn batches(reply: Value, keys: &[Vec<u8>]) -> Result<Vec<(usize, Vec<Entry>)>> {
    let read_batch = |(place, batch)| {
        Ok((place, reply::list(batch)?.into_iter().map(entries::entry).collect::<Result<_>>()?))
    };
    by_place(reply, keys)?.into_iter().map(read_batch).collect()
}

/// The entries of each key that has any, by its place.
fn by_place(reply: Value, keys: &[Vec<u8>]) -> Result<Vec<(usize, Value)>> {
    // Replies keep the order of the keys, so each search starts where the last one ended.
    let mut asked = keys.iter().enumerate().cycle();
    let place = |batch| {
        let [key, entries] = reply::tuple(batch)?;
        let key = reply::bytes(key)?;
        let found = asked.by_ref().take(keys.len()).find(|(_, asked)| **asked == key);
        Ok((found.ok_or_else(|| reply::unexpected("from a stream that was asked for"))?.0, entries))
    };
    reply::list(reply)?.into_iter().map(place).collect()
}
