//! What a back end does for one schema. Each method is atomic, and never sees an expired entity.

use async_trait::async_trait;

use super::term::Range;
use crate::error::{Code, Error, Result};

/// How much one step may take on, so that none holds a server for long. It always takes one entity.
pub const STEP_ENTITIES: usize = 250;
pub const STEP_TERMS: usize = 2_000;
pub const STEP_BYTES: usize = 1 << 20;

pub struct Record {
    pub id: String,
    /// JSON.
    pub data: String,
    /// Distinct, and without the term that every entity has.
    pub terms: Vec<String>,
}

pub enum Written {
    Done,
    /// The entity no longer holds the expected data.
    Changed,
    /// The index has this other definition, so the terms must be made again.
    Outdated(String),
}

#[derive(Clone, Copy)]
pub enum Expiry {
    AfterMs(i64),
    AtMs(i64),
}

pub struct Scan {
    pub range: Range,
    pub descending: bool,
    pub skip: u64,
    pub limit: usize,
    pub with_data: bool,
}

pub struct Row {
    pub entry: String,
    pub data: Option<String>,
}

pub struct Rows {
    pub rows: Vec<Row>,
    pub is_last: bool,
}

/// A rebuild that is under way. Any process may carry it on.
pub struct Build {
    pub number: u64,
    /// The entities up to this entry are done. It is empty at the start.
    pub cursor: String,
}

pub enum Progress {
    Continues,
    Finished,
    /// A rebuild to another definition has begun.
    Replaced,
}

#[async_trait]
pub trait Port: Send + Sync {
    /// The data of the first of `ids`: as many as fit in a step.
    async fn read(&self, ids: &[String]) -> Result<Vec<Option<String>>>;

    /// Stores entities with their terms, and keeps their expiry. Without an index the terms are left out.
    /// With `expected`, there is one record, and it is stored only in place of that data.
    async fn write(&self, definition: &str, records: &[Record], expected: Option<&str>) -> Result<Written>;

    /// Removes the first of `ids`, and says how many it dealt with.
    async fn remove(&self, ids: &[String]) -> Result<usize>;

    async fn expire(&self, ids: &[String], expiry: Expiry) -> Result<()>;

    /// The size of each range. Counting may stop at `enough`. Fails unless all of `tags` are built.
    async fn count(&self, tags: &[&str], ranges: &[Range], enough: u64) -> Result<Vec<u64>>;

    /// The first entries of a range. Fails unless all of `tags` are built.
    async fn scan(&self, tags: &[&str], scan: &Scan) -> Result<Rows>;

    /// The definition that writers follow. It is empty if there is no index.
    async fn definition(&self) -> Result<String>;

    /// Makes `definition` the one that writers follow, and gives the rebuild that is left to do, if any.
    /// Of the built tags, those among `tags` stay built. An empty definition means no index.
    /// With `replacing`, no definition but that one is replaced.
    async fn define(&self, definition: &str, tags: &[&str], replacing: Option<&str>)
    -> Result<Option<Build>>;

    /// Replaces the terms of those records whose data is unchanged, and notes the cursor.
    async fn reindex(&self, build: &Build, records: &[Record]) -> Result<Progress>;

    /// Ends a rebuild, and marks `tags` as built.
    async fn finish(&self, build: &Build, tags: &[&str]) -> Result<Progress>;
}

pub fn index_missing() -> Error {
    let message = "There is no index for this search, or it was made for another schema. Call createIndex().";
    Error::new(Code::IndexMissing, message)
}
