//! The join port on Redis: a range read and a pipeline here, and SORT in `sort`.

mod sort;

use std::ops::Bound;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use async_trait::async_trait;
use redis::{Pipeline, Value};

use super::connection::{Effect, Link, NotOnKvrocks};
use super::lua::join::IDS;
use super::reply;
use crate::error::Result;
use crate::join::{Fields, Ids, Pattern, Port, Query, Range, Scores, Shortcut, Window};

/// Far below the default bound on waiting commands, which other calls share.
const PIPELINE_ROWS: usize = 5000;

pub struct RedisJoins {
    link: Arc<Link>,
    sort_link: Arc<Link>,
    is_sort_denied: AtomicBool,
    has_paged_a_set: AtomicBool,
}

impl RedisJoins {
    pub fn new(link: Arc<Link>) -> Self {
        Self {
            sort_link: link.not_on_kvrocks(NotOnKvrocks::Sort),
            link,
            is_sort_denied: AtomicBool::new(false),
            has_paged_a_set: AtomicBool::new(false),
        }
    }

    async fn by_score(&self, key: &[u8], (min, max): Scores, range: Range) -> Result<Vec<Vec<u8>>> {
        let (min, max) = (score(min, "-inf"), score(max, "+inf"));
        let mut command = redis::cmd("ZRANGE");
        if range.descending {
            command.arg(key).arg(max).arg(min).arg("BYSCORE").arg("REV");
        } else {
            command.arg(key).arg(min).arg(max).arg("BYSCORE");
        }
        command.arg(limit(range.window));
        strings(self.link.run(Effect::Repeatable, command).await?)
    }
}

#[async_trait]
impl Port for RedisJoins {
    async fn shortcut(&self, query: &Query) -> Result<Option<Shortcut>> {
        self.sort(query).await
    }

    async fn ids(&self, key: &str, range: Range) -> Result<Ids> {
        let key = self.link.key(key);
        if let Some(scores) = range.scores {
            return self.by_score(&key, scores, range).await.map(Ids::InOrder);
        }
        let [is_set, ids] = reply::tuple(self.link.eval(&IDS, &[key], &places(range)).await?)?;
        let mut ids = strings(ids)?;
        if range.descending {
            ids.reverse();
        }
        Ok(if reply::number(is_set)? == 1 { Ids::Unordered(ids) } else { Ids::InOrder(ids) })
    }

    async fn hashes(
        &self,
        hash: &Pattern,
        ids: &[Vec<u8>],
        fields: Option<&[String]>,
    ) -> Result<Vec<Fields>> {
        let mut hashes = Vec::with_capacity(ids.len());
        for ids in ids.chunks(PIPELINE_ROWS) {
            let mut commands = Pipeline::with_capacity(ids.len());
            for id in ids {
                let name = if fields.is_some() { "HMGET" } else { "HGETALL" };
                commands.cmd(name).arg(self.link.key(hash.key(id))).arg(fields);
            }
            for reply in self.link.send(Effect::Repeatable, &commands).await? {
                hashes.push(match reply::list(reply) {
                    // As in SORT, so that one stray key does not fail the page.
                    Err(error) if error.is_refusal("WRONGTYPE") => Fields::NONE,
                    items if fields.is_some() => Fields::Asked(values(items?.into_iter())?),
                    items => Fields::All(pairs(items?)?),
                });
            }
        }
        Ok(hashes)
    }
}

/// The first and the last place of a range, where -1 is the highest.
fn places(Range { window, descending, .. }: Range) -> (i64, i64) {
    let first = place(window.offset);
    match (window.count.map(place), descending) {
        (Some(0), _) => (1, 0),
        (Some(count), false) => (first, first + count - 1),
        (None, false) => (first, -1),
        (Some(count), true) => (-first - count, -first - 1),
        (None, true) => (0, -first - 1),
    }
}

fn limit(window: Window) -> (&'static str, i64, i64) {
    ("LIMIT", place(window.offset), window.count.map_or(-1, place))
}

/// Kvrocks takes places of 32 bits, and the sum of two must fit. No key has a billion elements.
fn place(number: usize) -> i64 {
    number.min(1 << 30) as i64
}

fn score(bound: Bound<f64>, open_end: &str) -> String {
    match bound {
        Bound::Included(score) => format!("{score:?}"),
        Bound::Excluded(score) => format!("({score:?}"),
        Bound::Unbounded => open_end.to_owned(),
    }
}

fn strings(reply: Value) -> Result<Vec<Vec<u8>>> {
    reply::list(reply)?.into_iter().map(reply::bytes).collect()
}

fn values(items: impl Iterator<Item = Value>) -> Result<Vec<Option<Vec<u8>>>> {
    items.map(|item| reply::optional(item, reply::bytes)).collect()
}

fn pairs(items: Vec<Value>) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let mut items = items.into_iter().map(reply::bytes);
    std::iter::from_fn(|| items.next().zip(items.next())).map(|(name, value)| Ok((name?, value?))).collect()
}
