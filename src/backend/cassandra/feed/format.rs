//! The version of a keyspace's format.
//!
//! `feed_format` has a row for the version that the keyspace has or is on its way to, by which a release refuses what
//! it does not know, and a row for the last version that it has reached.

use super::CassandraFeed;
use crate::backend::cassandra::engine::{Cql, Engine, Read, query};
use crate::error::{Error, Result};

pub const VERSION: i64 = 3;

/// The names of the two rows.
pub const TARGET: &str = "feedwire";
pub const MIGRATED: &str = "migrated";

const GET_FORMAT: Cql = "SELECT version FROM @feed_format WHERE name = ?";
const SET_FORMAT: Cql = "INSERT INTO @feed_format (name, version) VALUES (?, ?) USING TIMESTAMP ?";

pub async fn refuse_unknown(engine: &dyn Engine) -> Result<()> {
    match stored_version(engine, TARGET).await? {
        Some(version) if !(1..=VERSION).contains(&version) => Err(Error::unsupported(format!(
            "This keyspace holds feeds in format {version}, and this version of feedwire reads formats up to \
             {VERSION}. Upgrade feedwire, or use another keyspace."
        ))),
        _ => Ok(()),
    }
}

pub async fn stored_version(engine: &dyn Engine, name: &str) -> Result<Option<i64>> {
    let mut rows = engine.select(query!(GET_FORMAT, name), Read::Plain).await?;
    rows.pop().map(|mut row| row.int("version")).transpose()
}

impl CassandraFeed {
    pub(super) async fn record_version(&self, name: &str) -> Result<()> {
        let mut rounds = self.overrule();
        while stored_version(&*self.engine, name).await? < Some(VERSION) {
            self.engine.write(query!(SET_FORMAT, name, VERSION, rounds.next().await?)).await?;
        }
        Ok(())
    }
}
