//! Brings a keyspace of an earlier format up to date when a store opens. Every step is safe to repeat and to run twice
//! at once, so a migration that is cut short starts over.

use super::format::{MIGRATED, TARGET, VERSION, stored_version};
use super::{CassandraFeed, schema};
use crate::backend::cassandra::engine::Cql;
use crate::error::Result;
use crate::feed::Handle;
use crate::feed::transfer::Part;

const SCAN_HANDLES: Cql = "SELECT prefix, user_id, handle FROM @users_by_id";

impl CassandraFeed {
    pub(super) async fn migrate(&self) -> Result<()> {
        if stored_version(&*self.engine, MIGRATED).await? < Some(VERSION) {
            // The columns come first, so that a role which may not add them leaves the keyspace as it was.
            schema::add_later_columns(&*self.engine, &self.clock).await?;
            self.record_version(TARGET).await?;
            self.reserve_new_handle_keys().await?;
            self.record_version(MIGRATED).await?;
        }
        Ok(())
    }

    /// A handle with a sign or an invisible character has only the row of its verbatim key. It keeps that, and gets
    /// the row of its key too, unless another user has it. This covers the stores of every prefix.
    async fn reserve_new_handle_keys(&self) -> Result<()> {
        let mut from = None;
        loop {
            let Part { items, next } = self.engine.scan(SCAN_HANDLES, from.as_deref()).await?;
            for mut row in items {
                if Handle::stored(row.text("handle")?).keys().count() > 1 {
                    let (engine, clock) = (self.engine.clone(), self.clock.clone());
                    let store = Self { engine, prefix: row.text("prefix")?, clock };
                    if let Some(account) = store.account(&row.text("user_id")?).await? {
                        store.reserve_handle(&account, account.handle.key()).await?;
                    }
                }
            }
            from = next;
            if from.is_none() {
                return Ok(());
            }
        }
    }
}
