//! The entity port on Redis: one script for each step. docs/internals/storage-entities.md describes the keys.

use std::sync::Arc;
use std::vec::IntoIter;

use async_trait::async_trait;
use redis::{ToRedisArgs, Value};

use super::connection::Link;
use super::lua::entity::{
    COUNT, DEFINE, DEFINITION, EXPIRE, FINISH, READ, REINDEX, REMOVE, SCAN, UNINDEX, WRITE,
};
use super::script::Script;
use super::{reply, slots};
use crate::entity::port::{Build, Expiry, Port, Progress, Record, Row, Rows, Scan, Written, index_missing};
use crate::entity::term::Range;
use crate::error::{Error, Result, quoted};

pub struct RedisEntities {
    link: Arc<Link>,
    /// The root and the meta hash.
    keys: [Vec<u8>; 2],
}

impl RedisEntities {
    pub fn new(link: Arc<Link>, schema: &str) -> Self {
        let tag = schema.replace('%', "%25").replace('{', "%7B").replace('}', "%7D");
        let root = slots::beside(&link.key(format!("om:{{{tag}}}:")), "");
        let meta = [&root[..], b"meta"].concat();
        Self { link, keys: [root, meta] }
    }

    /// The word that starts the reply, and the rest. Words that mean the same from every script end here.
    async fn run(&self, script: &Script, args: impl ToRedisArgs) -> Result<(String, IntoIter<Value>)> {
        loop {
            // Mostly a search finds nothing to sweep, and `createIndex` nothing to change.
            let answer = self.link.eval_read(script, &self.keys, &args).await;
            let mut values = reply::list(answer?)?.into_iter();
            let status = reply::text(next(&mut values))?;
            match status.as_str() {
                // Many entities have expired, and each run sweeps a step's worth.
                "again" => {}
                "unbuilt" => return Err(index_missing()),
                "format" => {
                    return Err(Error::unsupported(format!(
                        "These entities are stored in format {}, and this release reads format 1. Upgrade feedwire.",
                        quoted(&reply::text(next(&mut values))?)
                    )));
                }
                _ => return Ok((status, values)),
            }
        }
    }
}

#[async_trait]
impl Port for RedisEntities {
    async fn read(&self, ids: &[String]) -> Result<Vec<Option<String>>> {
        self.run(&READ, ids).await?.1.map(|data| reply::optional(data, reply::text)).collect()
    }

    async fn write(&self, definition: &str, records: &[Record], expected: Option<&str>) -> Result<Written> {
        let (status, mut values) =
            self.run(&WRITE, (definition, expected.unwrap_or_default(), triples(records))).await?;
        Ok(match status.as_str() {
            "outdated" => Written::Outdated(reply::text(next(&mut values))?),
            "changed" => Written::Changed,
            _ => Written::Done,
        })
    }

    async fn remove(&self, ids: &[String]) -> Result<usize> {
        Ok(reply::number(next(&mut self.run(&REMOVE, ids).await?.1))? as usize)
    }

    async fn expire(&self, ids: &[String], expiry: Expiry) -> Result<()> {
        let when = match expiry {
            Expiry::AfterMs(ms) => ("after", ms),
            Expiry::AtMs(ms) => ("at", ms),
        };
        self.run(&EXPIRE, (when, ids)).await.map(drop)
    }

    async fn count(&self, tags: &[&str], ranges: &[Range], _enough: u64) -> Result<Vec<u64>> {
        let bounds: Vec<_> = ranges.iter().map(|range| (&range.from, &range.to)).collect();
        self.run(&COUNT, (tags.join(" "), bounds)).await?.1.map(reply::number).collect()
    }

    async fn scan(&self, tags: &[&str], scan: &Scan) -> Result<Rows> {
        let Scan { range, descending, skip, limit, with_data } = scan;
        let args = (tags.join(" "), &range.from, &range.to, descending, skip, limit, with_data);
        let (_, mut values) = self.run(&SCAN, args).await?;
        let is_last = reply::number(next(&mut values))? == 1;
        let mut rows = Vec::with_capacity(values.len() / 2);
        while let Some(entry) = values.next() {
            rows.push(Row {
                entry: reply::text(entry)?,
                data: reply::optional(next(&mut values), reply::text)?,
            });
        }
        Ok(Rows { rows, is_last })
    }

    async fn definition(&self) -> Result<String> {
        reply::text(next(&mut self.run(&DEFINITION, None::<&str>).await?.1))
    }

    async fn define(
        &self,
        definition: &str,
        tags: &[&str],
        replacing: Option<&str>,
    ) -> Result<Option<Build>> {
        let (status, mut values) = self.run(&DEFINE, (definition, tags.join(" "), replacing)).await?;
        if status != "ok" {
            return Ok(None);
        }
        Ok(Some(Build { number: reply::number(next(&mut values))?, cursor: reply::text(next(&mut values))? }))
    }

    async fn reindex(&self, build: &Build, mut records: &[Record]) -> Result<Progress> {
        let script = if records.iter().all(|record| record.terms.is_empty()) { &UNINDEX } else { &REINDEX };
        while !records.is_empty() {
            let (status, mut values) =
                self.run(script, (build.number, &build.cursor, triples(records))).await?;
            if status != "ok" {
                return Ok(ending(&status));
            }
            records = records.get(reply::number(next(&mut values))? as usize..).unwrap_or_default();
        }
        Ok(Progress::Continues)
    }

    async fn finish(&self, build: &Build, tags: &[&str]) -> Result<Progress> {
        Ok(ending(&self.run(&FINISH, (build.number, tags.join(" "))).await?.0))
    }
}

fn next(values: &mut IntoIter<Value>) -> Value {
    values.next().unwrap_or_default()
}

fn triples(records: &[Record]) -> Vec<(&str, &str, String)> {
    records.iter().map(|record| (record.id.as_str(), record.data.as_str(), record.terms.join("\0"))).collect()
}

fn ending(status: &str) -> Progress {
    if status == "replaced" { Progress::Replaced } else { Progress::Finished }
}
