//! Dead letters, statistics and trimming on Redis.

use std::sync::Arc;

use async_trait::async_trait;
use redis::{ToRedisArgs, Value};

use super::group::or_empty;
use super::operating::RedisOperator;
use super::scripts::{self, EXCESS_LETTERS, Keys, MARK_ADD_TIMES, READ_LETTERS, REMOVE_LETTERS, STATS, TRIM};
use super::{RedisStreams, entries};
use crate::backend::redis::connection::Link;
use crate::backend::redis::reply;
use crate::backend::redis::script::Script;
use crate::duration::millis;
use crate::error::Result;
use crate::stream::operating::OperatorPort;
use crate::stream::upkeep::{
    DeadLetter, Excess, Fate, GroupStats, Keep, LISTED_BYTES, LetterLimits, LetterPort, StreamStats, Trimmed,
    UpkeepPort,
};
use crate::stream::{Entry, EntryId};

#[async_trait]
impl UpkeepPort for RedisStreams {
    async fn stats(&self, stream: &str) -> Result<StreamStats> {
        let keys = scripts::stream_keys(&self.0, stream);
        let mut groups = Vec::new();
        loop {
            let [length, rows, has_more, timers, is_unmarked] =
                reply::tuple(self.0.eval(&STATS, &keys, &groups.len()).await?)?;
            for row in reply::list(rows)? {
                groups.push(group_stats(row)?);
            }
            if reply::number(has_more)? == 0 {
                if reply::number(is_unmarked)? == 1 {
                    // The figures are good without it, also for a user or a server that may only read.
                    drop(self.0.eval(&MARK_ADD_TIMES, &keys, &None::<u8>).await);
                }
                return Ok(StreamStats {
                    length: reply::number(length)?,
                    timers: reply::number(timers)?,
                    groups,
                });
            }
        }
    }

    async fn trim_step(&self, stream: &str, keep: Keep) -> Result<Trimmed> {
        let keep = match keep {
            Keep::Nothing => None,
            Keep::Newest(count) => Some(("count", count)),
            Keep::Recent(age) => Some(("recent", millis(age))),
            Keep::Younger(age) => Some(("age", millis(age))),
        };
        let keys = scripts::stream_keys(&self.0, stream);
        let [count, has_more] = reply::tuple(self.0.eval(&TRIM, &keys, &keep).await?)?;
        Ok(Trimmed { count: reply::number(count)?, has_more: reply::number(has_more)? != 0 })
    }

    fn letters(&self, stream: &str, group: &str) -> Box<dyn LetterPort> {
        let keys = scripts::group_keys(&self.0, stream, group);
        Box::new(RedisLetters { link: self.0.clone(), keys, group: group.to_owned() })
    }

    fn operator(&self, stream: &str, group: &str) -> Box<dyn OperatorPort> {
        Box::new(RedisOperator::new(self.0.clone(), stream, group))
    }
}

struct RedisLetters {
    link: Arc<Link>,
    keys: Keys,
    group: String,
}

impl RedisLetters {
    /// No consumer is acting, so the name and the instance are empty.
    async fn run(&self, script: &Script, args: impl ToRedisArgs) -> Result<Value> {
        self.link.eval(script, &self.keys, &(&self.group, "", "", args)).await
    }
}

#[async_trait]
impl LetterPort for RedisLetters {
    async fn count(&self) -> Result<u64> {
        reply::number(self.run(&READ_LETTERS, "count").await?)
    }

    async fn list(&self, after: EntryId, limit: usize) -> Result<Vec<DeadLetter>> {
        let rows = self.run(&READ_LETTERS, ("letters", after.to_string(), limit, LISTED_BYTES)).await?;
        reply::list(rows)?.into_iter().map(dead_letter).collect()
    }

    async fn ids(&self, after: EntryId, limit: usize) -> Result<Vec<EntryId>> {
        let ids = self.run(&READ_LETTERS, ("ids", after.to_string(), limit, 0)).await?;
        reply::list(ids)?.into_iter().map(entries::id).collect()
    }

    async fn excess(&self, limits: LetterLimits, after: EntryId) -> Result<Excess> {
        let args = (or_empty(limits.max_count), or_empty(limits.max_age.map(millis)), after.to_string());
        let [ids, rest_after] = reply::tuple(self.run(&EXCESS_LETTERS, args).await?)?;
        Ok(Excess {
            ids: reply::list(ids)?.into_iter().map(entries::id).collect::<Result<_>>()?,
            rest_after: reply::optional(rest_after, entries::id)?,
        })
    }

    async fn remove(&self, ids: &[EntryId], fate: Fate) -> Result<u64> {
        let fate = if fate == Fate::Replay { "replay" } else { "purge" };
        let ids: Vec<String> = ids.iter().map(EntryId::to_string).collect();
        reply::number(self.run(&REMOVE_LETTERS, (fate, ids)).await?)
    }
}

fn group_stats(row: Value) -> Result<GroupStats> {
    let [name, lag, pending, retrying, dead, consumers, held, is_paused, oldest_age] = reply::tuple(row)?;
    Ok(GroupStats {
        name: String::from_utf8_lossy(&reply::bytes(name)?).into(),
        lag: reply::optional(lag, reply::number)?,
        pending: reply::number(pending)?,
        retrying: reply::number(retrying)?,
        dead: reply::number(dead)?,
        consumers: reply::number(consumers)?,
        held: reply::number(held)?,
        is_paused: reply::number(is_paused)? == 1,
        oldest_age: reply::optional(oldest_age, reply::number)?,
    })
}

fn dead_letter(row: Value) -> Result<DeadLetter> {
    let [id, body, error, attempts, failed_at, details] = reply::tuple(row)?;
    Ok(DeadLetter {
        entry: Entry { id: entries::id(id)?, fields: entries::fields(body)? },
        error: reply::text(error)?,
        attempts: reply::number(attempts)? as u32,
        failed_at: reply::number(failed_at)?,
        details: reply::optional(details, reply::text)?,
    })
}
