//! Dead letters, statistics and trimming on Redis.

use async_trait::async_trait;
use redis::Value;
use serde::Serialize;
use serde_json::json;

use super::operating::RedisOperator;
use super::scripts::{
    COUNT_UNREAD, Caller, EXCESS_LETTERS, MARK_ADD_TIMES, NO_DATA, READ_LETTERS, REMOVE_LETTERS, STATS, TRIM,
    flag,
};
use super::{RedisStreams, entries};
use crate::backend::redis::reply;
use crate::duration::millis;
use crate::error::Result;
use crate::stream::operating::OperatorPort;
use crate::stream::upkeep::{
    DeadLetter, Excess, Fate, GroupStats, Keep, LISTED_BYTES, LetterLimits, LetterPort, StreamStats, Trimmed,
    UpkeepPort,
};
use crate::stream::{Entry, EntryId};

/// Where the server's own lag cannot be trusted, unread entries are counted in so many more steps before the count
/// stands as a lower bound.
const MAX_COUNTING_STEPS: usize = 19;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct TrimOptions {
    keep_count: Option<u64>,
    keep_age: Option<u64>,
    /// A stream with no group is trimmed too.
    needs_no_group: bool,
}

#[async_trait]
impl UpkeepPort for RedisStreams {
    async fn stats(&self, stream: &str) -> Result<StreamStats> {
        let (caller, mut groups) = (Caller::on_stream(self.0.clone(), stream), Vec::new());
        loop {
            let [whole, rows, has_more, is_unmarked] =
                reply::tuple(caller.call(&STATS, json!({ "skip": groups.len() }), NO_DATA).await?)?;
            for row in reply::list(rows)? {
                groups.push(group_stats(&caller, row).await?);
            }
            if flag(has_more)? {
                continue;
            }
            if flag(is_unmarked)? {
                // The figures are good without it, also for a user or a server that may only read.
                drop(caller.call(&MARK_ADD_TIMES, (), NO_DATA).await);
            }
            let [length, timers, overdue_timers, overdue_age, oldest_age] = reply::tuple(whole)?;
            return Ok(StreamStats {
                length: reply::number(length)?,
                timers: reply::number(timers)?,
                overdue_timers: reply::number(overdue_timers)?,
                overdue_age: reply::optional(overdue_age, reply::number)?,
                oldest_age: reply::optional(oldest_age, reply::number)?,
                groups,
            });
        }
    }

    async fn trim_step(&self, stream: &str, keep: Keep) -> Result<Trimmed> {
        let none = TrimOptions::default();
        let options = match keep {
            Keep::Nothing => none,
            Keep::Newest(count) => TrimOptions { keep_count: Some(count), needs_no_group: true, ..none },
            Keep::Recent(age) => TrimOptions { keep_age: Some(millis(age)), needs_no_group: true, ..none },
            Keep::Younger(age) => TrimOptions { keep_age: Some(millis(age)), ..none },
        };
        let caller = Caller::on_stream(self.0.clone(), stream);
        let [count, has_more] = reply::tuple(caller.call(&TRIM, options, NO_DATA).await?)?;
        Ok(Trimmed { count: reply::number(count)?, has_more: flag(has_more)? })
    }

    fn letters(&self, stream: &str, group: &str) -> Box<dyn LetterPort> {
        Box::new(RedisLetters(Caller::on_group(self.0.clone(), stream, group)))
    }

    fn operator(&self, stream: &str, group: &str) -> Box<dyn OperatorPort> {
        Box::new(RedisOperator::new(self.0.clone(), stream, group))
    }
}

struct RedisLetters(Caller);

#[derive(Serialize)]
struct LetterOptions {
    /// `count`, `ids` or `letters`.
    wants: &'static str,
    after: String,
    limit: usize,
    /// The page ends once it has this much.
    bytes: usize,
}

impl RedisLetters {
    async fn read(&self, wants: &'static str, after: EntryId, limit: usize) -> Result<Value> {
        let options = LetterOptions { wants, after: after.to_string(), limit, bytes: LISTED_BYTES };
        self.0.call(&READ_LETTERS, options, NO_DATA).await
    }
}

#[async_trait]
impl LetterPort for RedisLetters {
    async fn count(&self) -> Result<u64> {
        reply::number(self.read("count", EntryId::ZERO, 0).await?)
    }

    async fn list(&self, after: EntryId, limit: usize) -> Result<Vec<DeadLetter>> {
        reply::list(self.read("letters", after, limit).await?)?.into_iter().map(dead_letter).collect()
    }

    async fn ids(&self, after: EntryId, limit: usize) -> Result<Vec<EntryId>> {
        reply::list(self.read("ids", after, limit).await?)?.into_iter().map(entries::id).collect()
    }

    async fn excess(&self, limits: LetterLimits, after: EntryId) -> Result<Excess> {
        let max_age = limits.max_age.map(millis);
        let options = json!({ "maxCount": limits.max_count, "maxAge": max_age, "after": after.to_string() });
        let [ids, rest_after] = reply::tuple(self.0.call(&EXCESS_LETTERS, options, NO_DATA).await?)?;
        Ok(Excess {
            ids: reply::list(ids)?.into_iter().map(entries::id).collect::<Result<_>>()?,
            rest_after: reply::optional(rest_after, entries::id)?,
        })
    }

    async fn remove(&self, ids: &[EntryId], fate: Fate) -> Result<u64> {
        let options = json!({ "replays": fate == Fate::Replay });
        reply::number(self.0.call(&REMOVE_LETTERS, options, entries::id_texts(ids)).await?)
    }
}

async fn group_stats(caller: &Caller, row: Value) -> Result<GroupStats> {
    let [name, lag, counted_to, pending, retrying, dead, consumers, held, is_paused, oldest_age] =
        reply::tuple(row)?;
    let (mut lag, mut counted_to) = (reply::number(lag)?, reply::optional(counted_to, reply::text)?);
    for _ in 0..MAX_COUNTING_STEPS {
        let Some(after) = &counted_to else { break };
        let [count, stopped_at] =
            reply::tuple(caller.call(&COUNT_UNREAD, json!({ "after": after }), NO_DATA).await?)?;
        (lag, counted_to) = (lag + reply::number(count)?, reply::optional(stopped_at, reply::text)?);
    }
    Ok(GroupStats {
        name: String::from_utf8_lossy(&reply::bytes(name)?).into(),
        lag,
        is_lag_exact: counted_to.is_none(),
        pending: reply::number(pending)?,
        retrying: reply::number(retrying)?,
        dead: reply::number(dead)?,
        consumers: reply::number(consumers)?,
        held: reply::number(held)?,
        is_paused: flag(is_paused)?,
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
