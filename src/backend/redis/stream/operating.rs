//! The operator's port on Redis: one script for each step.

use std::sync::Arc;

use async_trait::async_trait;
use redis::Value;
use serde::Serialize;
use serde_json::json;

use super::entries;
use super::scripts::{self, Caller, flag};
use crate::backend::redis::connection::Link;
use crate::backend::redis::reply;
use crate::backend::redis::script::Script;
use crate::error::{Code, Error, Result, quoted};
use crate::stream::operating::{EntryStatus, Listed, Marks, OperatorPort, Page, Position, State};
use crate::stream::upkeep::LISTED_BYTES;
use crate::stream::{Entry, EntryId};

pub struct RedisOperator {
    caller: Caller,
    stream: String,
    group: String,
}

#[derive(Serialize)]
struct ListOptions {
    state: State,
    after: String,
    offset: u64,
    limit: usize,
    /// The page ends once it has this much.
    bytes: usize,
}

impl RedisOperator {
    pub fn new(link: Arc<Link>, stream: &str, group: &str) -> Self {
        Self { caller: Caller::on_group(link, stream, group), stream: stream.into(), group: group.into() }
    }

    async fn run(&self, script: &Script, options: impl Serialize, ids: &[EntryId]) -> Result<Value> {
        match self.caller.call(script, options, entries::id_texts(ids)).await {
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
    async fn list(&self, &Page { state, after, offset, limit }: &Page) -> Result<Listed> {
        let options = ListOptions { state, after: after.to_string(), offset, limit, bytes: LISTED_BYTES };
        let [rows, rest_after, passed] = reply::tuple(self.run(&scripts::LIST_ENTRIES, options, &[]).await?)?;
        Ok(Listed {
            entries: reply::list(rows)?.into_iter().map(status).collect::<Result<_>>()?,
            rest_after: reply::optional(rest_after, entries::id)?,
            passed: reply::number(passed)?,
        })
    }

    async fn explain(&self, id: EntryId) -> Result<(EntryStatus, Option<String>)> {
        let [row, label] =
            reply::tuple(self.run(&scripts::EXPLAIN, json!({ "id": id.to_string() }), &[]).await?)?;
        Ok((status(row)?, reply::optional(label, reply::text)?))
    }

    async fn find_lock_holders(&self, label: &str, cursor: u64) -> Result<(Vec<EntryId>, u64)> {
        let options = json!({ "label": label, "cursor": cursor.to_string() });
        let [cursor, ids] = reply::tuple(self.run(&scripts::FIND_LOCK_HOLDERS, options, &[]).await?)?;
        Ok((reply::list(ids)?.into_iter().map(entries::id).collect::<Result<_>>()?, reply::number(cursor)?))
    }

    async fn retry_now(&self, ids: &[EntryId], most: usize) -> Result<(u64, u64)> {
        let [count, left] = reply::tuple(self.run(&scripts::RETRY_NOW, json!({ "most": most }), ids).await?)?;
        Ok((reply::number(count)?, reply::number(left)?))
    }

    async fn remove(&self, ids: &[EntryId]) -> Result<u64> {
        reply::number(self.run(&scripts::DROP_ENTRIES, (), ids).await?)
    }

    async fn set_paused(&self, is_paused: bool) -> Result<()> {
        self.run(&scripts::SET_PAUSED, json!({ "isPaused": is_paused }), &[]).await.map(drop)
    }

    async fn seek(&self, to: Position) -> Result<()> {
        let options = match to {
            Position::Id(start) => json!({ "after": entries::start_id(start) }),
            Position::Time(ms) => json!({ "time": ms }),
        };
        if flag(self.run(&scripts::SEEK, options, &[]).await?)? {
            return Ok(());
        }
        Err(Error::invalid_option(
            "That lies in the future, by the server's clock. Check its time zone. To skip all that the stream has \
             now, seek to '$'.",
        ))
    }

    async fn destroy(&self) -> Result<bool> {
        let mut has_removed = false;
        let name = loop {
            let [alive, removed, has_more] = reply::tuple(self.run(&scripts::DESTROY_GROUP, (), &[]).await?)?;
            has_removed |= flag(removed)?;
            match reply::list(alive)?.pop() {
                Some(name) => break name,
                None if !flag(has_more)? => return Ok(has_removed),
                None => {}
            }
        };
        let message = format!(
            "The consumer {} of the group {} is alive, and would create it again. Close the consumers first. One that was \
             killed counts for some seconds more.",
            quoted(&reply::text(name)?),
            quoted(&self.group)
        );
        Err(Error::new(Code::GroupInUse, message))
    }

    async fn mark_running(&self, marks: &Marks) -> Result<bool> {
        flag(self.run(&scripts::MARK_RUNNING, marks, &[]).await?)
    }
}

fn status(row: Value) -> Result<EntryStatus> {
    let [id, body, facts] = reply::tuple(row)?;
    let facts =
        serde_json::from_slice(&reply::bytes(facts)?).map_err(|_| reply::unexpected("an entry's facts"))?;
    Ok(EntryStatus { entry: Entry { id: entries::id(id)?, fields: entries::fields(body)? }, facts })
}
