//! Tables in this process. They run the same CQL as a server does, and refuse what it would refuse.

mod cql;
mod plan;
mod table;
#[cfg(test)]
mod tests;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;

use self::cql::{Name, invalid};
use self::plan::Plan;
use self::table::Table;
use super::engine::{Cql, Engine, Query, Read, Row};
use crate::clock::Host;
use crate::duration;
use crate::error::{Error, Result};
use crate::feed::Millis;
use crate::feed::transfer::Part;

/// Keeps the time in microseconds, which timestamps are, far from overflow.
const MAX_SKIPPED_MS: Millis = 1 << 52;

/// A named engine outlives its stores, as a server does.
static NAMED: Mutex<BTreeMap<String, Arc<MemoryEngine>>> = Mutex::new(BTreeMap::new());

pub struct MemoryEngine {
    host: Arc<dyn Host>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    tables: HashMap<Name, Table>,
    plans: HashMap<Cql, Plan>,
    /// Never goes back, even if the host's clock does: a tombstone would come to life.
    now: Millis,
    skipped_ms: Millis,
    last_timestamp: i64,
}

impl MemoryEngine {
    pub fn open(name: Option<String>, host: &Arc<dyn Host>) -> Arc<Self> {
        let new = || Arc::new(Self { host: host.clone(), state: Mutex::default() });
        name.map_or_else(new, |name| NAMED.lock().entry(name).or_insert_with(new).clone())
    }

    fn lock(&self) -> parking_lot::MutexGuard<'_, State> {
        let mut state = self.state.lock();
        state.now = state.now.max(self.host.now() as Millis + state.skipped_ms);
        state
    }
}

impl State {
    fn prepare(&mut self, query: &Query) -> Result<(&Plan, &mut Table)> {
        let plan = match self.plans.entry(query.cql) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let statement = cql::statement(query.cql)?;
                let table = self.tables.get(statement.table).ok_or_else(|| no_table(statement.table))?;
                slot.insert(Plan::new(statement, &table.definition)?)
            }
        };
        plan.check(&query.values)?;
        let name = plan.statement.table;
        Ok((plan, self.tables.get_mut(name).ok_or_else(|| no_table(name))?))
    }

    fn timestamp(&mut self) -> i64 {
        self.last_timestamp = (self.last_timestamp + 1).max(self.now * 1000);
        self.last_timestamp
    }

    fn write(&mut self, query: &Query) -> Result<bool> {
        let (now, timestamp) = (self.now, self.timestamp());
        let (plan, table) = self.prepare(query)?;
        table.write(plan, &query.values, now, timestamp)
    }
}

fn no_table(name: Name) -> Error {
    invalid(format!("there is no table {name}"))
}

#[async_trait]
impl Engine for MemoryEngine {
    fn now(&self) -> Millis {
        self.lock().now
    }

    fn timestamp(&self) -> i64 {
        self.lock().timestamp()
    }

    fn advance_time(&self, by: Duration) -> Result<()> {
        let mut state = self.lock();
        let skipped_ms = state.skipped_ms + duration::millis(by) as Millis;
        if skipped_ms > MAX_SKIPPED_MS {
            return Err(Error::invalid_option("The clock cannot go any further. Open a new store."));
        }
        state.skipped_ms = skipped_ms;
        Ok(())
    }

    async fn table_names(&self) -> Result<Vec<String>> {
        Ok(self.lock().tables.keys().map(|name| (*name).to_owned()).collect())
    }

    async fn column_names(&self, table: &str) -> Result<Vec<String>> {
        let state = self.lock();
        let columns = state.tables.get(table).into_iter().flat_map(|table| &table.definition.columns);
        Ok(columns.map(|(name, _)| (*name).to_owned()).collect())
    }

    /// Only `CREATE TABLE`: no table here was made by an earlier version, so none needs altering.
    async fn change_schema(&self, cql: Cql) -> Result<()> {
        let definition = cql::definition(cql)?;
        self.lock().tables.entry(definition.name).or_insert_with(|| Table::new(definition));
        Ok(())
    }

    async fn select(&self, query: Query, _: Read) -> Result<Vec<Row>> {
        let mut state = self.lock();
        let now = state.now;
        let (plan, table) = state.prepare(&query)?;
        table.select(plan, &query.values, now)
    }

    /// All of it is in memory already, so it comes in one part.
    async fn scan(&self, cql: Cql, _: Option<&str>) -> Result<Part<Row>> {
        let (statement, state) = (cql::statement(cql)?, self.lock());
        let table = state.tables.get(statement.table).ok_or_else(|| no_table(statement.table))?;
        Ok(Part { items: table.scan(&statement.selected, state.now), next: None })
    }

    async fn write(&self, query: Query) -> Result<bool> {
        self.lock().write(&query)
    }

    async fn write_together(&self, queries: Vec<Query>) -> Result<()> {
        let mut state = self.lock();
        queries.iter().try_for_each(|query| state.prepare(query).map(drop))?;
        queries.iter().try_for_each(|query| state.write(query).map(drop))
    }
}
