//! Brings a store that an earlier release wrote to today's format, when it is opened.
//!
//! A migration visits some kinds of key in each shard, a batch at a time, in scripts that are all short. Every shard
//! finishes one migration before any starts the next. A shard keeps its own place (`lua/scan.lua`), so whoever opens
//! the store goes on where another process died, or works beside it. A visit must therefore be safe to repeat, to
//! run twice at once, and to run late, on a store that is in use again.
//!
//! To add one, write a file with a [`Migration`], list it in [`MIGRATIONS`], and raise [`VERSION`].

mod layout;
mod names;

use futures_util::future::{BoxFuture, try_join_all};

use super::calls::Calls;
use super::format::VERSION;
use super::reply::{Reply, Status};
use super::shards::Shard;
use super::writes::Writes;
use crate::backend::redis::lua::feed_migrations as lua;
use crate::backend::redis::reply;
use crate::backend::redis::script::Script;
use crate::error::{Code, Result};

/// Versions 1 to 3 have one layout, and differ only in what it may hold.
const MIGRATIONS: [Migration; 3] = [layout::USERS, layout::POSTS, names::MIGRATION];
const _: () = assert!(MIGRATIONS[MIGRATIONS.len() - 1].version == VERSION);

/// How often a shard's migration goes on after a write whose reply was lost.
const MAX_LOST_REPLIES: u32 = 8;

struct Migration {
    /// The format that it makes.
    version: u32,
    /// Runs in each shard before its keys are visited.
    first: Option<&'static Script>,
    /// The keys to visit, by what stands between the shard's root and the next colon.
    kinds: &'static [&'static str],
    /// Takes the names of a batch of keys, without the shard's root. A key may be gone by then.
    visit: for<'a> fn(&'a Step<'a>, Vec<String>) -> BoxFuture<'a, Result<()>>,
}

/// One migration in one shard.
struct Step<'a> {
    writes: &'a Writes,
    shard: &'a Shard,
    migration: &'a Migration,
}

pub async fn migrate(calls: &Calls, writes: &Writes) -> Result<()> {
    let run = async {
        for migration in MIGRATIONS.iter().filter(|migration| migration.version > calls.format.migrated) {
            calls.format.note_migrated(calls.format.migrated).await?;
            let steps = calls.shards.all().iter().map(|shard| Step { writes, shard, migration }.finish());
            try_join_all(steps.collect::<Vec<_>>()).await?;
            calls.format.note_migrated(migration.version).await?;
        }
        Ok(())
    };
    run.await.map_err(|mut error| {
        if reply::refuses_writes(&error) {
            error.message += " The feed store must be migrated before it opens, and that needs writes.";
        }
        error
    })
}

impl Step<'_> {
    async fn finish(self) -> Result<()> {
        for _ in 0..MAX_LOST_REPLIES {
            match self.visit_all().await {
                Err(error) if error.code == Code::OutcomeUnknown => {}
                outcome => return outcome,
            }
        }
        self.visit_all().await
    }

    async fn visit_all(&self) -> Result<()> {
        if let Some(script) = self.migration.first {
            self.repeat(script, Vec::new()).await?;
        }
        let (mut from, mut to) = (String::new(), String::new());
        loop {
            let mut batch = self.run(&lua::SCAN, &[from, to, self.migration.kinds.join(" ")]).await?;
            if batch.status == Status::Unchanged {
                return Ok(());
            }
            (from, to) = (batch.text()?, batch.text()?);
            let names = batch.texts()?;
            if !names.is_empty() {
                (self.migration.visit)(self, names).await?;
            }
        }
    }

    /// Runs a script that starts with `lua/lib/step.lua`.
    async fn run(&self, script: &Script, args: &[String]) -> Result<Reply> {
        self.shard.run(script, (args, self.migration.version)).await
    }

    /// Runs a script that ends with `Step.visit`.
    async fn visit(&self, script: &Script, names: Vec<String>) -> Result<()> {
        self.repeat(script, [vec!["0".to_owned()], names].concat()).await
    }

    /// Runs a script for as long as it replies `again` and its next arguments.
    async fn repeat(&self, script: &Script, mut args: Vec<String>) -> Result<()> {
        loop {
            let reply = self.run(script, &args).await?;
            if reply.status != Status::Again {
                return Ok(());
            }
            args = reply.texts()?;
        }
    }
}
