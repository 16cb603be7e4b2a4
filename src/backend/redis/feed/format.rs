//! The hash `format`, which says how a store is laid out.
//!
//! `version` is the format that the store has or is on its way to, and `migrated` the last one that it has reached.
//! So a release that does not know `version` refuses the store from the first step of a migration on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use redis::Value;

use super::shards::{count_on_cluster, is_known_count};
use crate::backend::redis::connection::{Effect, NotOnKvrocks};
use crate::backend::redis::lua::feed as lua;
use crate::backend::redis::{Link, reply};
use crate::error::{Error, Result, quoted};

/// The format that this code reads and writes, which is that of the last migration.
pub const VERSION: u32 = 6;

pub struct Format {
    link: Arc<Link>,
    key: String,
    /// A store keeps the number of shards that it was created with.
    pub shards: usize,
    /// The last version that the store had reached when it was opened.
    pub migrated: u32,
    is_recorded: AtomicBool,
}

impl Format {
    /// Writes only for a new store. If the server takes no writes for now, that is left to the store's first change.
    pub async fn open(link: Arc<Link>, prefix: &str) -> Result<Self> {
        let prefix = format!("{}{prefix}", link.key_prefix());
        let shards = if link.is_cluster() { count_on_cluster(&prefix)? } else { 1 };
        let key = format!("{prefix}format");
        let mut format = Self { link, key, shards, migrated: VERSION, is_recorded: AtomicBool::new(false) };
        let read = redis::cmd("HMGET").arg(&format.key).arg(&["version", "migrated", "shards"]).take();
        let mut stored = format.parse(format.link.run(Effect::Repeatable, read).await?)?;
        if stored.is_none() {
            match format.write(&format.link, 0).await {
                Err(error) if reply::refuses_writes(&error) => {}
                written => stored = written?,
            }
        }
        if let Some(stored) = stored {
            (format.migrated, format.shards) = stored;
            format.is_recorded = AtomicBool::new(true);
        }
        Ok(format)
    }

    /// Comes before any change, in case the store was new and could not be recorded when it was opened.
    pub async fn record(&self) -> Result<()> {
        if !self.is_recorded.load(Ordering::Relaxed) {
            if self.write(&self.link, 0).await? != Some((VERSION, self.shards)) {
                return Err(Error::unsupported(format!(
                    "Another process has created the feed store at {} in another format. Open it again.",
                    quoted(&self.key)
                )));
            }
            self.is_recorded.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Notes that the store has reached `version`, and is on its way to the latest.
    pub async fn note_migrated(&self, version: u32) -> Result<()> {
        let link = self.link.not_on_kvrocks(NotOnKvrocks::Migration);
        self.write(&link, version).await.map(drop)
    }

    async fn write(&self, link: &Link, migrated: u32) -> Result<Option<(u32, usize)>> {
        let args = (VERSION, migrated, self.shards);
        self.parse(link.eval(&lua::WRITE_FORMAT, &[self.key.as_bytes()], &args).await?)
    }

    /// The version that the store has reached and its number of shards, or `None` if there is no store.
    fn parse(&self, fields: Value) -> Result<Option<(u32, usize)>> {
        let [version, migrated, shards] =
            reply::tuple(fields)?.map(|field| reply::optional(field, reply::text));
        let (version, shards) = match (version?, shards?) {
            (None, None) => return Ok(None),
            (version, shards) => (version.unwrap_or_default(), shards.unwrap_or_default()),
        };
        let reached = migrated?.unwrap_or_else(|| version.clone());
        match (version.parse(), reached.parse(), shards.parse()) {
            (Ok(1..=VERSION), Ok(reached), Ok(count)) if is_known_count(count) => Ok(Some((reached, count))),
            _ => Err(Error::unsupported(format!(
                "The feed store at {} has format version {} with {} shards, which this release cannot read. \
                 Upgrade feedwire, or choose another prefix.",
                quoted(&self.key),
                quoted(&version),
                quoted(&shards)
            ))),
        }
    }
}
