//! The operator's port on Redis: one script for each step.

use std::sync::Arc;

use async_trait::async_trait;
use redis::{ToRedisArgs, Value};

use super::entries;
use super::scripts::{self, Keys};
use crate::backend::redis::connection::Link;
use crate::backend::redis::reply;
use crate::backend::redis::script::Script;
use crate::error::{Code, Error, Result, quoted};
use crate::stream::operating::{EntryStatus, Marks, OperatorPort, Position, State};
use crate::stream::upkeep::LISTED_BYTES;
use crate::stream::{Entry, EntryId};

pub struct RedisOperator {
    link: Arc<Link>,
    keys: Keys,
    stream: String,
    group: String,
}

impl RedisOperator {
    pub fn new(link: Arc<Link>, stream: &str, group: &str) -> Self {
        Self {
            keys: scripts::group_keys(&link, stream, group),
            link,
            stream: stream.into(),
            group: group.into(),
        }
    }

    /// No consumer is acting, so the name and the instance are empty.
    async fn run(&self, script: &Script, args: &[String]) -> Result<Value> {
        match self.link.eval(script, &self.keys, &(&self.group, "", "", args)).await {
            Err(error) if error.is_refusal("NOGROUP") => {
                let (stream, group) = (quoted(&self.stream), quoted(&self.group));
                let message = format!(
                    "There is no group {group} on a stream {stream}. Check both names, and keyPrefix."
                );
                Err(Error::new(Code::GroupNotFound, message))
            }
            reply => reply,
        }
    }
}

#[async_trait]
impl OperatorPort for RedisOperator {
    async fn list(
        &self,
        state: State,
        after: EntryId,
        limit: usize,
    ) -> Result<(Vec<EntryStatus>, Option<EntryId>)> {
        let state = serde_json::json!(state).as_str().unwrap_or_default().to_owned();
        let args = [state, after.to_string(), limit.to_string(), LISTED_BYTES.to_string()];
        let [rows, rest_after] = reply::tuple(self.run(&scripts::LIST_ENTRIES, &args).await?)?;
        Ok((
            reply::list(rows)?.into_iter().map(status).collect::<Result<_>>()?,
            reply::optional(rest_after, entries::id)?,
        ))
    }

    async fn explain(&self, id: EntryId) -> Result<(EntryStatus, Option<String>)> {
        let [row, label] = reply::tuple(self.run(&scripts::EXPLAIN, &[id.to_string()]).await?)?;
        Ok((status(row)?, reply::optional(label, reply::text)?))
    }

    async fn find_lock_holders(&self, label: &str, cursor: u64) -> Result<(Vec<EntryId>, u64)> {
        let [cursor, ids] =
            reply::tuple(self.run(&scripts::FIND_TURN, &[label.into(), cursor.to_string()]).await?)?;
        Ok((reply::list(ids)?.into_iter().map(entries::id).collect::<Result<_>>()?, reply::number(cursor)?))
    }

    async fn retry_now(&self, ids: &[EntryId], most: usize) -> Result<(u64, u64)> {
        let args = [vec![most.to_string()], texts(ids)].concat();
        let [count, left] = reply::tuple(self.run(&scripts::RETRY_NOW, &args).await?)?;
        Ok((reply::number(count)?, reply::number(left)?))
    }

    async fn remove(&self, ids: &[EntryId]) -> Result<u64> {
        reply::number(self.run(&scripts::DROP_ENTRIES, &texts(ids)).await?)
    }

    async fn set_paused(&self, is_paused: bool) -> Result<()> {
        self.run(&scripts::SET_PAUSED, &[u8::from(is_paused).to_string()]).await.map(drop)
    }

    async fn seek(&self, to: Position) -> Result<()> {
        let args = match to {
            Position::Id(start) => ["id".to_owned(), entries::start_id(start)],
            Position::Time(ms) => ["time".to_owned(), ms.to_string()],
        };
        self.run(&scripts::SEEK, &args).await.map(drop)
    }

    async fn destroy(&self) -> Result<bool> {
        let mut has_removed = false;
        let name = loop {
            let [alive, removed, has_more] = reply::tuple(self.run(&scripts::DESTROY_GROUP, &[]).await?)?;
            has_removed |= reply::number(removed)? == 1;
            match reply::list(alive)?.pop() {
                Some(name) => break name,
                None if reply::number(has_more)? == 0 => return Ok(has_removed),
                None => {}
            }
        };
        let message = format!(
            "The consumer {} of the group {} is alive, and would create it again. Close the consumers first. One that was \
             killed counts for three seconds more.",
            quoted(&reply::text(name)?),
            quoted(&self.group)
        );
        Err(Error::new(Code::GroupInUse, message))
    }

    async fn mark_running(&self, Marks { consumer, running, ended, is_full }: &Marks) -> Result<bool> {
        let args = (&self.group, consumer, "", is_full, ended.len(), ended, running).to_redis_args();
        Ok(reply::number(self.link.eval(&scripts::MARK_RUNNING, &self.keys, &args).await?)? == 1)
    }
}

fn texts(ids: &[EntryId]) -> Vec<String> {
    ids.iter().map(EntryId::to_string).collect()
}

fn status(row: Value) -> Result<EntryStatus> {
    let [id, body, facts] = reply::tuple(row)?;
    let facts =
        serde_json::from_slice(&reply::bytes(facts)?).map_err(|_| reply::unexpected("an entry's facts"))?;
    Ok(EntryStatus { entry: Entry { id: entries::id(id)?, fields: entries::fields(body)? }, facts })
}
